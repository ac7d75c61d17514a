package judge

import (
	"cmp"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// These checks hold each route and each host to the budgets, since the mean of all would hide one that is slow.
var (
	routeLatency = &check{
		code: "route_latency", title: "each route", looksFor: "one route that is slower", shows: decidingMean,
		run: func(j *Judgement) result.Finding {
			return j.eachPlace((*estimate.Cost).Routes, true, "If that is expected, leave it out with --ignore-route")
		},
	}
	// One host never gives ROLL BACK, as the machine itself may be at fault.
	hostLatency = &check{
		code: "host_latency", title: "each host", looksFor: "one host that is slower", shows: decidingMean,
		run: func(j *Judgement) result.Finding {
			return j.eachPlace((*estimate.Cost).Hosts, false, "Find what differs there: the machine, or its work")
		},
	}
)

// places returns a cost's routes or hosts that look higher by over a rise.
type places func(c *estimate.Cost, whole estimate.Estimate, sides estimate.Spans, rise float64) []estimate.Slice

// eachPlace looks at the whole window and at its last hour.
func (j *Judgement) eachPlace(of places, routes bool, remedy string) result.Finding {
	spans, worst := []estimate.Spans{j.timed()}, ok()
	lastHour := j.latestTimed(time.Hour)
	if lastHour[candidate] != spans[0][candidate] && j.study.Design.Running(baseline) {
		spans = append(spans, lastHour)
	}
	for _, b := range slices.Concat([]budget{j.timeBudget()}, j.responseBudgets(), j.cpuBudgets()) {
		if routes {
			b = b.doubled()
		}
		if routes && b.Measure == figure.ResponseTime {
			b.describe = func(e estimate.Estimate) string { return "Total time " + higherOrLower(e) } // a route has no queue
		}
		for i, sides := range spans {
			f := j.worstPlace(b, of(b.Cost, b.Over(sides), sides, b.limit), sides)
			if i > 0 {
				f.Text += j.inTheLast(sides)
				f.Standing = slices.MinFunc([]result.Standing{f.Standing, result.Suspect}, byUrgency) // it would not last
			}
			if byUrgency(f.Standing, worst.Standing) > 0 {
				worst = f
				worst.Remedy = cmp.Or(f.Remedy, remedy)
			}
		}
	}
	return j.unlessSaid(worst)
}

// worstPlace describes the worst of the slices that object, and names the others.
func (j *Judgement) worstPlace(b budget, found []estimate.Slice, sides estimate.Spans) result.Finding {
	found = slices.DeleteFunc(found, func(s estimate.Slice) bool { return b.objection(s) == result.OK })
	if len(found) == 0 {
		return ok()
	}
	slices.SortStableFunc(found, func(x, y estimate.Slice) int {
		return cmp.Or(byUrgency(b.objection(y), b.objection(x)), cmp.Compare(y.LogRatio, x.LogRatio))
	})
	var names []string
	for _, s := range found {
		names = append(names, s.Name)
	}
	text := b.describe(found[0].Estimate) + " on " + names[0]
	if len(names) > 1 {
		text += "; also on " + format.Some(names[1:])
	}
	b.remedy = ""
	return j.harm(b, found[0].Estimate, sides, b.objection(found[0]), text).About(names)
}
