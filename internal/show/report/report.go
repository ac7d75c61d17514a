// Package report prints a model.Report as text, Markdown, JSON, CSV or HTML. It
// sorts and lays out, and never calculates or judges. Label values come from a server,
// so each format has one place that keeps them from acting as anything but text.
package report

import (
	"fmt"
	"io"
	"strings"

	"jitdash/model"
)

// Formats lists the formats that Write knows, the default first.
var Formats = []string{"text", "markdown", "json", "csv", "html"}

// Write prints a report in one of the Formats.
func Write(w io.Writer, r model.Report, format string) error {
	switch format {
	case "text":
		return writeOutline(w, &textPage{}, r)
	case "markdown":
		return writeOutline(w, &markdownPage{}, r)
	case "json":
		return encode(w, withLists(r), "  ")
	case "csv":
		return writeCSV(w, r)
	case "html":
		return writeHTML(w, r)
	}
	return fmt.Errorf("unknown format %q: use one of %s", format, strings.Join(Formats, ", "))
}
