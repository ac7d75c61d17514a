package present

import (
	"fmt"
	"math"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/format"
)

var designs = map[fleet.Design]string{
	fleet.Groups:      "two sets of hosts, side by side",
	fleet.History:     "side by side, less the gap that the same hosts had before the switch",
	fleet.Crossover:   "the hosts changed places, so that their own gap cancels",
	fleet.Workers:     "the workers of each host are compared with one another",
	fleet.BeforeAfter: "the same hosts, before and after a deploy",
}

// Design names a design, and says in a few words what it compares.
func Design(name string) string {
	return strings.Replace(name, "_", " and ", 1) + ": " + designs[fleet.Design(name)]
}

// designNote says what a design does or has to assume, or nothing if the note is of something else.
func (w Words) designNote(c *estimate.Caveat) string {
	if c == nil {
		return ""
	}
	length, at := format.Duration(c.Length), w.clock(c.Time)
	switch c.Code {
	case estimate.SpreadAssumed:
		return "One host against one cannot show how much like hosts differ: " + percentSetting(c.Amount) +
			" is assumed (--host-spread). Swap the groups, and each host is its own control"
	case estimate.TimingsFrozen:
		return fmt.Sprintf("Timings after the deploy cover the %s up to %s; the guardrails keep watching", length, at)
	case estimate.ShortHistory:
		return "The usual drift is measured on " + length + " of history; the method is calibrated on 24h"
	case estimate.HistoryUsed:
		return fmt.Sprintf("Design: history. In the %s before the switch at %s the candidate's hosts were %s, "+
			"which is taken out of the timings", length, at, quickerOrSlower(c.Amount))
	case estimate.HistoryUnused:
		return fmt.Sprintf("Hosts were switched at %s. Their own history would take their luck out, "+
			"but that takes about an hour of it, and today's hosts have %s", at, length)
	case estimate.WithoutHistory:
		return "Without history, and so watched by the guardrails only: " + someNames(c.Names)
	case estimate.Swapped:
		return fmt.Sprintf("Design: crossover. The groups have changed places (%s, last at %s), so the hosts' gap cancels",
			format.Count(int(c.Amount), "swap", "swaps"), at)
	case estimate.SwapTooYoung:
		return "The groups changed places at " + at + ", which counts once both have been warm for 5 steps"
	case estimate.WorkersSplit:
		return "Design: workers. Each host is compared with itself. Both halves share a queue, so total time " +
			"understates a gain; confirm memory, crashes and capacity on whole hosts"
	case estimate.UnevenSplit:
		return fmt.Sprintf("The workers of %s take %s of the requests. A server that favours some workers "+
			"loads the halves unlike: give them slots in the order ABBA BAAB", w.titles[candidate], wholePercent(c.Amount))
	}
	return ""
}

// nextStep says what would settle an interval that waiting will not, with what needs no more hosts first.
func (w Words) nextStep(f estimate.Forecast) (step, remedy string) {
	remedy = "Hosts differ by about as much as the groups do, and waiting will not change that. "
	switch design := w.Design.Name(); {
	case f.Need == estimate.MoreHosts:
		step, remedy = "needs more hosts", "Workers differ by about as much by chance, and waiting will not change that"
		if f.Hosts > 0 {
			remedy += fmt.Sprintf(": splitting the workers of about %d hosts would settle it", f.Hosts)
		}
		return step, remedy
	case design == fleet.Crossover:
		return "swap the groups again", "Each restart has its own luck, which only more swaps average out"
	case f.Hosts > 0:
		return "swap the groups", remedy + fmt.Sprintf(
			"Swap the groups, or split the workers of each host; or use more hosts, about %d in each group", f.Hosts)
	}
	return "swap the groups", remedy + "Swap the groups, or split the workers of each host"
}

func sayDesign(w Words, _ judge.Check) (finding, remedy string) {
	finding = "The data does not allow --design " + string(w.Insisted)
	switch w.Insisted {
	case fleet.Crossover:
		return "No crossover yet: swap the groups", "Restart each group's hosts as the other variant, and let them warm up"
	case fleet.History:
		return finding, "It takes an hour in which the same hosts ran alike. Name the switch with --switched TIME, " +
			"or leave --design out"
	}
	return finding, "It takes hosts whose workers serve both groups, and label their requests so. Leave --design out"
}

func quickerOrSlower(change float64) string {
	if change < 0 {
		return ratio(-change) + " quicker"
	}
	return ratio(change) + " slower"
}

// rawGap gives the gap as it was measured, if the design has taken something out of it.
func rawGap(e estimate.Estimate) string {
	if e.Luck == 0 {
		return ""
	}
	_, low, high := e.Relative()
	return "; raw gap " + format.Change(math.Expm1(e.LogRatio+e.Luck), low, high)
}

// DesignName names a design in a word or two.
func DesignName(design string) string {
	if design == "before_after" {
		return "before/after"
	}
	return design
}

// ExplainsDesign reports whether a note is the one that says how the design works.
func ExplainsDesign(code string) bool {
	c := estimate.CaveatCode(code)
	return c == estimate.HistoryUsed || c == estimate.Swapped || c == estimate.WorkersSplit
}
