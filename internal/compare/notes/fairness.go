package notes

import (
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The notes of this file say how the sides differ, besides the change under test.

func ageGap(c comparison) []result.Finding {
	s, ages := c.study, c.study.Ages(c.study.To)
	if !ages.FarApart() {
		return nil
	}
	var old [2]string
	for side, seconds := range ages.Seconds {
		old[side] = format.Roughly(time.Duration(seconds) * time.Second)
		if ages.AtLeast[side] {
			old[side] = "over " + old[side]
		}
	}
	text := fmt.Sprintf("Workers are %s old %s and %s %s",
		old[candidate], c.words.In[candidate], old[baseline], c.words.In[baseline])
	if c.judgement.Of(figure.Memory).Standing != result.NotExported {
		text += "; the younger may still grow"
	}
	// A baseline that lies in the past is always older, so that is no cause for a warning.
	return note("age_gap", result.WarningIf(s.Design.Running(baseline)), "%s", text)
}

func unevenLoad(c comparison) []result.Finding {
	const uneven = 1.25 // requests per host, greater ÷ lesser
	if c.study.Design.Name() == fleet.Workers {
		return nil // both groups are on the same hosts, and the design has its own note on their traffic
	}
	load := c.result.Mean(figure.Throughput)
	// The load of a baseline that lies in the past is a fact, and not a sample.
	proven := load.Outcome != result.Undecided || !c.study.Design.Running(baseline)
	if ratio := load.Change + 1; max(ratio, 1/ratio) > uneven && proven {
		return note("uneven_load", result.Warning, "Load per host is %s %s and %s %s; busier hosts run slower",
			format.Value(float64(load.Candidate), load.Unit), c.words.In[candidate],
			format.Value(float64(load.Baseline), load.Unit), c.words.In[baseline])
	}
	return nil
}

func routeMix(c comparison) []result.Finding {
	const different = 0.10 // the share of requests that would have to change route
	if moved, byChance := c.study.RouteMix(); moved > different+byChance {
		return note("route_mix", result.Warning, "The route mix differs by %s of requests; "+
			"overall means allow for that, but overall percentiles and CPU do not", format.Percent(moved))
	}
	return nil
}

func oneSidedRoutes(c comparison) (notes []result.Finding) {
	for _, side := range result.Sides {
		if names := routesWhere(c, func(r result.Route) bool { return r.OnlyIn == side && r.LeftOut == "" }); names != nil {
			notes = append(notes, result.Newf("route_one_side", result.Info,
				"Only the %s served these routes: %s", side, format.Some(names)))
		}
	}
	return notes
}

func bucketLayout(c comparison) []result.Finding {
	var text string
	switch {
	case slices.ContainsFunc(c.result.Comparisons, func(c result.Comparison) bool { return c.MixedBuckets }):
		text = "Hosts of one group have different histogram buckets, so their sum gives no percentiles"
	case c.study.BucketsDiffer():
		text = "The groups have different histogram buckets; percentiles use only the bounds that they share"
	default:
		return nil
	}
	return note("bucket_layout", result.Warning, "%s", text)
}

func workerCounts(c comparison) []result.Finding {
	if !c.study.SummedRSS {
		return nil
	}
	return note("unlike_workers", result.Info, "The groups run different numbers of workers, so memory is "+
		"the sum of each host's RSS, which counts shared pages more than once")
}
