package model

import (
	"maps"
	"math"

	"jitdash/internal/fleet"
)

// Compare works out what a snapshot shows. It never fails: what the data cannot
// support is missing from the result, and a reason or a note says why.
func Compare(s *Snapshot, e Experiment) Result {
	a := analyse(s, e)
	r := a.outline()
	r.JIT = assessJIT(a.Snapshot, &r)
	a.jitOff = a.rollout == nil && a.Candidate.ClaimsJIT && r.JIT.Candidate.State == "off" && r.JIT.Baseline.State == "off"

	j := a.judge(a.window.to)
	r.Verdict = Verdict{State: j.state, Reasons: a.reasons(&j), Measure: string(a.deciding)}
	r.Guardrails = j.guardrails

	r.Comparisons = a.compareOverall(&j, a.past)
	a.compareRoutes(&r, j.deciding)
	r.Trade = a.trade(&r)
	r.Events = a.past.events
	hosts, hostNotes := a.describeHosts(a.past)
	r.Hosts = hosts
	r.Notes = a.notes(&r, &j, a.past, hostNotes)
	return r
}

// outline returns a result that says what is compared, and when.
func (a *analysis) outline() Result {
	r := Result{
		Split:       maps.Clone(a.Split),
		Window:      a.timeOf(a.window),
		StepSeconds: a.Step.Seconds(),
		Baseline:    a.describeGroup(baseline),
		Candidate:   a.describeGroup(candidate),
		Routes:      []Route{},
		Timeline:    a.timeline(),
	}
	if a.rollout != nil {
		r.Deploy = new(a.Deploy.UTC())
	}
	return r
}

func (a *analysis) describeGroup(side int) Group {
	g, steps := a.groups[side], a.watched(a.window.to)[side]
	group := Group{
		Name: g.name, Selector: g.Selector, Hosts: len(g.hostsIn(steps)), Window: a.timeOf(steps),
		Requests: missing, Errors: missing,
	}
	if requests, samples := sumOver(g.requests, steps); samples > 0 {
		group.Requests = figureOf(math.Round(requests)) // rates make counts that are not whole
	}
	if responses, errors := g.outcomes.pair(steps); responses > 0 {
		group.Errors = figureOf(math.Round(errors))
	}
	return group
}

// compareOverall compares everything that is exported, for all routes together.
func (a *analysis) compareOverall(j *judgement, h *history) []Comparison {
	comparisons, _ := a.compareTimings(scope{keys: a.routeKeys(), alpha: overallAlpha})
	comparisons = append(comparisons, a.compareCPU()...)
	if a.memory.signal != "" {
		comparisons = append(comparisons, a.compareMemory(j.memory))
	}
	if a.exports(string(fleet.Responses)) || j.guardrails.Errors != NotExported {
		comparisons = append(comparisons, a.compareErrors(j.errors.whole))
	}
	comparisons = append(comparisons, a.compareThroughput())
	if j.guardrails.Crashes != NotExported {
		comparisons = append(comparisons, a.compareCrashes(j.crashes))
	}
	comparisons = append(comparisons, a.compareRestarts(h))
	for _, extra := range a.Extras {
		comparisons = append(comparisons, a.compareExtra(extra))
	}
	return comparisons
}
