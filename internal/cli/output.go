package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"jitdash/internal/wholefile"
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
	existing, _ := os.Stat(path)
	if read, _ := os.Stat(source); os.SameFile(existing, read) {
		return fmt.Errorf("cannot write %s: it is the source", path)
	}
	file, err := wholefile.Create(path)
	if err != nil {
		return err
	}
	defer file.Abort()
	if err := write(file); err != nil {
		return err
	}
	return file.Commit()
}
