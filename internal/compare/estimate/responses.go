package estimate

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	// MinRefusals is how many responses it takes for their status to count.
	MinRefusals = 30
	// routeErrorFactor is how much likelier the candidate may be to fail on a route, because hosts differ.
	routeErrorFactor = 1.5
)

// Responses tells how requests ended. Those of health checks and ignored routes are left out, where they are known.
type Responses struct {
	view     *fleet.View
	byStatus bool // the timings are compared status by status

	errors   [2]*fleet.Totals            // responses, and those of them that failed
	statuses map[string][2]*fleet.Totals // responses, and those with one status that is neither 200 nor an error
	routes   map[string][2]*fleet.Totals // the hosts on which a route failed in each step, and its errors
}

// newResponses adds them up over a window. The baseline is watched in the steps of before.
func newResponses(v *fleet.View, routes *RouteSet, deciding figure.Measure, window, before fleet.Span) *Responses {
	r := &Responses{view: v, statuses: map[string][2]*fleet.Totals{}, routes: map[string][2]*fleet.Totals{}}
	r.byStatus = len(routes.Compared) > 0 && hasStatus(v.Sides[baseline].Timing(routes.Compared[0], deciding).ByStatus)
	var all [2]*fleet.Series
	byStatus := map[string][2]*fleet.Series{}
	for side, g := range v.Sides {
		var errors *fleet.Series
		all[side], errors = countedResponses(g, routes, window)
		r.errors[side] = pairTotals(all[side], errors, window)
		for route, responses := range g.Responses {
			if routes.LeftOut[route] != "" || route == fleet.OtherRoutes {
				continue
			}
			for status, counts := range responses.ByStatus {
				// A scanner asks for each of its paths a few times. A middleware's refusals have a busy route of their own.
				n, _ := counts.Sum(window)
				if route != "" && v.Baseline.Routes[route] == nil && n < MinRefusals {
					continue
				}
				if byStatus[status][side] == nil {
					byStatus[status] = [2]*fleet.Series{fleet.Blank(window), fleet.Blank(window)}
				}
				byStatus[status][side].Add(counts)
			}
		}
	}
	for status, counts := range byStatus {
		r.statuses[status] = [2]*fleet.Totals{
			pairTotals(all[baseline], counts[baseline], window), pairTotals(all[candidate], counts[candidate], window),
		}
	}
	if !r.baselineNamesRoutes(before) {
		return r
	}
	for route, own := range v.Candidate.Responses {
		if why := routes.LeftOut[route]; route != "" && !own.Errors.Empty() && (why == "" || why == fleet.Stream) {
			other := cmp.Or(v.Baseline.Responses[route], &fleet.RouteResponses{})
			r.routes[route] = [2]*fleet.Totals{
				pairTotals(other.FailingHosts, other.Errors, window), pairTotals(own.FailingHosts, own.Errors, window),
			}
		}
	}
	return r
}

// baselineNamesRoutes is false if the baseline has errors and none has a route, as when its probe is an older one.
func (r *Responses) baselineNamesRoutes(steps fleet.Span) bool {
	for _, responses := range r.view.Baseline.Responses {
		if errors, _ := responses.Errors.Sum(steps); errors > 0 {
			return true
		}
	}
	_, errors := r.errors[baseline].Pair(steps)
	return errors < MinErrors
}

// countedResponses returns a side's responses and errors, less those of the routes that must not decide.
func countedResponses(g *fleet.Side, routes *RouteSet, window fleet.Span) (all, errors *fleet.Series) {
	all, errors = fleet.Blank(window), fleet.Blank(window)
	for _, m := range g.Members {
		all.Add(m.Signals[fleet.Responses])
		errors.Add(m.Signals[fleet.Errors])
	}
	subtract := func(total, part *fleet.Series, least float32) {
		values, first := part.Stored(window)
		for i, v := range values {
			if cell := &total.Values[first-total.First+int64(i)]; v > 0 && *cell > 0 {
				*cell = max(*cell-v, min(*cell, least))
			}
		}
	}
	for route, why := range routes.LeftOut {
		if why != fleet.Stream {
			subtract(all, g.Timing(route, fleet.TotalTime).Count, 1)
			subtract(errors, cmp.Or(g.Responses[route], &fleet.RouteResponses{}).Errors, 0)
		}
	}
	return all, errors
}

// pairTotals adds up two series over the steps in which the first is above 0. A gap in the second is 0.
func pairTotals(first, second *fleet.Series, in fleet.Span) *fleet.Totals {
	t := &fleet.Totals{}
	t.Reset(2, 0)
	values, from := first.Stored(in)
	for i, v := range values {
		step := from + int64(i)
		if v > 0 && second.At(step) > 0 {
			t.Add(step, float64(v), second.At(step))
		} else if v > 0 {
			t.Add(step, float64(v), 0)
		}
	}
	return t
}

// failingRates returns the error rate from which a host of a side is failing, in each step. Hosts count the errors
// of every route, so it is higher as far as the side's errors are those of routes that must not decide.
func (r *Responses) failingRates(side int, before fleet.Span) *fleet.Series {
	rates, all := fleet.Blank(r.view.Data), fleet.Blank(r.view.Data)
	for _, m := range r.view.Sides[side].Members {
		all.Add(m.Signals[fleet.Errors])
	}
	responses, errors := r.errors[baseline].Pair(before)
	for step := r.view.Data.From; step < r.view.Data.To; step++ {
		usual, now := errors/responses, fleet.Between(step, step+1)
		if n, failed := r.errors[baseline].Pair(now); failed > usual*n && before.Holds(step) {
			usual = failed / n
		}
		_, counted := r.errors[side].Pair(now)
		rates.Set(step, (FailingFactor*usual+FailingGap)*all.At(step)/counted)
	}
	return rates
}

