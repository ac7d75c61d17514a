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
	return []column[arm]{
		{title: "arm", cell: func(r arm) line { return bold.text(r.Arm) }},
		{title: "hosts", dropOrder: 5, cell: func(r arm) line { return muted.textf("%d", r.Candidate.Hosts) }},
		{title: decidingOf(s.result).Label, dropOrder: 4, cell: func(r arm) line {
			return figureStyle(decidingOf(r)).value(decidingOf(r).Candidate, figure.Seconds)
		}},
		{title: "raw", dropOrder: 3, cell: func(r arm) line { return rawChange(decidingOf(r)) }},
		{title: "change", cell: func(r arm) line { return change(decidingOf(r)) }},
		{dropOrder: 2, cell: func(r arm) line { return muted.text(marginText(s, decidingOf(r))) }},
		plotColumn(gains, 3, decidingOf),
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

// armsBand gives each of some arms a lane, with the baseline behind it.
func armsBand(s screenData, arms []*model.Result, c *model.Comparison) band {
	b := band{figure: c}
	for _, r := range arms {
		own := cmp.Or(r.Figure(c.Key(), ""), blankComparison(c.Key(), nil))
		l := laneOf(r, own, 1)
		l.value = join(1, l.value, change(own))
		if r.Verdict.State == model.Unknown {
			l.value = noGreen.applyTo(l.value)
		}
		if r.Arm == s.result.Arm {
			l.name = concat(accent.text("▌"), l.name.with(bold))
		}
		b.lanes = append(b.lanes, l)
	}
	b.lanes = slices.Insert(b.lanes, 0, laneOf(s.result, c, 0))
	return b
}

// armsBands draws the main figures of as many arms as there is room for, around the chosen one.
func armsBands(s screenData, chosen, height int) (rows []line) {
	figures := mainFigures(s)
	figures = inReadingOrder(s, figures[:min(len(figures), max(height-1, 0)/leastBand, max(height/(usualBand+1), 4))])
	if len(figures) == 0 {
		return nil
	}
	count := min(len(s.arms), (s.width-scaleWidth)/(leastLane+laneGap)-1)
	arms, grid := s.arms[firstShown(chosen, len(s.arms), count):][:count], newBandGrid(s.width, count+1, 0, 0)
	var b band
	for _, c := range figures {
		b = armsBand(s, arms, c)
		rows = append(rows, grid.draw(s, b, min((height-1)/len(figures), 2*tallBand))...)
	}
	return append(rows, grid.axis(s, b, nil))
}

func (armsScreen) position(s screenData) int {
	return slices.IndexFunc(s.arms, func(r *model.Result) bool { return r.Arm == s.result.Arm })
}

func (a armsScreen) draw(s screenData) []line {
	t := newTable(armColumns(s), s.arms, s.width)
	t.choose = func(r *model.Result) action { return action{show: r.Name()} }
	rows := indent(standingOfArms(s.arms).wrap(s.width - 2))
	at, height := a.position(s), min(len(s.arms), s.height-len(rows)-1)
	rows = append(rows, t.header())
	for y, row := range t.rows(s.arms, at, height) {
		if s.arms[firstShown(at, len(s.arms), height)+y].Verdict.State == model.Unknown {
			row = noGreen.applyTo(row)
		}
		rows = append(rows, row)
	}
	trouble := newTroublePanel(s)
	rows = append(rows, trouble.draw(min(trouble.height(1), s.height-len(rows)))...)
	return append(rows, armsBands(s, at, s.height-len(rows))...)
}

func (a armsScreen) press(s screenData, k tea.KeyPressMsg) action {
	if key.Matches(k, keyOpen) {
		return action{home: true}
	}
	return action{show: s.arms[move(k, a.position(s), len(s.arms)-1, len(s.arms))].Name()}
}

func (armsScreen) hints() []hint { return []hint{{"enter", "open"}} }
