package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/format"
	"jitdash/model"
)

func writeCSV(w io.Writer, report model.Report) error {
	lines := [][]string{{
		"split", "measure", "stat", "route", "unit", "baseline", "candidate",
		"change", "low", "high", "outcome", "method", "verdict", "simulated", "design", "raw_change",
	}}
	hasArms := slices.ContainsFunc(report.Results, func(r model.Result) bool { return r.Best != nil })
	if hasArms {
		lines[0] = append(lines[0], "arm", "best")
	}
	all := report.All()
	hasJobs := len(all) > len(report.Results)
	if hasJobs {
		lines[0] = append(lines[0], "workload")
	}
	for _, r := range all {
		for _, c := range r.Comparisons {
			line := []string{
				csvText(format.Split(r.Split)), csvText(string(c.Measure)), string(c.Stat),
				csvText(c.RouteName()), csvText(string(c.Unit)),
				csvNumber(c.Baseline), csvNumber(c.Candidate), csvNumber(c.Change), csvNumber(c.Low), csvNumber(c.High),
				string(c.Outcome), csvText(c.Method), string(r.Verdict.State), strconv.FormatBool(report.Source.Simulated),
				r.Design, csvNumber(c.RawChange),
			}
			if hasArms {
				line = append(line, csvText(r.Arm), strconv.FormatBool(r.IsBest()))
			}
			if hasJobs {
				line = append(line, r.Workload)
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