// ErrorCounts returns the error rates with an unbounded interval, which is cheap.
func (r *Responses) ErrorCounts(sides Spans) Rates { return countRates(r.errors, sides) }

// Errors returns the error rates with their interval.
func (r *Responses) Errors(sides Spans) Rates { return estimateRates(r.view, r.errors, sides) }

// WithoutBurst returns ErrorCounts without the candidate's worst burst, unless that had more than maxErrors.
// A burst is the given number of steps long, and ends by the step before.
func (r *Responses) WithoutBurst(sides Spans, before, steps int64, maxErrors float64) Rates {
	var responses, errors float64
	for from := sides[candidate].From; from+steps <= before; from++ {
		if n, failed := r.errors[candidate].Pair(fleet.Between(from, from+steps)); failed > errors {
			responses, errors = n, failed
		}
	}
	rates := r.ErrorCounts(sides)
	if errors <= maxErrors {
		rates.Count[candidate], rates.Events[candidate] = rates.Count[candidate]-responses, rates.Events[candidate]-errors
		rates.Value[candidate] = rates.Events[candidate] / rates.Count[candidate]
	}
	return rates
}

// GrownStatus returns the status whose share is lastingly furthest above the baseline's, of those whose rates matter.
func (r *Responses) GrownStatus(sides Spans, matters func(Rates) bool) (status string, grown Rates) {
	var widest float64
	for name, totals := range r.statuses {
		rates := countRates(totals, sides)
		gap := rates.Value[candidate] - rates.Value[baseline]
		if !(gap > widest || gap == widest && name < status) || !matters(rates) {
			continue
		}
		rates = estimateRates(r.view, totals, sides)
		if rates.Lasts(candidate) {
			status, grown, widest = name, rates, gap
		}
	}
	return status, grown
}

// ShrunkStatus returns the status whose share is furthest below the baseline's, if by at least a gap and the timings
// do not tell it from a full answer. Had such responses taken no time, their loss would raise the log ratio by effect.
func (r *Responses) ShrunkStatus(sides Spans, gap float64) (status string, shares [2]float64, effect float64) {
	if r.byStatus {
		return "", shares, 0
	}
	for name, totals := range r.statuses {
		value := countRates(totals, sides).Value
		if own := value[baseline] - value[candidate]; own > gap || own == gap && name < status {
			status, shares, gap = name, value, own
		}
	}
	return status, shares, math.Log((1 - shares[candidate]) / (1 - shares[baseline]))
}

// FailingRoute is a route that fails more on the candidate.
type FailingRoute struct {
	Name  string
	Rates [2]float64 // the shares of its requests that failed
	Odds  float64    // that it fails more often than differences between hosts explain
}

// FailingRoutes lists them by name, if they failed in at least minHostSteps steps of the candidate's hosts,
// so that a burst counts little.
func (r *Responses) FailingRoutes(sides Spans, minHostSteps float64) (failing []FailingRoute) {
	// The candidate's fair share of the failures is the larger of its shares of the requests and of the hosts' time.
	responses := r.ErrorCounts(sides).Count
	fair := max(responses[candidate]/(responses[baseline]+responses[candidate]), hostTimeShare(r.view, sides))
	for name, totals := range r.routes {
		var hostSteps, errors, requests [2]float64
		for side, t := range totals {
			hostSteps[side], errors[side] = t.Pair(sides[side])
		}
		share := hostSteps[candidate] / (hostSteps[baseline] + hostSteps[candidate])
		if hostSteps[candidate] < minHostSteps || !(share > allowedShare(fair)) {
			continue
		}
		f, all := FailingRoute{Name: name}, r.routeRequests(name, sides)
		for side := range all {
			requests[side] = max(all[side], errors[side]) // some exporters time only successes
			f.Rates[side] = errors[side] / requests[side]
		}
		if p := allowedShare(max(fair, requests[candidate]/(requests[baseline]+requests[candidate]))); share > p {
			f.Odds = stats.OddsOfDifferentRates(hostSteps[baseline], hostSteps[candidate], p)
		}
		failing = append(failing, f)
	}
	slices.SortFunc(failing, func(a, b FailingRoute) int { return cmp.Compare(a.Name, b.Name) })
	return failing
}

// routeRequests returns those of a route, warm-up included, as its errors are. They are not counted by route during
// warm-up, so the route is taken to have its usual share then: that of its own side or, failing that, of the other.
func (r *Responses) routeRequests(route string, sides Spans) (requests [2]float64) {
	var cold, share [2]float64
	for side, g := range r.view.Sides {
		requests[side], _ = g.Timing(route, fleet.TotalTime).Count.Sum(sides[side])
		all, _ := g.Requests.Sum(sides[side])
		warm, _ := g.Warm.Sum(sides[side])
		cold[side], share[side] = all-warm, requests[side]/max(warm, 1)
	}
	for side := range requests {
		requests[side] += cold[side] * cmp.Or(share[side], share[1-side])
	}
	return requests
}

// allowedShare returns the share of the failures that the candidate may have, given its fair share.
func allowedShare(share float64) float64 {
	return routeErrorFactor * share / (1 - share + routeErrorFactor*share)
}
