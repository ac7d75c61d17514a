package judge

import (
	"cmp"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestOneGroup(t *testing.T) {
	restarting := func(minutes ...int64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for _, minute := range minutes {
				RestartAt(s.Candidate.Hosts["yjit-2"], minute)
			}
		}
	}
	jitUsing := func(bytes float64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			SetJIT(s.Candidate, 1)
			for _, p := range s.Candidate.Hosts["yjit-2"].Processes {
				p.Signals[fleet.JITCode] = SeriesOf(0, 60, Steady(bytes))
				p.Signals[fleet.JITCodeLimit] = SeriesOf(0, 60, Steady(64*MiB))
			}
		}
	}
	stopping := func(before, after float64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			EachHost(s.Candidate, func(_ int64, host *fleet.Host) {
				host.Signals[fleet.Requests] = SeriesOf(0, 60, func(m int64) float64 {
					return map[bool]float64{true: before, false: after}[m < 50 && (before > 1 || m%8 == 0)]
				})
			})
		}
	}
	for _, e := range []example{
		{name: "well"},
		{name: "a crash", change: crashing(30), standing: result.Warning, says: "1 crash in the last 1h: yjit-"},
		{name: "a crash long ago", minutes: 120, change: crashing(30)},
		{name: "a crash that is allowed", change: crashing(30), budget: Experiment{MaxCrashes: 1}},
		{name: "a restart", change: restarting(30)},
		{name: "a restart loop", change: restarting(20, 35, 50), standing: result.Warning, says: "3 unexplained restarts"},
		{name: "memory is flat", change: using(2, func(float64) float64 { return 900 })},
		{name: "memory runs out", change: using(2, func(m float64) float64 { return 800 + 2*m }),
			standing: result.Warning, says: "yjit-2 will be out of memory"},
		{name: "the JIT has room", change: jitUsing(30 * MiB)},
		{name: "the JIT is full", change: jitUsing(64 * MiB), standing: result.Warning, says: "JIT budget exhausted"},
		{name: "some errors", cand: Plan{Failing: Steady(0.02)}},
		{name: "an outage", cand: Plan{Failing: Switching(0, 50, 0.9)}, standing: result.Warning, says: "of requests failed"},
		{name: "a quiet application pauses", change: stopping(1, 0)},
		{name: "a busy one stops", change: stopping(600, 0), standing: result.Unknown, says: "No traffic from the hosts"},
	} {
		change := e.change
		e.change = func(s *fleet.Snapshot) {
			if change != nil {
				change(s)
			}
			s.Alone, s.Baseline = true, s.Candidate
		}
		got, want := e.result().Verdict, cmp.Or(e.standing, result.OneGroup)
		if got.State != want || !strings.Contains(got.Why(), e.says) {
			t.Errorf("%s: %s %q, want %s %q", e.name, got.State, got.Reasons, want, e.says)
		}
	}
}
