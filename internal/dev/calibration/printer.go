package main

import (
	"fmt"
	"io"
	"strings"

	"jitdash/internal/compare/judge"
)

// printer measures and prints tables in Markdown, and keeps count of what went wrong.
type printer struct {
	sample
	out    io.Writer
	missed int // figures that miss their target

	alike []alikeTrial // every run in which nothing had changed
	gains []gainTrial  // and every run of a good candidate
}

// target bounds a figure from above or from below. The zero value allows anything.
type target struct {
	bound float64
	least bool
}

func atMost(bound float64) target  { return target{bound, false} }
func atLeast(bound float64) target { return target{bound, true} }

func (t target) missedBy(value float64) bool {
	return t != target{} && (t.least && value < t.bound || !t.least && value > t.bound)
}

func (t target) text(unit string) string {
	switch {
	case t == target{}:
		return ""
	case t.least:
		return "≥ " + text(t.bound, unit)
	}
	return "≤ " + text(t.bound, unit)
}

// judged formats a figure, in bold if it misses its target.
func (p *printer) judged(value float64, unit string, goal target) string {
	if goal.missedBy(value) {
		p.missed++
		return "**" + text(value, unit) + "**"
	}
	return text(value, unit)
}

func text(value float64, unit string) string {
	if value == never {
		return "–"
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + unit
}

func list(figures []string) string { return strings.Join(figures, " / ") }

func (p *printer) heading(cells ...string) {
	fmt.Fprintln(p.out)
	p.row(cells...)
	fmt.Fprintln(p.out, strings.Repeat("|---", len(cells))+"|")
}

func (p *printer) row(cells ...string) { fmt.Fprintln(p.out, "|", strings.Join(cells, " | "), "|") }

// watchAlike and watchGains run trials, and keep them for printCauses.
func (p *printer) watchAlike(n sample, s setting, withRivals bool) []alikeTrial {
	trials := repeat(n, s, watchAlike(day, withRivals))
	p.alike = append(p.alike, trials...)
	return trials
}

func (p *printer) watchGains(s setting) []gainTrial {
	trials := repeat(p.sample, s, watchGain)
	p.gains = append(p.gains, trials...)
	return trials
}

// printCauses says which checks were at fault in the tables so far.
func (p *printer) printCauses() {
	p.heading("Check", fmt.Sprint("False verdicts in ", len(p.alike), " days"),
		fmt.Sprint("Long holds of ", len(p.gains), " good candidates"))
	for _, code := range judge.Codes() {
		wrong := count(p.alike, func(t alikeTrial) bool { return t.falseVerdict == code })
		if held := count(p.gains, func(t gainTrial) bool { return t.heldBy == code }); wrong+held > 0 {
			p.row("`"+code+"`", text(wrong, ""), text(held, ""))
		}
	}
}
