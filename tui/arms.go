package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// armsScreen ranks the arms of a comparison. Its cursor is the arm that every other screen shows.
type armsScreen struct{}

// armsBeside returns the arms of a result's split, ranked, or nil if it is no arm.
func armsBeside(all model.Report, r *model.Result) (arms []*model.Result) {
	for _, arm := range all.Arms() {
		if maps.Equal(arm.Split, r.Split) {
			arms = append(arms, &arm)
		}
	}
	return arms
}

// overall returns the mean of a measure over all routes, which is blank if the result has none.
func overall(r *model.Result, measure figure.Measure) *model.Comparison {
	return cmp.Or(r.Mean(measure), blankComparison(measure.Mean(), nil))
}

func decidingOf(r *model.Result) *model.Comparison {
	return overall(r, deciding(r))
}

// standingOfArms names the best arm, but only if the model does.
func standingOfArms(arms []*model.Result) line {
	var tied []string
	for _, r := range arms {
		if r.IsBest() {
			return concat((good | bold).text(r.Arm+" is best"),
				plain.text(": clearly faster than any other that may be shipped"))
		}
		if r.Tied {
			tied = append(tied, r.Arm)
		}
	}
	none := bold.text("No arm is clearly best")
	if len(tied) > 0 {
		return concat(none, plain.text("; faster and unbeaten: "+strings.Join(tied, ", ")))
	}
	return none
}

// armChecks names the checks that block an arm's rollout, or else what could not be checked.
func armChecks(r *model.Result, width int) line {
	checks := r.Blocking()
	if len(checks) == 0 {
		ok := good.text("✓ ok")
		if unwatched := r.Unwatched(); unwatched != nil {
			return firstFit(width, join(2, ok, muted.text(strings.Join(unwatched, ", ")+" not watched")), ok)
		}
		return ok
	}
	var names []line
	for _, c := range checks {
		names = append(names, checkName(c))
	}
	first := join(1, names[0], muted.textf("+%d", len(names)-1))
	count := styleOf(checks[0].Standing).text(format.Count(len(names), "check", "checks"))
	return firstFit(width, join(2, names...), first, count)
}

func armColumns(s screenData) []column[*model.Result] {
	type arm = *model.Result
	var gains []*model.Comparison
	for _, r := range s.arms {
		gains = append(gains, decidingOf(r))
	}
	plot := newIntervalPlot(max(s.width/12, 6), gains)
	return []column[arm]{
		{title: "arm", cell: func(r arm) line { return bold.text(r.Arm) }},
		{title: "hosts", dropOrder: 5, cell: func(r arm) line { return muted.textf("%d", r.Candidate.Hosts) }},
		{title: decidingOf(s.result).Label, dropOrder: 4, cell: func(r arm) line {
			return figureStyle(decidingOf(r)).value(decidingOf(r).Candidate, figure.Seconds)
		}},
		{title: "raw", dropOrder: 3, cell: func(r arm) line { return rawChange(decidingOf(r)) }},
		{title: "change", cell: func(r arm) line { return change(decidingOf(r)) }},
		{dropOrder: 2, cell: func(r arm) line { return muted.text(marginText(s, decidingOf(r))) }},
		plotColumn(plot, 3, decidingOf),
		{title: "memory", dropOrder: 1, cell: func(r arm) line { return change(overall(r, figure.Memory)) }},
		{title: "verdict", left: true, cell: func(r arm) line {
			verdict := (styleOf(r.Verdict.State) | bold).text(r.Verdict.State.Headline())
			if r.IsBest() {
				return join(1, verdict, good.badge("BEST"))
			} else if r.Tied {
				return join(1, verdict, muted.text("tied"))
			}
			return verdict
		}},
		{title: "checks", least: 12, stretch: armChecks},
	}
}

// armsChart sets every arm against the baseline, the chosen one in the heavy line.
func armsChart(s screenData) chart {
	chosen, others := decidingOf(s.result), "other arms"
	before, after := liveTrends(chosen)
	curves := []curve{{s.result.Baseline.Title(), before, baseline, thin}}
	for _, r := range s.arms {
		_, trend := liveTrends(decidingOf(r))
		if r.Arm != s.result.Arm {
			if len(s.arms) == 2 {
				others = r.Arm
			}
			curves, others = append(curves, curve{others, trend, muted, thin}), ""
		}
	}
	curves = append(curves, curve{s.result.Arm, after, candidate, heavy})
	return levelChart(chosen.Label, figure.Seconds, s.result.Events, noCursor, curves...)
}

func (armsScreen) position(s screenData) int {
	return slices.IndexFunc(s.arms, func(r *model.Result) bool { return r.Arm == s.result.Arm })
}

func (a armsScreen) draw(s screenData) []line {
	t := newTable(armColumns(s), s.arms, s.width)
	t.choose = func(r *model.Result) action { return action{show: r.Name()} }
	against := join(1, muted.text("against"), baseline.text(s.result.Baseline.Title()).elide(s.width/3))
	rows := append([]line{rule("Arms", against, s.width)}, indent(standingOfArms(s.arms).wrap(s.width-2))...)
	at, height := a.position(s), min(len(s.arms), s.height-len(rows)-1)
	rows = append(rows, t.header())
	for y, row := range t.rows(s.arms, at, height) {
		if s.arms[firstShown(at, len(s.arms), height)+y].Verdict.State == model.Unknown {
			row = noGreen.applyTo(row)
		}
		rows = append(rows, row)
	}
	trouble := newTroublePanel(s)
	if height := min(trouble.height(2), s.height-len(rows)-boxHeight); height > 0 {
		rows = append(rows, trouble.draw(s, height)...)
	}
	if height := s.height - len(rows); height >= leastChart {
		charts := append([]chart{armsChart(s)}, chartsOf(s, decidingOf(s.result), noCursor)[1:]...)
		rows = append(rows, chartRow(s, charts, height)...)
	}
	return rows
}

func (a armsScreen) press(s screenData, k tea.KeyPressMsg) action {
	if key.Matches(k, keyOpen) {
		return action{home: true}
	}
	return action{show: s.arms[move(k, a.position(s), len(s.arms)-1, len(s.arms))].Name()}
}

func (armsScreen) hints() []hint { return []hint{{"enter", "open"}} }
