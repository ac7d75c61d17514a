// Package wholefile writes a file that appears whole or not at all.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// File is written under a temporary name beside its path, until Commit.
type File struct {
	path    string
	pending *renameio.PendingFile
}

// Create starts a file. If one is there already, it will keep its permissions, and a symbolic link its target.
func Create(path string) (*File, error) {
	f, target := &File{path: path}, path
	if existing, err := os.Stat(path); err == nil {
		if !existing.Mode().IsRegular() {
			return nil, f.failed(errors.New("it is not a plain file"))
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return nil, f.failed(err)
		}
	}
	var err error
	f.pending, err = renameio.NewPendingFile(target, renameio.WithTempDir(filepath.Dir(target)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	return f, f.failed(err)
}

func (f *File) Write(data []byte) (int, error) {
	n, err := f.pending.Write(data)
	return n, f.failed(err)
}

// Commit puts the file at its path, in place of any that is there.
func (f *File) Commit() error { return f.failed(f.pending.CloseAtomicallyReplace()) }

// Abort discards the file. After Commit it does nothing, so it can be deferred.
func (f *File) Abort() { _ = f.pending.Cleanup() }

// TemporaryPath returns where the file is until Commit or Abort.
func (f *File) TemporaryPath() string { return f.pending.Name() }

// failed names the user's path in an error, and not the temporary one.
func (f *File) failed(err error) error {
	if err == nil {
		return nil
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
