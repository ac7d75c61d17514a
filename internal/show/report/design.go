package report

import (
	"slices"

	"jitdash/model"
)

// design says how the groups were compared, and what that did to the deciding figure.
func (s *section) design() []fact {
	name, compares := s.result.DescribeDesign()
	rows := []fact{{"Design", name + ": " + compares}}
	if c := s.result.Deciding(); c != nil && c.Adjusted() {
		rows = append(rows, fact{"Correction",
			c.RawChangeText() + " as measured, and " + c.ChangeText() + " after correcting for differences between the hosts"})
	}
	return rows
}

// comparisonTable has the changes as measured too, if the design has adjusted any.
func (s *section) comparisonTable(rows [][]string) {
	const raw, how = 5, 6
	columns := []column{
		{name: "Measure"}, number(s.sideName(0)), number(s.sideName(1)), leading("Change"), number("Interval"),
		number("Uncorrected"), {name: "How"}, {name: "Outcome"},
	}
	drop := func(column int) {
		columns = slices.Delete(columns, column, column+1)
		for i, row := range rows {
			if len(row) > column {
				rows[i] = slices.Delete(row, column, column+1)
			}
		}
	}
	if s.past {
		drop(how)
	}
	if !slices.ContainsFunc(s.result.Comparisons, model.Comparison.Adjusted) {
		drop(raw)
	}
	s.out.table(columns, rows)
}
