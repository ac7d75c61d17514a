package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// stalling moves a share of each side's requests beyond 2.5 s, and leaves their mean as it is.
func stalling(base, cand Course) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for g, share := range map[*fleet.Group]Course{s.Baseline: base, s.Candidate: cand} {
			for _, route := range g.Routes {
				for _, bucket := range route[fleet.TotalTime].Buckets {
					for i := 0; bucket.Upper <= 2.5 && i < len(bucket.Count.Values); i++ {
						bucket.Count.Values[i] *= float32(1 - share(int64(i)))
					}
				}
			}
		}
	}
}

func TestTail(t *testing.T) {
	buckets, never := Plan{Edges: DefaultEdges}, Steady(0)
	faster, summary := Plan{Edges: DefaultEdges, Speed: quick}, Plan{Summary: true}
	p99 := func(factor float32) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for _, route := range s.Candidate.Routes {
				for i := range route[fleet.TotalTime].Quantiles[0.99].Values {
					route[fleet.TotalTime].Quantiles[0.99].Values[i] *= factor
				}
			}
		}
	}
	exported := func(s *fleet.Snapshot) { s.Origins[fleet.TotalTime.QuantilesKey()] = fleet.Origin{} }
	testCheck(t, tail, []example{
		{name: "no percentiles", standing: result.NotExported},
		{name: "none yet", minutes: 8, change: exported},
		{name: "none for long", change: exported, standing: result.NotExported},
		{name: "all faster", base: buckets, cand: faster},
		{name: "the same stalls", base: buckets, cand: faster, change: stalling(Steady(0.02), Steady(0.02))},
		{name: "new stalls", base: buckets, cand: faster, change: stalling(never, Steady(0.015)),
			standing: result.Breached, says: "take over 2.50s"},
		{name: "rare stalls", base: buckets, cand: faster, change: stalling(never, Steady(0.004)), standing: result.Breached},
		{name: "perhaps over twice the stalls", base: buckets, cand: faster, change: stalling(Steady(0.02), Steady(0.05)),
			standing: result.Suspect},
		{name: "under twice", base: buckets, cand: faster, change: stalling(Steady(0.02), Steady(0.035))},
		{name: "under 2 in 1,000", base: buckets, cand: faster, change: stalling(never, Steady(0.0018))},
		{name: "only the baseline has buckets", base: buckets, standing: result.CannotTell, says: "No histogram"},
		{name: "a summary's, alike", base: summary, cand: summary},
		{name: "a summary's, tripled", base: summary, cand: summary, change: p99(3), standing: result.Suspect,
			says: "Total p99 200% higher"},
	})
}
