package tui

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// jitSides returns the side whose JIT matters most, then the other.
func jitSides(s screenData) (lead, other string) {
	if !s.result.JIT.Candidate.Running() && s.result.JIT.Baseline.Running() {
		return "baseline", "candidate"
	}
	return "candidate", "baseline"
}

func (s screenData) jit(side string) model.JITGroup {
	if side == "candidate" {
		return s.result.JIT.Candidate
	}
	return s.result.JIT.Baseline
}

func jitState(g model.JITGroup) line {
	word, standing := g.Word()
	return styleOf(standing).text(word)
}

func warmSince(s screenData, g model.JITGroup) line {
	if g.AsOf != nil {
		return unsure.text("no data since " + s.clock(*g.AsOf))
	}
	if g.Warming {
		return unsure.text("warming up")
	}
	if g.WarmAt == nil {
		return nil
	}
	return join(1, muted.text("warm since"), plain.text(s.clock(*g.WarmAt)))
}

// jitOwner names the side whose figures follow, and dates them if they are old.
func jitOwner(s screenData, side string) line {
	name := s.groupName(side).elide(20)
	if asOf := s.jit(side).AsOf; asOf != nil {
		return join(1, name, unsure.text("as of "+s.clock(*asOf)))
	}
	return name
}

// jitStyle colours a side's budget by the most urgent finding about that side.
func jitStyle(s screenData, side string) style {
	for _, f := range s.result.JIT.Findings {
		if f.Side == side && f.Standing.NeedsAttention() {
			return styleOf(f.Standing)
		}
	}
	return sideStyle(side)
}

func budgetLine(color style, used, limit model.Number, barWidth int) line {
	if !limit.Known() {
		return join(1, plain.value(used, figure.Bytes), muted.text("(cap unknown)"))
	}
	gauge := color.gauge(float64(used/limit), barWidth)
	return join(1, gauge, plain.value(used, figure.Bytes), muted.text("of"), plain.value(limit, figure.Bytes))
}

// jitContent is the JIT screen: both sides, findings, statistics, gaps and workers.
func jitContent(s screenData) []line {
	var panels []func(int) []line
	for _, side := range s.sides() {
		panels = append(panels, func(width int) []line { return jitPanel(s, side, width) })
	}
	rows := slices.Concat(beside(s.width, panels...), jitFindings(s))
	lead, other := jitSides(s)
	rows = slices.Concat(rows, jitProgress(s, lead), jitStats(s, other, s.width))
	if len(s.result.JIT.Missing) > 0 {
		rows = append(rows, rule("Not exported", nil, s.width))
	}
	for _, gap := range s.result.JIT.Missing {
		advice := concat(bold.text(gap.Stat), plain.text(": "+gap.Advice))
		rows = append(rows, wrapBeside(muted.text(" · "), advice, s.width-1)...)
	}
	return slices.Concat(rows, jitWorkers(s, lead), jitWorkers(s, other))
}

func jitPanel(s screenData, side string, width int) []line {
	g, inner := s.jit(side), width-boxWidth
	frame := box{title: (sideStyle(side) | bold).text(s.group(side).Title()).elide(width / 2), status: warmSince(s, g)}
	if len(g.Ruby) > 0 {
		frame.legend = muted.text("Ruby " + strings.Join(g.Ruby, ", "))
	}
	rows := []line{join(1, bold.text(cmp.Or(g.Name, "JIT")), jitState(g))}
	if b := g.Budget; b != nil {
		counts := "budget counts "
		if b.Assumed {
			counts = "cap assumed; counts "
		}
		rows = append(rows,
			concat(muted.text("typical "), budgetLine(jitStyle(s, side), b.Typical, b.Limit, inner-28)),
			concat(muted.text("worst   "), budgetLine(jitStyle(s, side), b.Worst, b.Limit, inner-28)),
			muted.text(counts+b.Rule))
	}
	height := 1
	if s.result.JIT.Baseline.Budget != nil || s.result.JIT.Candidate.Budget != nil {
		height = 4
	}
	return frame.draw(rows, width, height+boxHeight)
}

func jitFindings(s screenData) []line {
	if len(s.result.JIT.Findings) == 0 {
		return nil
	}
	rows := []line{rule("Findings", nil, s.width)}
	for _, f := range s.result.JIT.Findings {
		title := join(2, (styleOf(f.Standing) | bold).text(f.Title), s.groupName(f.Side))
		rows = slices.Concat(rows,
			wrapBeside(concat(space(1), severityMark(f.Standing)), title, s.width-1),
			wrapBeside(space(3), plain.text(f.Text), s.width-1),
			wrapBeside(accent.text("   → "), plain.text(f.Remedy), s.width-1))
	}
	return rows
}

