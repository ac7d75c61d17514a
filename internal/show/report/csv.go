package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/model"
)

func writeCSV(w io.Writer, report model.Report) error {
	lines := [][]string{{
		"split", "measure", "stat", "route", "unit", "baseline", "candidate",
		"change", "low", "high", "outcome", "method", "verdict", "simulated", "design", "raw_change",
	}}
	last, title := report.LastComparison()
	isArm := func(r model.Result) bool { return r.Best != nil }
	hasArms := slices.ContainsFunc(slices.Concat(report.Results, last.Results), isArm)
	if hasArms {
		lines[0] = append(lines[0], "arm", "best")
	}
	all := report.All()
	hasJobs := len(all) > len(report.Results) || len(last.All()) > len(last.Results)
	if hasJobs {
		lines[0] = append(lines[0], "workload")
	}
	if isOneGroup(report) {
		lines[0] = append(lines[0], "as_of", "last_verdict", "note")
	}
	current := len(all)
	for i, r := range append(all, last.All()...) {
		verdict, lastVerdict, note := string(r.Verdict.State), "", report.Results[0].HowToCompare
		if i >= current { // so that nothing takes it for the verdict now
			verdict, lastVerdict, note = "ended", verdict, title
		} else if r.Ended != nil {
			note = r.Ended.Text + ". " + note
		}
		for _, c := range r.Comparisons {
			line := []string{
				csvText(format.Split(r.Split)), csvText(string(c.Measure)), string(c.Stat),
				csvText(c.RouteName()), csvText(string(c.Unit)),
				csvNumber(c.Baseline), csvNumber(c.Candidate), csvNumber(c.Change), csvNumber(c.Low), csvNumber(c.High),
				string(c.Outcome), csvText(c.Method), verdict, strconv.FormatBool(report.Source.Simulated),
				r.Design, csvNumber(c.RawChange),
			}
			if hasArms {
				line = append(line, csvText(r.Arm), strconv.FormatBool(r.IsBest()))
			}
			if hasJobs {
				line = append(line, r.Workload)
			}
			if isOneGroup(report) {
				line = append(line, r.Window.End.UTC().Format(time.RFC3339), lastVerdict, csvText(note))
			}
			lines = append(lines, line)
		}
	}
	return csv.NewWriter(w).WriteAll(lines)
}

// csvText keeps a spreadsheet from reading text as a formula.
func csvText(text string) string {
	text = format.Plain(text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}

func csvNumber(n model.Number) string {
	if !n.Known() {
		return ""
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}
