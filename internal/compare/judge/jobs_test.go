package judge

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/dev/fixture"
	. "jitdash/internal/dev/fleettest"
)

// withJobs returns a change that gives the two groups jobs.
func withJobs(base, cand Plan, changes ...func(*fleet.Snapshot)) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		set := SideBySide(s.To-s.From, base, cand)
		set.Jobs, s.Candidate.Jobs = true, append(s.Candidate.Jobs, set)
		for _, change := range changes {
			change(set)
		}
	}
}

// oneIn is the load of a host that runs one job in so many minutes.
func oneIn(minutes, offset int64) Course {
	return func(m int64) float64 { return float64(1 - min((m+offset)%minutes, 1)) }
}

func TestJobs(t *testing.T) {
	idle, few, gone := Plan{Load: Switching(600, 50, 0)}, Plan{Hosts: 1, Load: oneIn(5, 0)}, Plan{LastStep: 50}
	failing := Plan{Failing: Steady(0.1)}
	idleAndFailing := Plan{Load: idle.Load, Failing: failing.Failing}
	deploy := func(load Course) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			*s = *BeforeAndAfter(60, 40, Plan{})
			s.Candidate.Jobs = []*fleet.Snapshot{BeforeAndAfter(60, 40, Plan{Load: load})}
		}
	}
	testCheck(t, jobs, []example{
		{name: "none", standing: result.NotExported},
		{name: "alike", change: withJobs(Plan{}, Plan{})},
		{name: "failing", change: withJobs(Plan{}, failing), standing: result.Breached, says: "Jobs: Error rate 10.0%"},
		{name: "failing, and then the queue is empty", change: withJobs(idle, idleAndFailing), standing: result.Breached},
		{name: "slower", change: withJobs(Plan{}, Plan{Speed: Steady(1.5)}), standing: result.Breached},
		{name: "a partial reply", change: withJobs(few, few, partialReply), standing: result.CannotTell, says: "partial"},
		{name: "the queue is empty", change: withJobs(idle, idle)},
		{name: "few", change: withJobs(few, Plan{Hosts: 1, Load: oneIn(9, 2)})},
		{name: "a batch goes to one side", change: withJobs(Plan{Mix: map[string]float64{"fast": 0.5, "batch": 0.5}},
			Plan{Mix: map[string]float64{"fast": 1}})},
		{name: "the candidate stops", change: withJobs(Plan{}, idle), standing: result.CannotTell, says: "yjit for 10m"},
		{name: "its process is gone", change: withJobs(Plan{}, gone), standing: result.CannotTell, says: "No data from yjit"},
		{name: "it never ran one", change: withJobs(Plan{}, Plan{Load: Steady(0)}), standing: result.CannotTell},
		{name: "the metrics stop", change: withJobs(gone, gone), standing: result.CannotTell, says: "No data"},
		{name: "they stop after a deploy", change: deploy(Switching(600, 40, 0)), standing: result.CannotTell},
		{name: "few around a deploy", change: deploy(oneIn(12, 0))},
		{name: "the JIT is on for the web alone", change: withJobs(Plan{}, Plan{}, func(s *fleet.Snapshot) {
			SetJIT(s.Baseline, 0)
			SetJIT(s.Candidate, 0)
			s.Candidate.ClaimsJIT = true
		})},
	})
}

func TestHealthyJobsThatComeAtRandomNeverObject(t *testing.T) {
	for seed, perMinute := range []float64{0.05, 0.2, 0.5, 1, 2, 4} {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		plan := func() Plan {
			loads := make([]float64, 90)
			for i := range loads {
				loads[i] = fixture.Poisson(random, perMinute)
			}
			return Plan{Hosts: 1, Load: func(m int64) float64 { return loads[m] }}
		}
		s := SideBySide(90, Plan{}, Plan{})
		withJobs(plan(), plan())(s)
		for to, j := range Replay(usualBudget.Study(s), usualBudget) {
			if f := j.Checks[slices.Index(checks, jobs)]; f.Standing != result.OK {
				t.Errorf("%v a minute, after %d minutes: %s", perMinute, to-s.From, f.Text)
			}
		}
	}
}

func TestAPassSaysHowTheJobsStand(t *testing.T) {
	few, faster := Plan{Hosts: 1, Load: oneIn(5, 0)}, Plan{Speed: Steady(0.83)}
	for says, change := range map[string]func(*fleet.Snapshot){
		"Jobs: Ruby time 17% lower":   withJobs(Plan{}, faster),
		"; jobs are too few to judge": withJobs(few, few),
		"; jobs are not settled yet":  withJobs(Plan{Hosts: 1, Noise: 0.5}, Plan{Hosts: 1, Noise: 0.5}),
		"; jobs are not compared": func(s *fleet.Snapshot) {
			s.Findings = []result.Finding{{Code: result.JobsLeftOut, Standing: result.Warning}}
		},
	} {
		e := example{cand: faster, change: change}
		j, r := e.judge(), e.result()
		j.FillJobs(&r)
		if r.Verdict.State != result.Better || !strings.Contains(strings.Join(r.Verdict.Reasons, "\n"), says) {
			t.Errorf("got %v, want a pass with %q", r.Verdict, says)
		}
	}
}
