package estimate

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	// LeastRefusals is how many responses it takes for their status to count.
	LeastRefusals = 30
	// routeErrorFactor is how much likelier the candidate may be to fail on a route, by the luck of its hosts.
	routeErrorFactor = 1.5
)

// Responses tells how requests ended. Those of health checks and ignored routes are left out, where they are known.
type Responses struct {
	study    *Study
	errors   [2]*fleet.Totals            // responses, and those of them that failed
	statuses map[string][2]*fleet.Totals // responses, and those with one status that is neither 200 nor an error
	routes   map[string][2]*fleet.Totals // the hosts on which a route failed in each step, and its errors
}

func newResponses(s *Study) *Responses {
	r := &Responses{study: s, statuses: map[string][2]*fleet.Totals{}, routes: map[string][2]*fleet.Totals{}}
	var all [2]*fleet.Series
	byStatus := map[string][2]*fleet.Series{}
	for side, g := range s.Sides {
		var errors *fleet.Series
		all[side], errors = countedResponses(s, g)
		r.errors[side] = pairTotals(all[side], errors, s.Window)
		for route, responses := range g.Responses {
			if s.Routes.LeftOut[route] != "" || route == fleet.OtherRoutes {
				continue
			}
			for status, counts := range responses.ByStatus {
				// A scanner asks for each of its paths a few times. A middleware's refusals have a busy route of their own.
				if n, _ := counts.Sum(s.Window); route != "" && s.Baseline.Routes[route] == nil && n < LeastRefusals {
					continue
				}
				if byStatus[status][side] == nil {
					byStatus[status] = [2]*fleet.Series{fleet.Blank(s.Window), fleet.Blank(s.Window)}
				}
				byStatus[status][side].Add(counts)
			}
		}
	}
	for status, counts := range byStatus {
		r.statuses[status] = [2]*fleet.Totals{
			pairTotals(all[baseline], counts[baseline], s.Window), pairTotals(all[candidate], counts[candidate], s.Window),
		}
	}
	if !r.baselineNamesRoutes() {
		return r
	}
	for route, own := range s.Candidate.Responses {
		if why := s.Routes.LeftOut[route]; route != "" && !own.Errors.Empty() && (why == "" || why == fleet.Stream) {
			other := cmp.Or(s.Baseline.Responses[route], &fleet.RouteResponses{})
			r.routes[route] = [2]*fleet.Totals{
				pairTotals(other.FailingHosts, other.Errors, s.Window), pairTotals(own.FailingHosts, own.Errors, s.Window),
			}
		}
	}
	return r
}

// baselineNamesRoutes is false if the baseline has errors and none has a route, as when its probe is an older one.
func (r *Responses) baselineNamesRoutes() bool {
	steps := r.study.Design.Watched(r.study.To)[baseline]
	for _, responses := range r.study.Baseline.Responses {
		if errors, _ := responses.Errors.Sum(steps); errors > 0 {
			return true
		}
	}
	_, errors := r.errors[baseline].Pair(steps)
	return errors < LeastErrors
}

// countedResponses returns a side's responses and errors, less those of the routes that must not decide.
func countedResponses(s *Study, g *fleet.Side) (all, errors *fleet.Series) {
	all, errors = fleet.Blank(s.Window), fleet.Blank(s.Window)
	for _, m := range g.Members {
		all.Add(m.Signals[fleet.Responses])
		errors.Add(m.Signals[fleet.Errors])
	}
	subtract := func(total, part *fleet.Series, least float32) {
		values, first := part.Stored(s.Window)
		for i, v := range values {
			if cell := &total.Values[first-total.First+int64(i)]; v > 0 && *cell > 0 {
				*cell = max(*cell-v, min(*cell, least))
			}
		}
	}
	for route, why := range s.Routes.LeftOut {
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
		if step := from + int64(i); v > 0 && second.At(step) > 0 {
			t.Add(step, float64(v), second.At(step))
		} else if v > 0 {
			t.Add(step, float64(v), 0)
		}
	}
	return t
}

// ErrorCounts returns the error rates with an unbounded interval, which is cheap.
func (r *Responses) ErrorCounts(sides Spans) Rates { return countRates(r.errors, sides) }

// Errors returns the error rates with their interval.
func (r *Responses) Errors(sides Spans) Rates { return ratesOf(r.study, r.errors, sides) }

// LessBurst returns ErrorCounts without the candidate's worst run of so many steps before one, if that
// run had at most so many errors.
func (r *Responses) LessBurst(sides Spans, before, steps int64, mostErrors float64) Rates {
	var responses, errors float64
	for from := sides[candidate].From; from+steps <= before; from++ {
		if n, failed := r.errors[candidate].Pair(fleet.Between(from, from+steps)); failed > errors {
			responses, errors = n, failed
		}
	}
	rates := r.ErrorCounts(sides)
	if errors <= mostErrors {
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
		if rates = ratesOf(r.study, totals, sides); rates.Lasts(candidate) {
			status, grown, widest = name, rates, gap
		}
	}
	return status, grown
}

// ShrunkStatus returns the status whose share is furthest below the baseline's, if by at least a gap and the timings
// do not tell it from a full answer. Had such responses taken no time, their loss would raise the log ratio by effect.
func (r *Responses) ShrunkStatus(sides Spans, gap float64) (status string, shares [2]float64, effect float64) {
	s := r.study
	if len(s.Routes.Compared) > 0 && hasStatus(s.Sides[baseline].Timing(s.Routes.Compared[0], s.Deciding).ByStatus) {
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
	Name      string
	Rates     [2]float64 // the shares of its requests that failed
	HostSteps float64    // in which it failed on the candidate, so that a burst counts little
	Odds      float64    // against its failing as often as the baseline's, give or take the hosts' luck
}

// FailingRoutes lists them by name, if they failed in at least so many of the candidate's host-steps.
func (r *Responses) FailingRoutes(sides Spans, leastHostSteps float64) (failing []FailingRoute) {
	s := r.study
	// The candidate is due the larger of its shares of the requests and of the hosts' time.
	responses := r.ErrorCounts(sides).Count
	due := max(responses[candidate]/(responses[baseline]+responses[candidate]), s.newCounts(sides).Share)
	for name, totals := range r.routes {
		var hostSteps, errors, requests [2]float64
		for side, t := range totals {
			hostSteps[side], errors[side] = t.Pair(sides[side])
		}
		share := hostSteps[candidate] / (hostSteps[baseline] + hostSteps[candidate])
		if hostSteps[candidate] < leastHostSteps || !(share > withLuck(due)) {
			continue
		}
		f := FailingRoute{Name: name, HostSteps: hostSteps[candidate]}
		for side, g := range s.Sides {
			timed, _ := g.Timing(name, fleet.TotalTime).Count.Sum(sides[side])
			requests[side] = math.Max(timed, errors[side]) // some exporters time only successes
			f.Rates[side] = errors[side] / requests[side]
		}
		if p := withLuck(max(due, requests[candidate]/(requests[baseline]+requests[candidate]))); share > p {
			f.Odds = stats.CountEvidence(hostSteps[baseline], hostSteps[candidate], p)
		}
		failing = append(failing, f)
	}
	slices.SortFunc(failing, func(a, b FailingRoute) int { return cmp.Compare(a.Name, b.Name) })
	return failing
}

func withLuck(share float64) float64 {
	return routeErrorFactor * share / (1 - share + routeErrorFactor*share)
}
