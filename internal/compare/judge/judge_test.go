package judge

import (
	"cmp"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	. "jitdash/internal/dev/fleettest"
)

var (
	usualBudget = Budget{MemoryIncrease: 0.25, HostSpread: 0.025}
	quick       = Steady(0.83)
)

// example is one row of a rule's table: a fleet, and what the rule must make of it.
type example struct {
	name       string
	minutes    int64 // 60 by default
	base, cand Plan
	change     func(*fleet.Snapshot)
	budget     Budget
	standing   Standing
	want       Evidence // the fields that are set must match, to 1%
	relative   float64  // the Change, if it is not 0
}

func (e example) judge() *Judgement {
	s := SideBySide(cmp.Or(e.minutes, 60), e.base, e.cand)
	if e.change != nil {
		e.change(s)
	}
	budget := cmp.Or(e.budget, usualBudget)
	return Judge(estimate.NewStudy(s, stats.Assumed(budget.HostSpread)), budget)
}

func testRule(t *testing.T, code Code, examples []example) {
	t.Helper()
	near := func(got, want float64) bool { return want == 0 || math.Abs(got/want-1) < 0.01 }
	for _, e := range examples {
		got, want := e.judge().Check(code), e.want
		change, _, _ := got.Change.Relative()
		matches := []bool{
			got.Standing == e.standing, got.Cause == want.Cause, got.Side == want.Side,
			near(got.Values[0], want.Values[0]), near(got.Values[1], want.Values[1]), near(change, e.relative),
			near(got.Amount, want.Amount), near(got.Accept, want.Accept), near(got.Length.Seconds(), want.Length.Seconds()),
			got.Time.Equal(cmp.Or(want.Time, got.Time)), want.Names == nil || slices.Equal(got.Names, want.Names),
			want.Forecast == estimate.Forecast{} || got.Forecast == want.Forecast,
		}
		if slices.Contains(matches, false) {
			t.Errorf("%s: %s %+v\nwant %s %+v, change %v", e.name, got.Standing, got.Evidence, e.standing, want, e.relative)
		}
	}
}

// onCandidate returns a change to each of the candidate's hosts.
func onCandidate(change func(i int64, host *fleet.Host)) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) { EachHost(s.Candidate, change) }
}

func partialReply(s *fleet.Snapshot) {
	s.Findings = []result.Finding{result.Newf("query_failed", result.CannotTell, "partial reply")}
}

func crashing(minutes ...int64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], minutes...) }
}

func TestTheVerdictIsTheMostPressingStanding(t *testing.T) {
	fault := func(s *fleet.Snapshot) { partialReply(s) }
	for verdict, examples := range map[estimate.Outcome][]example{
		estimate.Better:    {{name: "all ok", cand: Plan{Speed: quick}}},
		estimate.NoChange:  {{name: "all ok, and alike"}},
		estimate.Undecided: {{name: "waiting", minutes: 4}, {name: "suspect", change: crashing(30)}},
		estimate.Unknown: {
			{name: "suspect, and a fault", cand: Plan{Memory: Steady(2540 * MiB)}, change: fault},
			{name: "a breach on old data", cand: Plan{Speed: Steady(1.5), LastStep: 40}},
		},
		estimate.Worse: {
			{name: "a breach, and a fault", cand: Plan{Speed: Steady(1.5)}, change: fault},
			{name: "crashes, then silence", base: Plan{Hosts: 19}, cand: Plan{Hosts: 1, LastStep: 45}, change: crashing(10, 40)},
		},
	} {
		for _, e := range examples {
			j := e.judge()
			worst := slices.MaxFunc(j.Checks, func(a, b Check) int { return int(a.Standing - b.Standing) }).Standing
			if j.Verdict != verdict || (worst == Breached) != (verdict == estimate.Worse) {
				t.Errorf("%s: %s with a check that is %s, want %s", e.name, j.Verdict, worst, verdict)
			}
		}
	}
}

func TestReplayUsesEveryRule(t *testing.T) {
	s := Faster()
	jitOff(s)
	for to, j := range Replay(estimate.NewStudy(s, stats.RealHosts), usualBudget) {
		if j.Verdict != estimate.Unknown || len(j.Checks) != len(rules) {
			t.Fatalf("at minute %d: %s from %d checks", to-Epoch, j.Verdict, len(j.Checks))
		}
	}
}

func TestTheManualListsEveryCheck(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/checks.md")
	for _, code := range Codes() {
		if !strings.Contains(string(manual), "`"+string(code)+"`") {
			t.Errorf("%s is not in the manual (%v)", code, err)
		}
	}
}
