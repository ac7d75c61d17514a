package embedded

import (
	"fmt"
	"io/fs"
	"math"
	"os"

	"jitdash/internal/wholefile"
)

// Writer writes a recording as gzipped OpenMetrics. Nothing appears at its path
// until Commit. It is not safe for concurrent use.
type Writer struct {
	*encoder
	path  string
	force bool
	file  *wholefile.File
	kept  bool // under its temporary name
}

// Create starts a recording. Unless force is set, it refuses a path that exists.
func Create(path string, force bool) (w *Writer, err error) {
	w = &Writer{path: path, force: force}
	if w.file, err = wholefile.Create(path); err != nil {
		return nil, err
	}
	if err := w.checkFree(); err != nil {
		w.Abort()
		return nil, err
	}
	w.encoder = newEncoder(w.file, wholeRecording)
	return w, nil
}

// Commit finishes the recording and moves it to its path. If a file has appeared
// there meanwhile, both are kept, and the error says where the recording is.
func (w *Writer) Commit() error {
	defer w.Abort()
	if w.Samples == 0 {
		return fmt.Errorf("cannot write %s: there are no samples to save", w.path)
	}
	if err := w.finish(lastLine); err != nil {
		return err
	}
	if err := w.checkFree(); err != nil {
		w.kept = true
		return fmt.Errorf("%w (the recording is in %s)", err, w.file.TemporaryPath())
	}
	return w.file.Commit()
}

// Abort discards the recording. After Commit it does nothing, so it can be deferred.
func (w *Writer) Abort() {
	if !w.kept {
		w.file.Abort()
	}
}

func (w *Writer) checkFree() error {
	if _, err := os.Lstat(w.path); err == nil && !w.force {
		return fmt.Errorf("%s: %w; choose another name, or pass --force to replace it", w.path, fs.ErrExist)
	}
	return nil
}

// Save adds every sample of the store to a recording, which the caller then commits.
func (s *Store) Save(w *Writer) error { return w.addStore(s, math.MinInt64, math.MaxInt64) }
