package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestRouteLatency(t *testing.T) {
	// rare adds a route with 6 requests a step, which take 100 ms on the baseline.
	rare := func(seconds Course) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			addRoute(s, s.Baseline, "export", Steady(6), 0.1)
			addRoute(s, s.Candidate, "export", Steady(6), 0)
			s.Candidate.Routes["export"][fleet.RubyTime].Sum = SeriesOf(0, s.To-Epoch,
				func(m int64) float64 { return 6 * seconds(m) })
		}
	}
	faster, ignoring := Plan{Speed: quick}, func(s *fleet.Snapshot) { s.IgnoredRoutes = []string{"export"} }
	testCheck(t, routeLatency, []example{
		{name: "it takes twice as long", cand: faster, change: rare(Steady(0.2)),
			standing: result.Breached, says: "Ruby time 100% higher on export. If that is expected, leave it out"},
		{name: "it may be over budget", cand: faster, change: rare(Steady(0.112)), standing: result.Suspect},
		{name: "late in a long day", minutes: 1440, cand: faster, change: rare(Switching(0.083, 1380, 0.2)),
			standing: result.Suspect, says: "100% higher on export in the last 1h"},
		{name: "it gains nothing", cand: faster, change: rare(Steady(0.1))},
		{name: "it is a little slower", cand: faster, change: rare(Steady(0.107))},
		{name: "it is ignored", cand: faster, change: together(rare(Steady(0.2)), ignoring)},
		{name: "too few requests", minutes: 4, cand: faster, change: rare(Steady(0.2))},
	})
}

func TestHostLatency(t *testing.T) {
	// slowing multiplies the time that some of the candidate's hosts report of themselves.
	slowing := func(factor float32, hosts int64) func(*fleet.Snapshot) {
		return onCandidate(func(i int64, host *fleet.Host) {
			for k := 0; i < hosts && k < len(host.Signals[fleet.RubySeconds].Values); k++ {
				host.Signals[fleet.RubySeconds].Values[k] *= factor
			}
		})
	}
	split := func(s *fleet.Snapshot) {
		halves := map[string]*fleet.Host{}
		EachHost(s.Baseline, func(_ int64, host *fleet.Host) {
			host.Name = "yjit" + host.Name[len("web"):]
			halves[host.Name] = host
		})
		s.Baseline.Hosts, s.ByWorker = halves, true
	}
	slowMachine := func(s *fleet.Snapshot) {
		for i := range s.Baseline.Hosts["yjit-1"].Signals[fleet.RubySeconds].Values {
			s.Baseline.Hosts["yjit-1"].Signals[fleet.RubySeconds].Values[i] *= 1.6
		}
	}
	twenty, faster := Plan{Hosts: 20}, Plan{Hosts: 20, Speed: quick}
	inTheCloud := func(e example) result.Standing {
		s := SideBySide(60, e.base, e.cand)
		e.change(s)
		return hostLatency.find(Judge(usualBudget.Study(s), usualBudget)).Standing
	}
	testCheck(t, hostLatency, []example{
		{name: "one of a split", base: twenty, cand: faster, change: together(split, slowing(1.4, 1)),
			standing: result.Suspect, says: "higher on yjit-1. Find what"},
		{name: "three do not hide each other", base: twenty, cand: faster, change: together(split, slowing(1.4, 3)),
			standing: result.Suspect, says: "on yjit-1; also on yjit-10, yjit-11"},
		{name: "one gains less", base: twenty, cand: faster, change: together(split, slowing(1.2, 1))},
		{name: "both halves of one are slow", base: twenty, cand: faster,
			change: together(split, slowing(1.6, 1), slowMachine)},
		{name: "one has a queue", base: Plan{Hosts: 20, Queue: Steady(0.002)}, cand: Plan{Hosts: 20, Queue: Steady(0.007)},
			standing: result.Suspect, says: "Response time 5", change: func(s *fleet.Snapshot) {
				s.Candidate.Hosts["yjit-1"].Signals[fleet.QueueSeconds] = SeriesOf(0, 60, Steady(600*0.1))
			}},
		{name: "one of a group", base: twenty, cand: faster, change: slowing(1.4, 1), standing: result.Suspect},
	})
	for factor, want := range map[float32]result.Standing{1.4: result.OK, 1.7: result.Suspect} {
		if got := inTheCloud(example{base: twenty, cand: faster, change: slowing(factor, 1)}); got != want {
			t.Errorf("a machine that takes %v times as long as others is %s, want %s", factor, got, want)
		}
	}
}
