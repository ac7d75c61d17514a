package embedded

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
)

// Writer writes a recording as gzipped OpenMetrics. Nothing appears at its path
// until Commit. It is not safe for concurrent use.
type Writer struct {
	path  string
	force bool

	file   *os.File // temporary, beside path
	packer *gzip.Writer
	text   *bufio.Writer

	current labels.Labels
	name    []byte // current, as text
	samples int
	quoted  bool
}

// Create starts a recording. Unless force is set, it refuses a path that exists.
func Create(path string, force bool) (*Writer, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: name a file, such as rollout.om.gz", path)
	}
	w := &Writer{path: path, force: force}
	if err := w.checkFree(); err != nil {
		return nil, err
	}
	// Unlike os.CreateTemp, this leaves the permissions to the user's umask.
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".jitdash-%x.tmp", rand.Uint64()))
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, w.failed(err)
	}
	w.file, w.packer = file, gzip.NewWriter(file)
	w.text = bufio.NewWriterSize(w.packer, 64<<10)
	return w, nil
}

// Add writes a sample at a Unix time in milliseconds. Series may interleave, but
// promtool needs each one's samples oldest first. Staleness markers, which
// OpenMetrics cannot express, are left out.
func (w *Writer) Add(l labels.Labels, ms int64, v float64) error {
	if value.IsStaleNaN(v) {
		return nil
	}
	if w.samples == 0 || !labels.Equal(l, w.current) {
		if !l.Has(model.MetricNameLabel) {
			return fmt.Errorf("write %s: the series %s has no metric name", w.path, l)
		}
		w.current, w.name = l, w.appendName(w.name[:0], l)
	}
	w.samples++
	line := append(append(w.text.AvailableBuffer(), w.name...), ' ')
	line = appendSeconds(append(appendValue(line, v), ' '), ms)
	_, err := w.text.Write(append(line, '\n'))
	return w.failed(err)
}

// Samples returns how many samples were added.
func (w *Writer) Samples() int { return w.samples }

// NeedsPrometheus3 reports whether the recording has names, such as dotted ones,
// that promtool reads only from version 3.
func (w *Writer) NeedsPrometheus3() bool { return w.quoted }

// Commit finishes the recording and moves it to its path. If a file has appeared
// there meanwhile, both are kept, and the error says where the recording is.
func (w *Writer) Commit() error {
	if w.samples == 0 {
		w.Abort()
		return fmt.Errorf("write %s: there are no samples to save", w.path)
	}
	_, err := w.text.WriteString("# EOF\n")
	for _, finish := range []func() error{w.text.Flush, w.packer.Close, w.file.Sync, w.file.Close} {
		if err == nil {
			err = finish()
		}
	}
	if err != nil {
		w.Abort()
		return w.failed(err)
	}
	temporary := w.file.Name()
	w.file = nil
	if err := w.place(temporary); err != nil {
		return fmt.Errorf("%w (the recording is in %s)", err, temporary)
	}
	return nil
}

// Abort discards the recording. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if w.file != nil {
		w.file.Close()
		os.Remove(w.file.Name())
		w.file = nil
	}
}

func (w *Writer) place(temporary string) error {
	// A link fails if the path is taken, with no gap between the check and the
	// move. Some file systems have no links, hence the second way.
	if !w.force && os.Link(temporary, w.path) == nil {
		return os.Remove(temporary)
	}
	if err := w.checkFree(); err != nil {
		return err
	}
	return os.Rename(temporary, w.path)
}

func (w *Writer) checkFree() error {
	if _, err := os.Lstat(w.path); err == nil && !w.force {
		return fmt.Errorf("%s: %w; choose another name, or pass --force to replace it", w.path, fs.ErrExist)
	}
	return nil
}

// failed words an error in terms of the user's path, not the temporary one.
func (w *Writer) failed(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("write %s: %w", w.path, err)
}

func (w *Writer) appendName(b []byte, l labels.Labels) []byte {
	var inside []string
	if name := l.Get(model.MetricNameLabel); model.LegacyValidation.IsValidMetricName(name) {
		b = append(b, name...)
	} else {
		inside, w.quoted = append(inside, quote(name)), true
	}
	l.Range(func(label labels.Label) {
		if label.Name == model.MetricNameLabel {
			return
		}
		if !model.LegacyValidation.IsValidLabelName(label.Name) {
			label.Name, w.quoted = quote(label.Name), true
		}
		inside = append(inside, label.Name+"="+quote(label.Value))
	})
	if len(inside) == 0 {
		return b
	}
	return fmt.Appendf(b, "{%s}", strings.Join(inside, ","))
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

// Save adds every sample of the store to a recording, which the caller then commits.
func (s *Store) Save(w *Writer) error {
	for _, series := range s.views(math.MinInt64, math.MaxInt64, nil) {
		for ms, v := range series.samples {
			if err := w.Add(series.labels, ms, v); err != nil {
				return err
			}
		}
	}
	return nil
}
