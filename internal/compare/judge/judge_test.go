package judge

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

var (
	usualBudget = Experiment{MaxMemoryIncrease: 0.25}
	quick       = Steady(0.83)
)

// example is one row of a check's table: a fleet, and what the check must make of it.
type example struct {
	name       string
	minutes    int64 // 60 by default
	base, cand Plan
	change     func(*fleet.Snapshot)
	budget     Experiment      // usualBudget by default, and with hosts that are 2.5% apart unless it says otherwise
	standing   result.Standing // OK by default
	says       string          // a part of "Text. Remedy"
	relative   float64         // the change in the figure that the check judges, to 1%, if it is not 0
}

func (e example) judge() *Judgement {
	s := SideBySide(cmp.Or(e.minutes, 60), e.base, e.cand)
	if e.change != nil {
		e.change(s)
	}
	budget := cmp.Or(e.budget, usualBudget)
	budget.HostSpread = cmp.Or(budget.HostSpread, new(0.025))
	return Judge(budget.Study(s), budget)
}

func (e example) result() result.Result {
	j := e.judge()
	r := j.study.Result(nil)
	j.Fill(&r)
	return r
}

func testCheck(t *testing.T, c *check, examples []example) {
	t.Helper()
	for _, e := range examples {
		got, want := e.judge().Checks[slices.Index(checks, c)], cmp.Or(e.standing, result.OK)
		if said := got.Text + ". " + got.Remedy; got.Standing != want || !strings.Contains(said, e.says) {
			t.Errorf("%s: %s %q, want %s %q", e.name, got.Standing, said, want, e.says)
		}
		if e.relative == 0 {
			continue
		}
		if change := e.result().Figure(got.Figure, "").Change; !(math.Abs(float64(change)/e.relative-1) < 0.01) {
			t.Errorf("%s: a change of %v, want %v", e.name, change, e.relative)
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

func TestTheVerdictIsTheMostUrgentStanding(t *testing.T) {
	for verdict, examples := range map[result.Standing][]example{
		result.Better:    {{name: "all ok", cand: Plan{Speed: quick}}},
		result.NoChange:  {{name: "all ok, and alike"}},
		result.Undecided: {{name: "waiting", minutes: 4}, {name: "suspect", change: crashing(30)}},
		result.Unknown: {
			{name: "suspect, and a fault", cand: Plan{Memory: Steady(2540 * MiB)}, change: partialReply},
			{name: "a breach on old data", cand: Plan{Speed: Steady(1.5), LastStep: 40}},
		},
		result.Worse: {
			{name: "a breach, and a fault", cand: Plan{Speed: Steady(1.5)}, change: partialReply},
			{name: "crashes, then silence", base: Plan{Hosts: 19}, cand: Plan{Hosts: 1, LastStep: 45}, change: crashing(10, 40)},
		},
	} {
		for _, e := range examples {
			j := e.judge()
			worst := result.MostUrgentFirst(j.Checks)[0].Standing
			if j.Verdict != verdict || (worst == result.Breached) != (verdict == result.Worse) {
				t.Errorf("%s: %s with a check that is %s, want %s", e.name, j.Verdict, worst, verdict)
			}
		}
	}
}

func TestReplayUsesEveryCheck(t *testing.T) {
	s := Faster()
	turnJITOff(s)
	for to, j := range Replay(usualBudget.Study(s), usualBudget) {
		if j.Verdict != result.Unknown || len(j.Checks) != len(checks) {
			t.Fatalf("at minute %d: %s from %d checks", to-Epoch, j.Verdict, len(j.Checks))
		}
	}
}

func TestEveryCheckIsDeclaredInFull(t *testing.T) {
	for _, c := range checks {
		if c.title == "" || len(c.title) > 14 || c.looksFor == "" {
			t.Errorf("%s needs a title of at most 14 characters, and what it looks for", c.code)
		}
	}
}
