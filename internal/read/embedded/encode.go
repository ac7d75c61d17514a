package embedded

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/value"
)

// The comments in the headers of the gzip members that jitdash writes.
const (
	wholeRecording = "jitdash recording"
	samplesPart    = "jitdash samples" // of a journal
	closingPart    = "jitdash end"
)

const lastLine = "# EOF\n"

// An encoder writes samples as OpenMetrics text, in one gzip member.
type encoder struct {
	packer *gzip.Writer
	text   *bufio.Writer

	current labels.Labels
	name    []byte // current, as text

	Samples          int  // added so far
	NeedsPrometheus3 bool // some name, such as a dotted one, has quotes, which promtool reads only from version 3
}

func newEncoder(w io.Writer, comment string) *encoder {
	packer := gzip.NewWriter(w)
	packer.Comment = comment
	return &encoder{packer: packer, text: bufio.NewWriterSize(packer, 64<<10)}
}

// Add writes a sample at a Unix time in milliseconds. Series may interleave, but
// promtool needs each one's samples oldest first. Staleness markers, which
// OpenMetrics cannot express, are left out.
func (e *encoder) Add(l labels.Labels, ms int64, v float64) error {
	if value.IsStaleNaN(v) {
		return nil
	}
	if e.Samples == 0 || !labels.Equal(l, e.current) {
		if !l.Has(model.MetricNameLabel) {
			return fmt.Errorf("the series %s has no metric name, and cannot be recorded", l)
		}
		e.current, e.name = l, e.appendName(e.name[:0], l)
	}
	e.Samples++
	line := append(append(e.text.AvailableBuffer(), e.name...), ' ')
	line = appendSeconds(append(appendValue(line, v), ' '), ms)
	_, err := e.text.Write(append(line, '\n'))
	return err
}

// addStore writes a store's samples in [from, to]. It locks the store for only one series at a time.
func (e *encoder) addStore(s *Store, from, to int64) error {
	var all []*series
	s.each(from, to, nil, func(x *series) { all = append(all, x) })
	for _, x := range all {
		s.mu.Lock()
		v := x.view(max(from, s.floor), to)
		s.mu.Unlock()
		if v.err != nil {
			return v.err
		}
		for ms, value := range v.samples {
			if ms > to {
				break
			}
			if err := e.Add(x.labels, ms, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish ends the gzip member, after some last text.
func (e *encoder) finish(text string) error {
	_, _ = e.text.WriteString(text) // Flush returns its error too
	if err := e.text.Flush(); err != nil {
		return err
	}
	return e.packer.Close()
}

func (e *encoder) appendName(b []byte, l labels.Labels) []byte {
	opened := false
	next := func() {
		if opened {
			b = append(b, ',')
		} else {
			b, opened = append(b, '{'), true
		}
	}
	if name := l.Get(model.MetricNameLabel); model.LegacyValidation.IsValidMetricName(name) {
		b = append(b, name...)
	} else {
		next()
		b, e.NeedsPrometheus3 = appendQuoted(b, name), true
	}
	l.Range(func(label labels.Label) {
		if label.Name == model.MetricNameLabel {
			return
		}
		next()
		if model.LegacyValidation.IsValidLabelName(label.Name) {
			b = append(b, label.Name...)
		} else {
			b, e.NeedsPrometheus3 = appendQuoted(b, label.Name), true
		}
		b = appendQuoted(append(b, '='), label.Value)
	})
	if opened {
		b = append(b, '}')
	}
	return b
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func appendQuoted(b []byte, text string) []byte {
	return append(append(append(b, '"'), escaper.Replace(text)...), '"')
}
