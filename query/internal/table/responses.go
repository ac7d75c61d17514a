package table

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
)

// Signals of a host, which CompleteErrors adds to its errors.
const (
	// NoStatus counts the responses with an empty status, as some exporters write when an action raises.
	NoStatus fleet.Signal = "no_status"
	// MaybeErrors counts those that are errors if they have no timing, and hijacked sockets if they have.
	MaybeErrors fleet.Signal = "maybe_errors"
)

// Responses returns the place for a count of one route's responses, or nil if its split is not being compared.
func (t *Table) Responses(side int, labels plan.Labels) *fleet.RouteResponses {
	g := t.Group(side, labels[t.plan.Split])
	if g == nil {
		return nil
	}
	r := Entry(&g.Responses, t.plan.Route(labels))
	if r.Errors == nil {
		r.Errors, r.FailingHosts = &fleet.Series{}, &fleet.Series{}
	}
	return r
}

// countsErrors reports whether a host's errors are known in a step. They are not if it has no
// status at all, nor where it is new and its counters hold errors of unknown age.
func countsErrors(host *fleet.Host, step int64) bool {
	_, _, seen := host.Signals[fleet.Lifetime].Last(step-plan.MaxScrapeGap+2, step)
	return seen && host.Signals[fleet.Responses].Has(step)
}

// AddRouteErrors stores the errors of one route on one host, whose responses are stored already.
func (t *Table) AddRouteErrors(side int, found promapi.Series) {
	into, hosts := t.Responses(side, found.Labels), t.HostsOf(side, found.Labels)
	for _, point := range found.Points {
		if step := t.plan.StepOf(point.Time); into != nil && countsErrors(hosts[0], step) {
			Accumulate(into.Errors, step, point.Value)
			Accumulate(into.FailingHosts, step, 1)
		}
	}
}

// CompleteErrors completes the errors of steps that were just read.
func (t *Table) CompleteErrors(steps fleet.Span) {
	for _, host := range t.Hosts() {
		responses, errors := host.Signals[fleet.Responses], host.Signals[fleet.Errors]
		if responses == nil && errors == nil {
			continue
		}
		responses, errors = Entry(&host.Signals, fleet.Responses), Entry(&host.Signals, fleet.Errors)
		for step := steps.From; step < steps.To; step++ {
			if !countsErrors(host, step) {
				responses.Clear(step, step+1)
				errors.Clear(step, step+1)
				continue
			}
			count := func(signal fleet.Signal) float64 {
				if value := host.Signals[signal].At(step); value > 0 {
					return value
				}
				return 0
			}
			untimed := max(math.Round(count(fleet.Responses)-count(fleet.Requests)), 0)
			escaped := min(count(MaybeErrors), untimed)
			errors.Set(step, count(fleet.Errors)+count(NoStatus)+escaped)
			responses.Set(step, max(count(fleet.Responses)+count(NoStatus)-(count(MaybeErrors)-escaped), 0))
		}
	}
}
