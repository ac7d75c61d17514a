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
		long = append(long, join(1, name, muted.value(c.Baseline, c.Unit), muted.text(s.arrow()), now))
		short = append(short, join(1, name, now))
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
	named := func(side string) line {
		return join(1, sideStyle(side).text(s.group(side).Title()).elide(titleWidth), jitState(s.jit(side)))
	}
	if g.AsOf != nil {
		return []line{joinFit(width, 2, named(side), warmSince(s, g))}
	}
	parts := []line{named(side), named(other), warmSince(s, g)}
	if g.Budget != nil {
		budget := budgetLine(jitStyle(s, side), g.Budget.Typical, g.Budget.Limit, width/10)
		if g.Budget.Assumed {
			budget = join(1, budget, muted.text("(assumed)"))
		}
		parts = slices.Insert(parts, 1, budget)
	}
	if s.jit(other).Running() { // it is seldom meant to be
		parts = slices.Insert(slices.Delete(parts, len(parts)-2, len(parts)-1), 1, named(other))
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
		problems = append(problems, wrapBeside(concat(findingTitle(f), plain.text(": ")), plain.text(f.Text), width)...)
	}
	if len(problems) >= height {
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
