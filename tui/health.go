package tui

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// This file draws the rows at the foot of the overview.

const footTitle = len(" Health  ")

// titled sets a title before the first of some rows, and indents the others.
func titled(title string, rows []line, height int) []line {
	rows, prefix := fitHeight(rows, height), (accent | bold).text(" "+title)
	for y := range rows {
		rows[y], prefix = concat(prefix.left(footTitle), rows[y]), nil
	}
	return rows
}

// healthRow gives the counts that must not rise, and how many checks pass.
func healthRow(s screenData, width int) line {
	var long, short []line
	for _, k := range []figureKey{
		{figure.ErrorRate, figure.Mean, ""}, {figure.Crashes, figure.Events, ""}, {figure.Restarts, figure.Events, ""},
	} {
		name := muted.text(strings.Replace(string(k.measure), "error_rate", "errors", 1))
		c := k.in(s)
		if c == nil {
			long = append(long, join(1, name, muted.text("not watched")))
			short = append(short, join(1, name, muted.text(format.Missing)))
			continue
		}
		color := plain
		if c.Standing.NeedsAttention() {
			color = comparisonStyle(c) | bold
		}
		now := color.value(c.Candidate, c.Unit)
		short = append(short, join(1, name, now))
		if !s.result.Alone() {
			now = join(1, muted.value(c.Baseline, c.Unit), muted.text(s.arrow()), now)
		}
		long = append(long, join(1, name, now))
	}
	ok, possible := s.result.CheckCount()
	color := plain
	if ok == possible {
		color = good
	}
	checks := color.textf("%d of %d checks ok", ok, possible).onClick(pressing('v'))
	return firstFit(width, join(3, append(long, checks)...), join(2, long[0], long[1], short[2], checks),
		join(2, long[0], long[1], checks), join(2, long[0], long[1], short[2]), joinFit(width, 2, short...))
}

// jitRows says how the JIT stands, with the rows that matter most first. A problem comes before the figures.
func jitRows(s screenData, width, height int) []line {
	side, other := jitSides(s)
	g := s.jit(side)
	if !g.Running() && g.State != result.JITOff && len(s.result.JIT.Findings) == 0 {
		if len(s.result.JIT.Missing) == 0 {
			return []line{muted.text("no figures yet")}
		}
		const lacking = "stats not exported"
		pointer := join(2, muted.text(lacking), hint{"4", "says how to add them"}.line())
		return []line{firstFit(width, muted.text(lacking+": "+s.result.JIT.Missing[0].Advice), pointer)}
	}
	named := func(side string) line { return join(1, s.groupName(side).elide(titleWidth), jitState(s.jit(side))) }
	if g.AsOf != nil {
		return []line{joinFit(width, 2, named(side), warmSince(s, g))}
	}
	var budget, rival line
	if g.Budget != nil {
		budget = budgetLine(jitStyle(s, side), g.Budget.Typical, g.Budget.Limit, width/10)
		if g.Budget.Assumed {
			budget = join(1, budget, muted.text("(assumed)"))
		}
	}
	if !s.result.Alone() {
		rival = named(other)
	}
	parts := []line{named(side), budget, rival, warmSince(s, g)}
	if s.jit(other).Running() { // it is seldom meant to be
		parts[1], parts[2] = rival, budget
	}
	for i, stat := range g.Stats {
		shown := sideStyle(side).spark(s, stat.Trend, stat.Unit, width/8)
		if shown == nil || i > 0 { // most statistics have the shape of the first
			shown = plain.value(stat.Typical, stat.Unit)
		}
		parts = append(parts, join(1, muted.text(stat.Label), shown))
	}
	var problems []line
	for _, f := range s.result.JIT.Findings {
		if f.Standing.NeedsAttention() {
			problems = append(problems, join(0, findingTitle(f), plain.text(": "+f.Text)).wrap(width)...)
		}
	}
	if len(problems) >= max(height, 1) {
		return packRows(width, 3, slices.Insert(parts, 0, findingTitle(s.result.JIT.Findings[0])))
	}
	rows := packRows(width, 3, parts)
	return slices.Insert(rows, 1, problems...)
}

func jitName(s screenData) string {
	return cmp.Or(s.result.JIT.Candidate.Name, s.result.JIT.Baseline.Name, "JIT")
}

func findingTitle(f model.Finding) line {
	return concat(severityMark(f.Standing), styleOf(f.Standing).text(f.Title))
}
