package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// printer measures and prints tables in Markdown, and keeps count of what went wrong.
type printer struct {
	sample
	out    io.Writer
	missed int // figures that miss their target

	faults []string            // in the order in which they were measured
	causes map[string][]string // by fault
}

// target bounds a figure from above or from below. The zero value allows anything.
type target struct {
	bound       float64
	most, least bool
}

func atMost(bound float64) target  { return target{bound: bound, most: true} }
func atLeast(bound float64) target { return target{bound: bound, least: true} }

func (t target) missedBy(value float64) bool {
	return t.least && value < t.bound || t.most && value > t.bound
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
	if p.runs > 0 {
		cells[0] += fmt.Sprintf(" (%d runs each)", p.runs)
	}
	p.row(cells...)
	fmt.Fprintln(p.out, strings.Repeat("|---", len(cells))+"|")
}

func (p *printer) row(cells ...string) { fmt.Fprintln(p.out, "|", strings.Join(cells, " | "), "|") }

// blame keeps the check behind each trial that went wrong, for printCauses. Any other trial has "".
func (p *printer) blame(fault string, checks []string) {
	if p.causes[fault] == nil {
		p.faults = append(p.faults, fault)
	}
	if p.causes == nil {
		p.causes = map[string][]string{}
	}
	p.causes[fault] = append(p.causes[fault], checks...)
}

// printCauses says which checks were at fault in the tables so far.
func (p *printer) printCauses() {
	p.heading("What went wrong", "Runs", "The checks behind it")
	for _, fault := range p.faults {
		p.row(fault, fmt.Sprint(len(p.causes[fault])), byCheck(p.causes[fault]))
	}
}

// byCheck counts how often each check is named, the commonest first.
func byCheck(checks []string) string {
	counts := map[string]int{}
	for _, code := range checks {
		counts[code]++
	}
	delete(counts, "")
	codes := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(codes, func(a, b string) int { return counts[b] - counts[a] })
	named := each(codes, func(code string) string { return fmt.Sprint("`", code, "` ", counts[code]) })
	return cmp.Or(strings.Join(named, ", "), "none")
}
