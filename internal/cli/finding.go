package cli

import (
	"fmt"
	"io"
	"slices"
	"time"

	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/internal/show/report"
	"jitdash/model"
)

var checkFormats = []string{"text", "json", "markdown"}

// finding is what the check command found.
type finding struct {
	code        exit
	report      model.Report // it has no results if there were no numbers
	application string
	fault       error  // of the last poll
	status      string // a line that stands in for the results
}

func (f finding) print(out io.Writer, style string) error {
	switch {
	case style == "json":
		return report.WriteVerdict(out, f.report, int(f.code), f.fault)
	case f.code == exitCannotRun && len(f.report.Results) == 0:
	case style == "markdown":
		return report.Write(out, f.report, style)
	case len(f.report.Results) == 0:
		fmt.Fprintln(out, f.status)
	default:
		for _, r := range mostPressingFirst(f.report) {
			explain(out, r, f.report.Source, f.application)
		}
	}
	return nil
}

// explain leaves in a pipeline's log the verdict, what was judged, and whatever casts doubt on it.
func explain(out io.Writer, r model.Result, source model.Source, application string) {
	fmt.Fprintln(out, verdictLine(r, source))
	lines := slices.Clone(r.Verdict.Reasons[min(1, len(r.Verdict.Reasons)):])
	judged := r.Candidate.Selector + " against " + r.Baseline.Selector
	if r.Design != "groups" {
		judged += ", by " + r.Design
	}
	if r.Deploy != nil {
		judged = "after against before " + r.Deploy.Format(time.RFC3339)
	}
	lines = append(lines, "Judged "+application+": "+judged)
	for _, c := range r.Checks {
		if c.Standing == model.NotExported {
			lines = append(lines, "Not watched: "+present.CheckName(c.Code)+". "+c.Text)
		}
	}
	for _, note := range r.Notes {
		if note.Severity != model.Info {
			lines = append(lines, string(note.Severity)+": "+note.Text)
		}
	}
	for _, line := range lines {
		fmt.Fprintln(out, "  "+format.Plain(line))
	}
}
