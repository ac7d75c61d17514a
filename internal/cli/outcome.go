package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/internal/show/report"
	"jitdash/model"
)

var checkFormats = []string{"text", "json", "markdown"}

// outcome is what the check command found.
type outcome struct {
	code        exit
	report      model.Report // it has no results if there were no numbers
	application string
	fault       error  // of the last poll
	status      string // a line that stands in for the results
}

func (o outcome) print(out io.Writer, style string) error {
	switch {
	case style == "json":
		return report.WriteVerdict(out, o.report, int(o.code), o.fault)
	case o.code == exitCannotRun && len(o.report.Results) == 0:
	case style == "markdown":
		return report.Write(out, o.report, style)
	case len(o.report.Results) == 0:
		fmt.Fprintln(out, o.status)
	default:
		for _, r := range mostPressingFirst(o.report) {
			explain(out, r, o.report.Source, o.application)
		}
	}
	return nil
}

// explain leaves in a pipeline's log the verdict, what was judged, and whatever casts doubt on it.
func explain(out io.Writer, r model.Result, source model.Source, application string) {
	fmt.Fprintln(out, verdictLine(r, source))
	lines := slices.Clone(r.Verdict.Reasons[min(1, len(r.Verdict.Reasons)):])
	if r.Ended != nil {
		for _, last := range r.Ended.Last {
			lines = append(lines, r.Ended.Title+". "+strings.TrimPrefix(last.Name()+": ", ": ")+last.Verdict.Why())
		}
	}
	if r.Alone() {
		lines = append(lines, r.HowToCompare)
	}
	lines = append(lines, "Judged "+application+": "+r.DescribeGroups())
	for _, c := range r.Checks {
		if c.Standing == model.NotExported {
			lines = append(lines, "Not watched: "+c.Title+". "+c.Text)
		}
	}
	for _, note := range r.Notes {
		if note.Standing != model.Info {
			lines = append(lines, string(note.Standing)+": "+note.Text)
		}
	}
	for _, line := range lines {
		fmt.Fprintln(out, "  "+format.Plain(line))
	}
}
