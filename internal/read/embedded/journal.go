package embedded

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"syscall"

	"github.com/klauspost/compress/gzip"
)

// The comments in the gzip headers of a journal's parts.
const (
	samplesPart = "jitdash samples"
	closingPart = "jitdash end"
)

// Journal is a recording that grows. Each Save adds a gzip member in place of the
// closing one, which holds only "# EOF", so between saves it is a whole recording.
type Journal struct {
	file  *os.File
	end   int64 // where the closing part begins
	saved int64 // the time of the newest sample in the file
}

// OpenJournal opens or creates a journal, and keeps other processes from writing to it.
func OpenJournal(path string) (*Journal, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file: name a file, such as rollout.om.gz", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	head, err := gzip.NewReader(file)
	switch {
	case !errors.Is(err, io.EOF) && (err != nil || head.Comment != samplesPart):
		err = fmt.Errorf("%s exists, and --record did not write it from metrics pages: choose another name", path)
	case errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK):
		err = fmt.Errorf("another jitdash is recording to %s: end it, or choose another name", path)
	default:
		return &Journal{file: file, saved: math.MinInt64}, nil
	}
	return nil, errors.Join(err, file.Close())
}

// Restore loads what the journal holds into an empty store, without a last part
// that was cut short. It must be called before Save.
func (j *Journal) Restore(ctx context.Context, store *Store, progress func(done float64)) error {
	if err := j.findEnd(ctx); err != nil || j.end == 0 {
		return err
	}
	if err := j.write(nil); err != nil {
		return err
	}
	limit := recordingLimits
	limit.bytes = math.MaxInt64 // whatever a run has written, it can take up from
	err := store.load(ctx, j.file.Name(), progress, limit)
	_, last := store.Span()
	j.saved = last.UnixMilli()
	return err
}

func (j *Journal) findEnd(ctx context.Context) error {
	whole := io.NewSectionReader(j.file, 0, math.MaxInt64)
	buffered, part := bufio.NewReader(whole), new(gzip.Reader)
	for ctx.Err() == nil {
		err := part.Reset(buffered)
		if err == nil {
			part.Multistream(false)
			_, err = io.Copy(io.Discard, part)
		}
		read, _ := whole.Seek(0, io.SeekCurrent) // it cannot fail
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), err == nil && part.Comment == closingPart:
			return nil
		case err != nil:
			return fmt.Errorf("%s is damaged after byte %d (%w): choose another name", j.file.Name(), j.end, err)
		}
		j.end = read - int64(buffered.Buffered())
	}
	return ctx.Err()
}

// Save adds the store's samples that are newer than any in the journal. If it fails,
// the next Save has them too.
func (j *Journal) Save(store *Store) error {
	_, last := store.Span()
	if last.IsZero() || last.UnixMilli() <= j.saved {
		return nil
	}
	part, err := pack(samplesPart, func(text *bufio.Writer) (err error) {
		w := &Writer{path: j.file.Name(), text: text}
		store.each(j.saved+1, math.MaxInt64, nil, func(x *series) {
			for ms, v := range x.view(j.saved+1, math.MaxInt64).samples {
				if err == nil {
					err = w.Add(x.labels, ms, v)
				}
			}
		})
		return err
	})
	if err != nil {
		return err
	}
	if err := j.write(part); err != nil {
		_ = j.write(nil) // what was saved before stays whole, on a full disk too
		return err
	}
	j.end, j.saved = j.end+int64(len(part)), last.UnixMilli()
	return nil
}

// write puts a part and then the closing one at the end of the file.
func (j *Journal) write(part []byte) error {
	closing, err := pack(closingPart, func(text *bufio.Writer) error {
		_, err := text.WriteString("# EOF\n")
		return err
	})
	if err == nil {
		err = j.file.Truncate(j.end)
	}
	if err == nil {
		_, err = j.file.WriteAt(append(part, closing...), j.end)
	}
	if err == nil {
		err = j.file.Sync()
	}
	return err
}

func pack(comment string, fill func(*bufio.Writer) error) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	packer.Comment = comment
	text := bufio.NewWriter(packer)
	err := errors.Join(fill(text), text.Flush(), packer.Close())
	return packed.Bytes(), err
}

// Close lets go of the file.
func (j *Journal) Close() error { return j.file.Close() }
