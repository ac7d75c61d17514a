package embedded

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sort"
	"time"

	"github.com/klauspost/compress/gzip"
)

// Journal is a recording that grows, as --record writes it. It is a run of gzip members, or parts. Each holds samples
// that are newer than all before it, and a closing part holds only "# EOF". So it is a whole recording to any reader
// of gzip, and jitdash can find a time in it by bisection, without unpacking the rest.
//
// A sample takes about 6.5 bytes on disk and 0.35 µs to read; see BenchmarkJournal. For a simulated week of 68,000
// series (15.5 GiB) on 2 cores of an AMD EPYC, a report took 225 s of CPU, 483 MiB of memory and 863 MiB in TMPDIR.
// Continuing the recording took 161 s.
type Journal struct {
	// Last is the time of the newest sample, or zero if there is none.
	Last time.Time
	// Cut is set if the file has no closing part, as after a kill in the middle of a write. Its whole parts are read.
	Cut bool

	file *os.File
	end  int64 // of the last whole part of samples
}

// ErrNotJournal is the error for a file that --record did not write.
var ErrNotJournal = errors.New("--record did not write it from metrics pages")

// OpenJournal opens a journal for reading.
func OpenJournal(ctx context.Context, path string) (*Journal, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, ErrNotJournal)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file}
	err = j.findEnd(ctx)
	if err != nil || j.Cut {
		err = j.findEnd(ctx) // a running jitdash may have been in the middle of a write
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

// Close lets go of the file.
func (j *Journal) Close() error { return j.file.Close() }

// findEnd finds the last whole part, and the time of its newest sample.
func (j *Journal) findEnd(ctx context.Context) error {
	info, err := j.file.Stat()
	if err != nil || commentAt(j.file, 0) != samplesPart {
		return cmp.Or(err, ErrNotJournal)
	}
	size, always := info.Size(), func(int64) bool { return true }
	last := j.lastPart(size, always)
	j.end, err = j.endOf(last)
	closing := j.nextPart(closingPart, last, size)
	j.Cut = closing == size
	switch {
	case err != nil && !j.Cut:
		return j.damaged(last, err)
	case !j.Cut && closing != j.end:
		return j.damaged(j.end, gzip.ErrHeader)
	case err != nil:
		j.end, last = last, j.lastPart(last, always)
	case !j.Cut:
		// If a gzip member follows the closing part, another program has added it.
		end, _ := j.endOf(closing)
		if _, err := j.endOf(end); end > 0 && err == nil {
			return ErrNotJournal
		}
	}
	if j.end == 0 {
		return nil
	}
	newest := New()
	err = j.loadParts(ctx, newest, last, j.end, nil)
	_, j.Last = newest.Span()
	return err
}

// LoadFirst returns the samples of the first part, which has the journal's header.
func (j *Journal) LoadFirst(ctx context.Context) (*Store, error) {
	store := New()
	return store, j.loadParts(ctx, store, 0, j.nextPart(samplesPart, 1, j.end), nil)
}

// Load stores the parts that may hold samples between two times.
func (j *Journal) Load(ctx context.Context, store *Store, from, to time.Time, progress func(done float64)) error {
	if j.end == 0 {
		return nil
	}
	var failure error
	lastBy := func(t time.Time) int64 {
		return j.lastPart(j.end, func(part int64) bool {
			ms, err := j.timeOf(part)
			failure = cmp.Or(failure, err)
			return ms <= t.UnixMilli()
		})
	}
	// The part after lastBy(to) begins with a later sample, but its other series may have earlier ones.
	start, end := lastBy(from), j.nextPart(samplesPart, lastBy(to)+1, j.end)
	end = j.nextPart(samplesPart, end+1, j.end)
	if failure != nil {
		return failure
	}
	return j.loadParts(ctx, store, start, end, progress)
}

func (j *Journal) loadParts(ctx context.Context, store *Store, start, end int64, progress func(float64)) error {
	parts := withProgress(io.NewSectionReader(j.file, start, end-start), end-start, progress)
	if _, err := store.read(ctx, parts, nil, noLimits); err != nil {
		return fmt.Errorf("%s, from byte %d: %w", j.file.Name(), start, err)
	}
	return store.findConflict()
}

// lastPart returns the offset of the last part of samples before end that passes a test, or else of the first.
// Every part before one that passes must pass too.
func (j *Journal) lastPart(end int64, passes func(part int64) bool) int64 {
	after := sort.Search(int(end), func(offset int) bool {
		part := j.nextPart(samplesPart, int64(offset), end)
		return part == end || !passes(part)
	})
	return max(int64(after)-1, 0)
}

// nextPart returns the offset of the first part in [from, end) that has a comment, or else end.
// It knows a part by its gzip header, which is too long to turn up in compressed data by chance.
func (j *Journal) nextPart(comment string, from, end int64) int64 {
	const fixedHeader, window = 10, 64 << 10
	magic, marker := []byte("\x1f\x8b\x08"), []byte(comment+"\x00")
	data := make([]byte, fixedHeader+window+len(marker))
	for from < end {
		n, _ := j.file.ReadAt(data, from) // a read that fails here fails again when the parts are unpacked
		at := bytes.Index(data[min(n, fixedHeader):n], marker)
		switch {
		case at < 0:
			from += window
		case bytes.HasPrefix(data[at:], magic):
			return min(from+int64(at), end)
		default:
			from += int64(at) + 1
		}
	}
	return end
}

// endOf unpacks a part, and returns the offset after it.
func (j *Journal) endOf(part int64) (int64, error) {
	rest := io.NewSectionReader(j.file, part, math.MaxInt64-part)
	buffered := bufio.NewReader(rest)
	text, err := gzip.NewReader(buffered)
	if err != nil {
		return 0, err
	}
	text.Multistream(false)
	_, err = io.Copy(io.Discard, text)
	read, _ := rest.Seek(0, io.SeekCurrent) // it cannot fail
	return part + read - int64(buffered.Buffered()), err
}

// timeOf returns the time of the first sample in a part.
func (j *Journal) timeOf(part int64) (int64, error) {
	text, err := gzip.NewReader(io.NewSectionReader(j.file, part, j.end-part))
	if err != nil {
		return 0, j.damaged(part, err)
	}
	line, _ := bufio.NewReader(text).ReadBytes('\n') // if it is spoilt, so is its timestamp
	ms, err := parseStamp(bytes.TrimSpace(line[bytes.LastIndexByte(line, ' ')+1:]))
	if err != nil {
		return 0, j.damaged(part, err)
	}
	return ms, nil
}

func (j *Journal) damaged(part int64, err error) error {
	return fmt.Errorf("%s is damaged after byte %d (%w): copy it again, or choose another file", j.file.Name(), part, err)
}
