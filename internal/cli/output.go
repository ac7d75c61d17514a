package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

var formatsByExtension = map[string]string{
	".txt": "text", ".md": "markdown", ".markdown": "markdown", ".json": "json", ".csv": "csv",
	".html": "html", ".htm": "html",
}

// formatFor returns the format that was asked for, or else the one that a file's name implies.
func formatFor(asked, path string) (string, error) {
	if asked != "" || path == "" || path == "-" {
		return cmp.Or(asked, "text"), nil
	}
	if format, ok := formatsByExtension[strings.ToLower(filepath.Ext(path))]; ok {
		return format, nil
	}
	return "", fmt.Errorf("--output %s names no format: end it in .html, .md, .json, .csv or .txt, or give --format", path)
}

// writeWhole replaces a file with what write gives, or leaves it as it was. It finds out
// that it cannot before it calls write, and never replaces the file that is being read.
func writeWhole(path, source string, write func(io.Writer) error) error {
	failed := func(err error) error { return fmt.Errorf("cannot write %s: %w", path, err) }
	target := path
	if existing, err := os.Stat(path); err == nil {
		if read, err := os.Stat(source); err == nil && os.SameFile(existing, read) {
			return failed(errors.New("it is the source"))
		} else if !existing.Mode().IsRegular() {
			return failed(errors.New("it is not a plain file"))
		}
		if target, err = filepath.EvalSymlinks(path); err != nil {
			return failed(err)
		}
	}
	file, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return failed(cause.Err) // the rest names the temporary file
	} else if err != nil {
		return failed(err)
	}
	defer func() { _ = file.Cleanup() }()
	if err := write(file); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return failed(err)
	}
	return nil
}
