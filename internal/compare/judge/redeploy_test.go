package judge

import (
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// deployAt restarts the hosts of some sides.
func deployAt(minute int64, sides ...int) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for _, side := range sides {
			EachHost([]*fleet.Group{s.Baseline, s.Candidate}[side], func(_ int64, host *fleet.Host) { RestartAt(host, minute) })
		}
	}
}

func TestRedeploy(t *testing.T) {
	both := deployAt(215, baseline, candidate)
	testCheck(t, redeploy, []example{
		{name: "the gain has gone", minutes: 240, cand: Plan{Speed: Switching(0.7, 215, 1.08)}, change: both,
			standing: result.Suspect, says: "8% higher since the deploy at 00:55 UTC"},
		{name: "it lasts", minutes: 240, cand: Plan{Speed: Steady(0.7)}, change: both},
		{name: "it lasts, in too much noise to prove alone", minutes: 240, cand: Plan{Speed: Steady(0.9), Noise: 0.25},
			change: both},
	})
}

func TestTheVerdictAcrossADeploy(t *testing.T) {
	both, alone := deployAt(200, baseline, candidate), deployAt(200, candidate)
	wasBad := between(0.83, 180, 200, 1.3)
	for _, e := range []example{
		{name: "a new candidate is slower", cand: Plan{Speed: Switching(0.7, 200, 1.08)}, change: alone,
			standing: result.Worse, says: "Ruby time 8% higher"},
		{name: "a new candidate is faster", cand: Plan{Speed: Switching(1.3, 200, 0.83)}, change: alone,
			standing: result.Better, says: "Ruby time 17% lower"},
		{name: "a new candidate has to be proved", cand: Plan{Speed: Steady(0.9), Noise: 0.35}, change: alone,
			standing: result.Undecided, says: "not proven yet"},
		{name: "a restart wipes out no crash", cand: Plan{Speed: quick}, change: together(alone, crashing(30)),
			standing: result.Undecided, says: "1 crash"},
		{name: "a breach that was fixed", cand: Plan{Speed: wasBad}, change: both, standing: result.Better},
		{name: "a breach that may not have been", change: both, standing: result.Worse, says: "in the 15m to",
			cand: Plan{Speed: func(m int64) float64 { return Switching(wasBad(m)*0.9, 200, 1.04)(m) }}},
	} {
		e.minutes = 240
		if v := e.result().Verdict; v.State != e.standing || !strings.Contains(v.Reasons[0], e.says) {
			t.Errorf("%s: %s %q, want %s %q", e.name, v.State, v.Reasons, e.standing, e.says)
		}
	}
}
