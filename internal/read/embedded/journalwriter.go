package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

// longestPart bounds the memory that Save takes when it has much to catch up on.
const longestPart = 5 * time.Minute

// JournalWriter adds to a journal. Each part takes the place of the closing one, which is then written anew.
type JournalWriter struct {
	Journal
	// Header is an info series, which is written at the start of the file.
	Header labels.Labels

	size int64 // of the file, as this writer left it
}

// AppendToJournal opens or creates a journal, and keeps other processes from writing to it.
func AppendToJournal(ctx context.Context, path string) (*JournalWriter, error) {
	file, size, err := openLocked(path)
	if err != nil {
		return nil, err
	}
	w := &JournalWriter{Journal: Journal{file: file}, size: size}
	if size > 0 {
		err = w.findEnd(ctx)
	}
	if errors.Is(err, ErrNotJournal) {
		err = fmt.Errorf("%s exists, and %w: choose another name", path, err)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return w, nil
}

func openLocked(path string) (_ *os.File, size int64, _ error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is not a regular file: name a file, such as rollout.om.gz", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, 0, err
	}
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		file.Close()
		return nil, 0, fmt.Errorf("another jitdash is recording to %s: end it, or choose another name", path)
	}
	if size, err = file.Seek(0, io.SeekEnd); err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return file, size, nil
}

// Path returns the name of the file that is being written.
func (w *JournalWriter) Path() string { return w.file.Name() }

// Save adds the store's samples that are newer than any in the journal, up to a time.
// If it fails, the file stays as it was, and the next Save has those samples too.
func (w *JournalWriter) Save(store *Store, until time.Time) error {
	first, _ := store.Span()
	if first.IsZero() {
		return nil
	}
	for from := max(first.UnixMilli(), w.Last.UnixMilli()+1); from <= until.UnixMilli(); {
		to := min(from+longestPart.Milliseconds(), until.UnixMilli())
		var part bytes.Buffer
		e := newEncoder(&part, samplesPart)
		var err error
		if w.end == 0 && !w.Header.IsEmpty() {
			err = e.Add(w.Header, from, 1)
		}
		if err := errors.Join(err, e.addStore(store, from, to), e.finish("")); err != nil {
			return err
		}
		if e.Samples > 0 {
			if err := w.add(part.Bytes()); err != nil {
				return err
			}
			w.Last = time.UnixMilli(to)
		}
		from = to + 1
	}
	return nil
}

func (w *JournalWriter) add(part []byte) error {
	if w.Displaced() {
		return fmt.Errorf("%s has been deleted or changed by another program", w.Path())
	}
	if err := w.writeEnd(part); err != nil {
		_ = w.writeEnd(nil) // what was saved before stays whole, on a full disk too
		return err
	}
	w.end += int64(len(part))
	return nil
}

// writeEnd puts a part and then the closing one at the end of the file.
func (w *JournalWriter) writeEnd(part []byte) error {
	data := bytes.NewBuffer(part)
	if w.end > 0 || part != nil { // a journal with no samples is an empty file
		_ = newEncoder(data, closingPart).finish(lastLine) // a buffer takes every write
	}
	// The old closing part is overwritten and not cut off first, so that a full disk has room to put it back.
	_, err := w.file.WriteAt(data.Bytes(), w.end)
	if err == nil {
		err = w.file.Truncate(w.end + int64(data.Len()))
	}
	w.size, _ = w.file.Seek(0, io.SeekEnd) // it cannot fail
	if err != nil {
		return err
	}
	return w.file.Sync()
}

// Displaced reports whether another program has deleted, moved, replaced or overwritten the file.
func (w *JournalWriter) Displaced() bool {
	own, err := w.file.Stat()
	named, _ := os.Stat(w.Path())
	return err == nil && (own.Size() != w.size || !os.SameFile(own, named))
}

// Relocate starts a displaced journal again at its path, or beside it if another file is there now. It reports
// whether the old file could still be copied. If not, the next Save writes all that the store holds.
func (w *JournalWriter) Relocate() (copied bool, err error) {
	old := w.file
	if size, _ := old.Seek(0, io.SeekEnd); size != w.size {
		w.end, w.Last = 0, time.Time{}
		_ = syscall.Flock(int(old.Fd()), syscall.LOCK_UN) // if it was only emptied, it is taken again
	}
	file, err := createNear(old.Name())
	if err != nil {
		return false, err
	}
	defer old.Close()
	w.file = file
	if _, err := io.Copy(file, io.NewSectionReader(old, 0, w.end)); err != nil {
		w.end, w.Last = 0, time.Time{} // it may have been deleted to make room
	}
	return w.end > 0, w.writeEnd(nil)
}

// createNear opens an empty file at a path, or else under a name made from it.
func createNear(path string) (*os.File, error) {
	dir, name := filepath.Split(path)
	_ = os.MkdirAll(filepath.Dir(path), 0o777) // if it fails, so does opening the file
	for number := 1; ; number++ {
		file, size, err := openLocked(path)
		if err == nil && size == 0 {
			return file, nil
		}
		if err == nil {
			file.Close()
		} else if _, absent := os.Lstat(path); absent != nil {
			return nil, err
		}
		path = filepath.Join(dir, fmt.Sprintf("recovered-%d-%s", number, name))
	}
}
