package report

import (
	"math"
	"slices"

	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/model"
)

// design says how the groups were compared, and what that did to the deciding figure.
func (s *section) design() []fact {
	rows := []fact{{"Design", present.Design(s.Design)}}
	if c := deciding(s.Result); c != nil && adjusted(*c) {
		change, _ := changeText(*c)
		rows = append(rows, fact{"Raw gap", rawText(*c) + " as measured, and " + change + " without the luck of the hosts"})
	}
	return rows
}

// adjusted reports whether the design has made a figure's change differ from its raw gap.
func adjusted(c model.Comparison) bool { return math.Abs(float64(c.RawChange-c.Change)) > 1e-9 }

func rawText(c model.Comparison) string {
	return format.Change(float64(c.RawChange), float64(c.Low), float64(c.High))
}

// comparisonTable has the raw gaps beside the changes if the design has adjusted any.
func (s *section) comparisonTable(rows [][]string) {
	const raw = 3
	columns := []column{
		{name: "Measure"}, {"Baseline", true}, {"Candidate", true}, {"Raw", true}, {"Change", true}, {"Interval", true},
		{name: "How"}, {name: "Outcome"},
	}
	if !slices.ContainsFunc(s.Comparisons, adjusted) {
		columns = slices.Delete(columns, raw, raw+1)
		for i, row := range rows {
			if len(row) > raw {
				rows[i] = slices.Delete(row, raw, raw+1)
			}
		}
	}
	s.table(columns, rows)
}
