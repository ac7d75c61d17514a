package embedded

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"math"
	"os"
	"time"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"jitdash/internal/format"
)

// limits bound the memory that a file can take. Its length needs no limit, since old samples go to temporary files.
type limits struct {
	line   int // bytes
	series int
}

var (
	foreignLimits = limits{line: 64 << 10, series: 2_000_000}
	// noLimits are for what jitdash wrote, which it must be able to open.
	noLimits = limits{line: math.MaxInt, series: math.MaxInt}
)

// spillLines is how many lines are read before old samples go to temporary files. A usual recording has fewer.
const spillLines = 1 << 23

const recordHint = "`jitdash record` writes such a file"

// Load reads a recording: OpenMetrics text with a timestamp on each sample and # EOF at its end, gzipped or not.
// Progress, which may be nil, is told the share read so far, from 0 to 1.
// After an error the store holds part of the file and should be dropped.
func (s *Store) Load(ctx context.Context, path string, progress func(done float64)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return fmt.Errorf("%s is a directory: name an OpenMetrics file (.om or .om.gz)", path)
	}
	limit := foreignLimits
	var again io.Reader // nil for a pipe
	if info.Mode().IsRegular() {
		again = io.NewSectionReader(file, 0, info.Size())
		if comment := commentAt(file, 0); comment == wholeRecording || comment == samplesPart {
			limit = noLimits
		}
	}
	if err := s.readWhole(ctx, withProgress(file, info.Size(), progress), again, limit); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// commentAt returns the comment of the gzip member at an offset, or "" if there is none.
func commentAt(file io.ReaderAt, offset int64) string {
	member, err := gzip.NewReader(io.NewSectionReader(file, offset, math.MaxInt64-offset))
	if err != nil {
		return ""
	}
	return member.Comment
}

// A progressReader reports each percent of a file as it is read.
type progressReader struct {
	io.Reader
	size, done, percent int64
	report              func(float64)
}

func withProgress(file io.Reader, size int64, report func(float64)) io.Reader {
	if report == nil || size == 0 {
		return file
	}
	return &progressReader{Reader: file, size: size, report: report}
}

func (p *progressReader) Read(data []byte) (int, error) {
	n, err := p.Reader.Read(data)
	p.done += int64(n)
	if percent := p.done * 100 / p.size; percent > p.percent {
		p.percent = percent
		p.report(float64(percent) / 100)
	}
	return n, err
}

// readWhole stores a file, and checks that it is a whole recording.
func (s *Store) readWhole(ctx context.Context, file, again io.Reader, limit limits) error {
	d, err := s.read(ctx, file, again, limit)
	switch {
	case err != nil:
		return err
	case len(d.known) == 0:
		return errors.New("there are no samples in it; a recording is OpenMetrics text with timestamps, " +
			"one sample a line, and " + recordHint)
	case !d.ended:
		// Series follow one another, so a cut can drop just the crashes, and leave a candidate that looks sound.
		return errors.New("it does not end in `# EOF`, so it may be cut short, and a verdict on it could be wrong\n" +
			"Copy or record it again. If you know that it is whole, add a last line of `# EOF`")
	}
	return s.findConflict()
}

// read stores the samples of a file. If again is not nil, it gives the file once more from its start.
func (s *Store) read(ctx context.Context, file, again io.Reader, limit limits) (*decoder, error) {
	d := &decoder{store: s, known: map[string]*knownSeries{}}
	defer d.flush()
	return d, eachLine(ctx, file, limit, func(number int, line []byte) error {
		if number%spillLines == 0 {
			_ = s.Spill() // without a TMPDIR the samples stay in memory
		}
		// A stored series takes nearly 1 KiB, so a file with many has them counted before more are stored.
		if len(d.known) > limit.series/40 && again != nil {
			if err := limit.checkSeries(countSeries(ctx, again, limit)); err != nil {
				return err
			}
			again = nil
		}
		if err := d.decode(line); err != nil {
			return err
		}
		return limit.checkSeries(len(d.known))
	})
}

func (l limits) checkSeries(count int) error {
	if count > l.series {
		return fmt.Errorf("the file has more than the limit of %d series; record less, with --filter", l.series)
	}
	return nil
}

// countSeries counts a file's series until they pass the limit. It leaves any fault in the file for read to find.
func countSeries(ctx context.Context, file io.Reader, limit limits) int {
	seen, seed := map[uint64]struct{}{}, maphash.MakeSeed()
	_ = eachLine(ctx, file, limit, func(_ int, line []byte) error {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && line[0] != '#' {
			seen[maphash.Bytes(seed, line[:nameEnd(line)])] = struct{}{}
		}
		return limit.checkSeries(len(seen))
	})
	return len(seen)
}

// eachLine unpacks a file and visits its lines. An error gains the line's number.
func eachLine(ctx context.Context, file io.Reader, limit limits, visit func(number int, line []byte) error) error {
	text, err := unpack(file)
	if err != nil {
		return unreadable(err, limit)
	}
	lines := bufio.NewScanner(text)
	lines.Buffer(make([]byte, min(limit.line, 256<<10)), limit.line)
	number := 1
	for ; lines.Scan(); number++ {
		if number%4096 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
		if err := visit(number, lines.Bytes()); err != nil && lines.Err() == nil {
			if number > 1 && !lines.Scan() {
				err = fmt.Errorf("%w\nThat is its last line, so it may be cut short: copy or record it again", err)
			}
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("line %d: %w", number, unreadable(err, limit))
	}
	return nil
}

// unpack undoes gzip, whatever the file is called, and a byte order mark.
func unpack(file io.Reader) (text io.Reader, err error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	text = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		text, err = gzip.NewReader(buffered)
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), err
}

func unreadable(err error, limit limits) error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("longer than the limit of %s; OpenMetrics has one sample a line", format.Bytes(float64(limit.line)))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the gzip data is cut short; copy or record the file again")
	}
	return fmt.Errorf("the file is damaged (%w); copy or record it again", err)
}

// findConflict reports a series with two values at one time. Keeping either
// would silently mix what are really two series.
func (s *Store) findConflict() (err error) {
	s.each(math.MinInt64, math.MaxInt64, nil, func(x *series) {
		if x.conflict != nil && err == nil {
			err = fmt.Errorf("%s has two different values at %s; remove one, or add a label that tells their sources apart",
				format.Plain(x.labels.String()), time.UnixMilli(*x.conflict).UTC().Format(time.RFC3339Nano))
		}
	})
	return err
}
