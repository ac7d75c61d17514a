package embedded

import (
	"bufio"
	"bytes"
	"cmp"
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

// limits bound what a recording may hold.
type limits struct {
	bytes  int64 // unpacked
	line   int   // bytes
	series int
}

var recordingLimits = limits{bytes: 16 << 30, line: 64 << 10, series: 2_000_000}

const recordHint = "`jitdash record` writes such a file"

// Load reads a recording: OpenMetrics text with a timestamp on each sample and # EOF at its end, gzipped or not.
// Progress, which may be nil, is told the share read so far, from 0 to 1.
// After an error the store holds part of the file and should be dropped.
func (s *Store) Load(ctx context.Context, path string, progress func(done float64)) error {
	return s.load(ctx, path, progress, recordingLimits)
}

func (s *Store) load(ctx context.Context, path string, progress func(done float64), limit limits) error {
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
	if progress == nil {
		progress = func(float64) {}
	}
	reader := &progressReader{Reader: file, size: info.Size(), report: progress}
	var again io.Reader
	if info.Mode().IsRegular() {
		again = io.NewSectionReader(file, 0, info.Size())
	}
	if err := s.read(ctx, reader, again, limit); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	progress(1)
	return nil
}

// A progressReader reports each percent of a file as it is read. A pipe has no size, and reports nothing.
type progressReader struct {
	io.Reader
	size, done, percent int64
	report              func(float64)
}

func (m *progressReader) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	m.done += int64(n)
	if m.done < m.size && m.done*100/m.size > m.percent {
		m.percent = m.done * 100 / m.size
		m.report(float64(m.percent) / 100)
	}
	return n, err
}

// read stores a recording. If again is not nil, it gives the file once more from its start.
func (s *Store) read(ctx context.Context, file, again io.Reader, limit limits) error {
	d := &decoder{store: s, known: map[string]*Handle{}}
	var tooMany error
	err := eachLine(ctx, file, limit, func(line []byte) error {
		if len(d.known) > limit.series/40 && again != nil {
			// A stored series takes nearly 1 KiB, so many are counted first. Other faults come up in their turn.
			if err := countSeries(ctx, again, limit); errors.Is(err, errTooManySeries) {
				tooMany = err
				return err
			}
			again = nil
		}
		err := d.decode(line)
		if err != nil && len(d.known) > 0 && !bytes.HasSuffix(line, []byte("\n")) {
			return errors.New("the file stops in the middle of this line; copy or record it again")
		}
		return cmp.Or(err, limit.checkSeries(len(d.known)))
	})
	switch {
	case err != nil:
		return cmp.Or(tooMany, err)
	case len(d.known) == 0:
		return errors.New("there are no samples in it; a recording is OpenMetrics text with timestamps, and " + recordHint)
	case !d.ended:
		// Series follow one another, so a cut can drop just the crashes, and leave a candidate that looks sound.
		return errors.New("it does not end in `# EOF`, so it may be cut short, and a verdict on it could be wrong\n" +
			"Copy or record it again. If you know that it is whole, add a last line of `# EOF`")
	}
	return s.findConflict()
}

var errTooManySeries = errors.New("record less, with --filter")

func (l limits) checkSeries(count int) error {
	if count > l.series {
		return fmt.Errorf("the file has more than the limit of %d series; %w", l.series, errTooManySeries)
	}
	return nil
}

// countSeries checks the limit on series, keeping only a hash of each.
func countSeries(ctx context.Context, file io.Reader, limit limits) error {
	seen, seed := map[uint64]struct{}{}, maphash.MakeSeed()
	return eachLine(ctx, file, limit, func(line []byte) error {
		if line = bytes.TrimSpace(line); len(line) > 0 && line[0] != '#' {
			seen[maphash.Bytes(seed, line[:nameEnd(line)])] = struct{}{}
		}
		return limit.checkSeries(len(seen))
	})
}

// eachLine unpacks a file and visits its lines, each with its line break. An error gains the line's number.
func eachLine(ctx context.Context, file io.Reader, limit limits, visit func(line []byte) error) error {
	text, err := unpack(file)
	if err != nil {
		return err
	}
	lines := bufio.NewReaderSize(text, limit.line)
	if err := checkText(lines); err != nil {
		return err
	}
	var size int64
	for number, last := 1, false; !last; number++ {
		if number%4096 == 1 && ctx.Err() != nil {
			return ctx.Err()
		}
		line, err := lines.ReadSlice('\n')
		size += int64(len(line))
		switch last = errors.Is(err, io.EOF); {
		case size > limit.bytes:
			err = fmt.Errorf("the file unpacks to more than the limit of %s; record a shorter window",
				format.Bytes(float64(limit.bytes)))
		case err == nil || last:
			err = visit(line)
		case errors.Is(err, bufio.ErrBufferFull):
			err = fmt.Errorf("longer than the limit of %s; OpenMetrics has one sample a line", format.Bytes(float64(limit.line)))
		default:
			err = unreadable(err)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

// unpack undoes gzip, whatever the file is called, and a byte order mark.
func unpack(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(file, 64<<10)
	var text io.Reader = buffered
	if magic, _ := buffered.Peek(2); string(magic) == "\x1f\x8b" {
		var err error
		if text, err = gzip.NewReader(buffered); err != nil {
			return nil, unreadable(err)
		}
	}
	return transform.NewReader(text, unicode.BOMOverride(transform.Nop)), nil
}

// checkText refuses a file whose opening shows that it has no lines to read.
func checkText(lines *bufio.Reader) error {
	head, _ := lines.Peek(1024) // an error comes again with the line that it spoils
	if bytes.IndexByte(head, 0) >= 0 {
		return errors.New("this is a binary file, not OpenMetrics text; " + recordHint)
	}
	if bytes.Count(head, []byte("\r")) > 1 && bytes.IndexByte(head, '\n') < 0 {
		return errors.New("its lines end in a carriage return alone; save it with LF or CRLF line endings")
	}
	return nil
}

func unreadable(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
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