// jitProgress sets a side's statistics beside the warm-up curve, or above it.
func jitProgress(s screenData, side string) []line {
	warmUp, stats := warmUpChart(s), jitStats(s, side, s.width)
	switch {
	case len(warmUp.curves) == 0:
		return stats
	case s.width < 150 || len(stats) == 0:
		return append(stats, warmUp.draw(s, s.width, leastChart)...)
	}
	height := max(len(stats), s.height/3, leastChart)
	perWorker := func(width int) []line { return fitHeight(jitStats(s, side, width), height) }
	return beside(s.width, perWorker, warmUp.block(s, height))
}

func jitStats(s screenData, side string, width int) []line {
	stats := s.jit(side).Stats
	if len(stats) == 0 {
		return nil
	}
	t := newTable([]column[model.JITStat]{
		{cell: func(stat model.JITStat) line { return plain.text(stat.Label) }},
		{title: "typical", cell: func(stat model.JITStat) line { return bold.value(stat.Typical, stat.Unit) }},
		{title: "worst", cell: func(stat model.JITStat) line { return plain.value(stat.Worst, stat.Unit) }},
		{title: "worst worker", left: true, dropOrder: 2, cell: func(stat model.JITStat) line {
			return muted.text(stat.WorstWorker).elide(width / 3)
		}},
		sparkColumn(s, "trend", 1, func(stat model.JITStat) (style, []float64, figure.Unit) {
			return sideStyle(side), stat.Trend, stat.Unit
		}),
	}, stats, width)
	title := rule("Per worker", jitOwner(s, side), width)
	return append([]line{title, t.header()}, t.rows(stats, noCursor, len(stats))...)
}

func warmUpChart(s screenData) chart {
	c := chart{title: "Warm-up: compiled each second", events: s.result.Events, cursor: noCursor}
	strokes := map[string]stroke{"baseline": thin, "candidate": heavy}
	for _, side := range []string{"candidate", "baseline"} {
		g := s.jit(side)
		// Curves in different units cannot share an axis.
		if slices.ContainsFunc(g.Compiling, finite) && (c.curves == nil || compilingUnit(g) == c.unit) {
			c.unit = compilingUnit(g)
			own := curve{name: s.group(side).Title(), values: g.Compiling, style: sideStyle(side), stroke: strokes[side]}
			c.curves = slices.Insert(c.curves, 0, own)
		}
	}
	whole := scaleOf(append(c.series(), []float64{0})...) // the peak is the point
	c.yRange, c.first = whole.widened(0.1), s.result.Timeline.Points
	for _, curve := range c.curves {
		c.first = min(c.first, slices.IndexFunc(curve.values, finite))
	}
	c.stretch(s.result.Timeline.Points)
	return c
}

func compilingUnit(g model.JITGroup) figure.Unit {
	if g.CompilingUnit == figure.Count {
		return figure.PerSecond
	}
	return g.CompilingUnit
}

// jitWorkers lists the worst workers; a report has them all.
func jitWorkers(s screenData, side string) []line {
	const most = 40
	all := s.jit(side).Each
	workers := all[:min(len(all), most)]
	if len(workers) == 0 || !s.jit(side).Running() {
		return nil
	}
	t := newTable([]column[model.JITWorker]{
		{title: "host", cell: func(w model.JITWorker) line { return plain.text(w.Host) }},
		{title: "worker", left: true, dropOrder: 1, cell: func(w model.JITWorker) line {
			return plain.text(w.ID).elide(titleWidth)
		}},
		{title: "JIT", left: true, cell: func(w model.JITWorker) line { return plain.text(string(w.State)) }},
		{title: "Ruby", left: true, dropOrder: 5, cell: func(w model.JITWorker) line {
			return muted.text(w.Ruby).elide(titleWidth)
		}},
		{title: "age", dropOrder: 4, cell: func(w model.JITWorker) line { return muted.duration(w.Age) }},
		{title: "code", dropOrder: 2, cell: func(w model.JITWorker) line { return plain.value(w.Code, figure.Bytes) }},
		{title: "metadata", dropOrder: 3, cell: func(w model.JITWorker) line {
			return plain.value(w.Metadata, figure.Bytes)
		}},
		{title: "budget", dropOrder: 1, cell: func(w model.JITWorker) line {
			return plain.value(w.BudgetUsed, figure.Ratio)
		}},
		{least: 6, dropOrder: 6, stretch: func(w model.JITWorker, width int) line {
			return sideStyle(side).gauge(float64(w.BudgetUsed), min(width, 40))
		}},
	}, workers, s.width)
	count := muted.textf("worst %d of %s", len(workers), format.Count(len(all), "worker", "workers"))
	aside := join(2, jitOwner(s, side), count)
	return append([]line{rule("Workers", aside, s.width), t.header()}, t.rows(workers, noCursor, len(workers))...)
}
