package model

import (
	"fmt"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

const (
	unevenLoad = 1.25 // requests per host, greater ÷ lesser
	unlikeMix  = 0.10 // the share of requests that would have to change route
)

// fairnessNotes lists the ways in which the groups differ besides the change under test.
func (a *analysis) fairnessNotes(r *Result, j *judgement) []Note {
	return slices.Concat(a.jitFairness(r.JIT), a.ageFairness(j), a.loadFairness(r), a.mixFairness(r), a.bucketFairness(r))
}

func (a *analysis) jitFairness(jit JIT) (notes []Note) {
	before, after := jit.Baseline, jit.Candidate
	switch {
	case a.jitOff:
		notes = append(notes, Note{"jit_off_in_candidate", Alarm, "The JIT is off in the candidate, whose label says that it is on"})
	case after.State == "off" && (before.State != "off" || a.Candidate.ClaimsJIT):
		notes = append(notes, Note{"jit_off_in_candidate", Warning, "The JIT is off in the candidate"})
	case after.State == "mixed":
		notes = append(notes, Note{"jit_mixed", Warning, fmt.Sprintf("The JIT is on in only %d of the candidate's %d workers", after.On, after.Workers)})
	}
	switch {
	case before.State == "on" && after.State == "on":
		note := Note{"jit_on_in_baseline", Warning, "The JIT is on in the baseline too, so this compares JIT with JIT"}
		if before.Name != after.Name || !slices.Equal(before.Ruby, after.Ruby) {
			note.Severity = Info // another JIT or another Ruby is a fair thing to test
		}
		notes = append(notes, note)
	case before.State == "on" || before.State == "mixed":
		notes = append(notes, Note{"jit_on_in_baseline", Warning, fmt.Sprintf("The JIT is on in %d of the baseline's %d workers", before.On, before.Workers)})
	}
	return notes
}

func (a *analysis) ageFairness(j *judgement) []Note {
	ages := a.ages(a.window.to)
	if !ages.differ(unlikeAge) {
		return nil
	}
	var spelled [2]string
	for side, seconds := range ages.seconds {
		if spelled[side] = roughly(time.Duration(seconds) * time.Second); ages.atLeast[side] {
			spelled[side] = "over " + spelled[side]
		}
	}
	note := Note{"age_gap", Warning, fmt.Sprintf("Workers are %s old %s and %s %s",
		spelled[candidate], a.role(candidate), spelled[baseline], a.role(baseline))}
	if j.guardrails.Memory != NotExported {
		note.Text += "; the younger may still grow"
	}
	if a.rollout != nil {
		note.Severity = Info // every deploy does this
	}
	return []Note{note}
}

func (a *analysis) loadFairness(r *Result) []Note {
	c := r.Find("throughput", "mean", "")
	if ratio := float64(c.Change) + 1; !(max(ratio, 1/ratio) > unevenLoad) || c.Outcome == Undecided && a.rollout == nil {
		return nil
	}
	return []Note{{"uneven_load", Warning, fmt.Sprintf("Load per host is %s %s and %s %s; busier hosts run slower",
		format.Value(float64(c.Candidate), c.Unit), a.role(candidate), format.Value(float64(c.Baseline), c.Unit), a.role(baseline))}}
}

func (a *analysis) mixFairness(r *Result) (notes []Note) {
	routes, total := a.routeTraffic()
	// moved is the share of requests on other routes; chance is what sampling alone would move.
	var moved, chance float64
	for _, t := range routes {
		moved += math.Abs(t.requests[candidate]/total.requests[candidate]-t.requests[baseline]/total.requests[baseline]) / 2
		chance += math.Sqrt(t.both()/total.both()/sharedWeight(total.requests[baseline], total.requests[candidate])) / 2
	}
	if moved > unlikeMix+chance {
		notes = append(notes, Note{"route_mix", Warning, "The route mix differs by " + wholePercent(moved) +
			" of requests; overall means allow for that, but overall percentiles and CPU do not"})
	}
	for _, side := range sideNames {
		var names []string
		for _, route := range r.Routes {
			if route.OnlyIn == side {
				names = append(names, route.Name)
			}
		}
		if len(names) > 0 {
			notes = append(notes, Note{"route_one_side", Info, fmt.Sprintf("Left out, as only the %s served them: %s", side, someNames(names))})
		}
	}
	return notes
}

func (a *analysis) bucketFairness(r *Result) []Note {
	if slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Remark == mixedBuckets }) {
		return []Note{{"bucket_layout", Warning, "Hosts of one group have different histogram buckets, so their sum gives no percentiles"}}
	}
	sides, busiest := a.timed(a.window.to), ""
	if len(r.Routes) > 0 {
		busiest = r.Routes[0].Name
	}
	for _, measure := range fleet.Measures {
		before, hasBefore := layout(a.groups[baseline].timing(busiest, measure), sides[baseline])
		after, hasAfter := layout(a.groups[candidate].timing(busiest, measure), sides[candidate])
		if hasBefore && hasAfter && !slices.Equal(before, after) {
			return []Note{{"bucket_layout", Warning, "The groups have different histogram buckets; percentiles use only the edges that they share"}}
		}
	}
	return nil
}
