package notes

import (
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/judge"
)

// The ways in which the sides can differ besides the change under test.
const (
	JITOffInCandidate Code = "jit_off_in_candidate"
	JITMixed          Code = "jit_mixed"
	JITOnInBaseline   Code = "jit_on_in_baseline"
	AgeGap            Code = "age_gap"
	UnevenLoad        Code = "uneven_load"
	RouteMix          Code = "route_mix"
	RouteOneSide      Code = "route_one_side" // only Side served the routes in Names
	BucketLayout      Code = "bucket_layout"  // Count is 1 if the hosts of one side differ, and 2 if the sides do
)

const (
	unevenLoad = 1.25 // requests per host, greater ÷ lesser
	unlikeMix  = 0.10 // the share of requests that would have to change route
)

func unfairness(c Case) []Note {
	notes := unfairJIT(c)
	// Where the baseline lies in the past, its workers are always older, and its load is a fact and not a sample.
	together := c.Design.Running(baseline)
	if c.Ages(c.To).Unlike() {
		notes = append(notes, Note{Code: AgeGap, Severity: warningIf(together)})
	}
	load := c.Figures.Find(figure.Throughput, figure.Mean)
	change, _, _ := load.Relative()
	if ratio := change + 1; max(ratio, 1/ratio) > unevenLoad && (load.Outcome != estimate.Undecided || !together) {
		notes = append(notes, Note{Code: UnevenLoad, Severity: Warning})
	}
	if c.Figures.MixMoved > unlikeMix+c.Figures.MixChance {
		notes = append(notes, Note{Code: RouteMix, Severity: Warning})
	}
	for side := range c.Sides {
		note := Note{Code: RouteOneSide, Side: side}
		for _, route := range c.Figures.Routes {
			if route.OnlyIn[side] && route.LeftOut == "" {
				note.Names = append(note.Names, route.Name)
			}
		}
		if note.Names != nil {
			notes = append(notes, note)
		}
	}
	mixed := func(c estimate.Comparison) bool { return c.Remark == estimate.MixedBuckets }
	mixedIn := func(r estimate.Route) bool { return slices.ContainsFunc(r.Comparisons, mixed) }
	if slices.ContainsFunc(c.Figures.Overall, mixed) || slices.ContainsFunc(c.Figures.Routes, mixedIn) {
		return append(notes, Note{Code: BucketLayout, Severity: Warning, Count: 1})
	}
	if c.Figures.UnlikeBuckets {
		return append(notes, Note{Code: BucketLayout, Severity: Warning, Count: 2})
	}
	return notes
}

func unfairJIT(c Case) (notes []Note) {
	before, after := c.JIT[baseline], c.JIT[candidate]
	switch {
	case c.Judgement.Check(judge.JIT).Standing != judge.OK:
		notes = append(notes, Note{Code: JITOffInCandidate, Severity: Alarm})
	case after.State() == jit.Off && (before.State() != jit.Off || c.Candidate.ClaimsJIT):
		notes = append(notes, Note{Code: JITOffInCandidate, Severity: Warning})
	case after.State() == jit.Mixed:
		notes = append(notes, Note{Code: JITMixed, Severity: Warning})
	}
	if len(before.Running) == 0 {
		return notes
	}
	// Another JIT or another Ruby is a fair thing to test.
	both := before.State() == jit.On && after.State() == jit.On
	fair := both && (before.Name() != after.Name() || !slices.Equal(before.Rubies(), after.Rubies()))
	return append(notes, Note{Code: JITOnInBaseline, Severity: warningIf(!fair)})
}
