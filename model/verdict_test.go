package model

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestVerdicts(t *testing.T) {
	quick := Steady(0.83)
	for _, test := range []struct {
		name       string
		minutes    int64
		base, cand Plan
		change     func(*Snapshot)
		state      Standing
		headline   string
	}{
		{name: "faster, at a price", cand: Plan{Speed: quick, Memory: Steady(2360 * MiB)},
			state: Better, headline: "Ruby time 17% lower, memory 18% higher (budget 25%), no crashes"},
		{name: "slower", cand: Plan{Speed: Steady(1.2)}, state: Worse, headline: "Ruby time 20% higher"},
		{name: "alike", state: NoChange, headline: "Ruby time at most 4% higher, memory about the same, no crashes"},
		{name: "four steps", minutes: 4, cand: Plan{Speed: quick}, state: Undecided,
			headline: "Too little data: needs about 1m more"},
		{name: "five steps", minutes: 5, cand: Plan{Speed: quick}, state: Better, headline: "Ruby time 17% lower"},
		{name: "few requests", minutes: 10, cand: Plan{Speed: quick, Hosts: 1, Load: Steady(5)},
			state: Undecided, headline: "Too little data: needs about 30m more"},
		{name: "a small change on two hosts", base: Plan{Hosts: 1}, cand: Plan{Hosts: 1, Speed: Steady(0.95)},
			state: Undecided, headline: "Ruby time 5% lower, not proven yet: swap the groups"},
		{name: "a noisy start", minutes: 6, cand: Plan{Speed: quick, Noise: 0.15}, state: Undecided, headline: "Ruby time 1"},
		{name: "no route in common", base: Plan{Mix: map[string]float64{"a": 1}}, cand: Plan{Mix: map[string]float64{"b": 1}},
			state: Undecided, headline: "100% of the request time in the baseline is not compared"},

		{name: "ten times the errors", cand: Plan{Speed: quick, Failing: Steady(0.01)},
			state: Worse, headline: "Error rate 1.00% (baseline 0.10%); Ruby time 17% lower"},
		{name: "a burst of errors", cand: Plan{Speed: quick, Failing: func(m int64) float64 {
			return map[int64]float64{20: 0.2}[m] + 0.001
		}},
			state: Undecided, headline: "Error rate 0.43% (baseline 0.10%)"},
		{name: "errors late in a long day", minutes: 1440, cand: Plan{Speed: quick, Failing: Switching(0.001, 1425, 0.01)},
			state: Worse, headline: "Error rate 1.00% (baseline 0.10%) in the last 15m"},
		{name: "a few errors against none", minutes: 5, base: Plan{Failing: Steady(0)},
			cand:  Plan{Speed: quick, Hosts: 1, Load: Steady(250), Failing: Steady(0.004)},
			state: Undecided, headline: "Too early to judge errors: needs about 5m more"},
		{name: "ten times the errors, behind a burst in the baseline", minutes: 8,
			cand:  Plan{Speed: quick, Failing: Steady(0.01)},
			base:  Plan{Failing: Switching(0.04, 1, 0.001)},
			state: Undecided, headline: "Too early to judge errors"},
		{name: "no errors at all", base: Plan{Failing: Steady(0)}, cand: Plan{Speed: quick, Failing: Steady(0)},
			state: Better, headline: "Ruby time 17% lower"},

		{name: "memory far over", cand: Plan{Speed: quick, Memory: Steady(3200 * MiB)}, state: Worse,
			headline: "Memory 60% higher (budget 25%)"},
		{name: "memory just over", cand: Plan{Speed: quick, Memory: Steady(2540 * MiB)}, state: Undecided,
			headline: "Memory 27% higher (budget 25%)"},
		{name: "memory barely over", cand: Plan{Speed: quick, Memory: Steady(2506 * MiB)}, state: Undecided,
			headline: "Memory 25.3% higher (budget 25%)"},
		{name: "memory over, at another age", cand: Plan{Speed: quick, Memory: Steady(3200 * MiB)},
			change: func(s *Snapshot) { StartGroup(s, s.Baseline, -3*1440); StartGroup(s, s.Candidate, 0) },
			state:  Undecided, headline: "Memory 60% higher (budget 25%)"},

		{name: "a regression after 12 good hours", minutes: 735, cand: Plan{Speed: Switching(0.83, 720, 1.3)},
			state: Worse, headline: "Ruby time 30% higher in the last 15m"},
		{name: "the same, five minutes in", minutes: 725, cand: Plan{Speed: Switching(0.83, 720, 1.3)},
			state: Undecided, headline: "Ruby time 30% higher in the last 5m"},

		{name: "four crashes in six steps", cand: Plan{Speed: Steady(0.5)},
			change: func(s *Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], 50, 51, 53, 55) },
			state:  Undecided, headline: "4 crashes (baseline 0); Ruby time 50% lower"},
		{name: "eight separate crashes", cand: Plan{Speed: quick},
			change: func(s *Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], 1, 8, 15, 22, 29, 36, 43, 50) },
			state:  Worse, headline: "8 crashes (baseline 0)"},
		{name: "one crash loop", cand: Plan{Speed: quick},
			change: func(s *Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], 1, 2, 3, 4, 5, 7, 9, 12, 17) },
			state:  Undecided, headline: "9 crashes (baseline 0)"},
		{name: "two crashes of a lone canary", base: Plan{Hosts: 19}, cand: Plan{Hosts: 1, Speed: quick},
			change: func(s *Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], 10, 40) }, state: Worse, headline: "2 crashes"},
		{name: "a crash on each side", cand: Plan{Speed: quick},
			change: func(s *Snapshot) { CrashAt(s.Candidate.Hosts["yjit-1"], 10); CrashAt(s.Baseline.Hosts["web-1"], 40) },
			state:  Better, headline: "Ruby time 17% lower, memory about the same, 1 crash"},

		{name: "a silent group", cand: Plan{Speed: quick, LastStep: 40}, state: Unknown,
			headline: "No data from yjit for 20m"},
		{name: "a slower group, then silent", cand: Plan{Speed: Steady(1.5), LastStep: 40}, state: Unknown,
			headline: "No data from yjit for 20m"},
		{name: "two late samples", cand: Plan{Speed: quick, LastStep: 58}, state: Better, headline: "Ruby time 17% lower"},
		{name: "an idle group", base: Plan{Load: Switching(600, 57, 0)}, cand: Plan{Speed: quick}, state: Unknown,
			headline: "No traffic from web for 3m"},
		{name: "an empty group", change: func(s *Snapshot) { s.Candidate.Hosts, s.Candidate.Routes = nil, nil },
			state: Unknown, headline: `No data from yjit {variant="yjit"}`},
		{name: "timings that stop", cand: Plan{Speed: quick},
			change: func(s *Snapshot) {
				for _, route := range s.Candidate.Routes {
					route[fleet.RubyTime].Count.Clear(Epoch+50, s.To)
				}
			}, state: Unknown, headline: "No Ruby time from yjit for 10m"},
		{name: "a failed query", cand: Plan{Speed: quick}, change: partialReply,
			state: Unknown, headline: "partial reply"},
		{name: "slower, and a failed query", cand: Plan{Speed: Steady(1.2)},
			change: partialReply,
			state:  Worse, headline: "Ruby time 20% higher"},
		{name: "warming up", cand: Plan{Speed: quick}, change: func(s *Snapshot) { StartGroup(s, s.Candidate, 58) },
			state: Undecided, headline: "Warming up: 8m left"},
		{name: "one host warming up", cand: Plan{Speed: quick},
			change: func(s *Snapshot) { RestartAt(s.Candidate.Hosts["yjit-1"], 58) },
			state:  Better, headline: "Ruby time 17% lower"},
		{name: "a JIT that is off", change: func(s *Snapshot) {
			s.Candidate.ClaimsJIT = true
			SetJIT(s.Baseline, 0)
			SetJIT(s.Candidate, 0)
		},
			state: Unknown, headline: "The JIT is off in yjit"},
		{name: "total time alone", cand: Plan{Speed: Steady(0.4)},
			change: func(s *Snapshot) { delete(s.Origins, "ruby_time") },
			state:  Better, headline: "Total time 4"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.minutes == 0 {
				test.minutes = 60
			}
			s := SideBySide(test.minutes, test.base, test.cand)
			if test.change != nil {
				test.change(s)
			}
			r := judged(s)
			wantVerdict(t, r, test.state, test.headline)
			if headline := r.Verdict.Reasons[0]; len(headline) > judge.HeadlineWidth {
				t.Errorf("%q does not fit 80 columns", headline)
			}
		})
	}
}

func TestBudgetsMoveTheGuardrails(t *testing.T) {
	s := SideBySide(60, Plan{}, Plan{Speed: Steady(0.83), Memory: Steady(2540 * MiB)})
	CrashAt(s.Candidate.Hosts["yjit-2"], 30)
	r := judged(s)
	if want := (Guardrails{Errors: OK, Crashes: Suspect, Memory: Suspect, Recent: OK}); r.Guardrails != want {
		t.Errorf("guardrails %+v, want %+v", r.Guardrails, want)
	}
	if !slices.ContainsFunc(
		r.Verdict.Reasons,
		func(reason string) bool { return strings.HasSuffix(reason, "--max-crashes 1") },
	) {
		t.Errorf("no way to settle it in %q", r.Verdict.Reasons)
	}
	r = Compare(s, Experiment{MaxMemoryIncrease: 0.5, MaxCrashes: 1, HostSpread: new(0.025)})
	wantVerdict(t, r, Better, "Ruby time 17% lower, memory 27% higher (budget 50%), 1 crash")
	wantNote(t, r, "crash", Alarm, "yjit-2, in the candidate, crashed at")
	wantChange(t, r.Find("memory", "mean", ""), 0.27, 1e-4, Worse)
}

func TestWhatIsNotExportedIsNotCalledOK(t *testing.T) {
	s := Faster()
	for _, key := range []string{"responses", "errors", "pss", "cpu", "crashes"} {
		delete(s.Origins, key)
	}
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		EachHost(g, func(_ int64, host *fleet.Host) { delete(host.Signals, fleet.Responses) })
	}
	r := judged(s)
	want := Guardrails{Errors: NotExported, Crashes: NotExported, Memory: NotExported, Recent: OK}
	if r.Guardrails != want {
		t.Errorf("guardrails %+v, want %+v", r.Guardrails, want)
	}
	if r.Verdict.Reasons[0] != "Ruby time 17% lower, errors not watched" || r.Trade != nil || r.Candidate.Errors.Known() {
		t.Errorf("claims too much: %q, trade %v, errors %v", r.Verdict.Reasons, r.Trade, r.Candidate.Errors)
	}
	wantNote(t, r, "errors_missing", Warning, "not watched")
	wantNote(t, r, "jit_stats_missing", Info, "jitdash probe")
}

func TestForecastOfTheWaitHolds(t *testing.T) {
	s := SideBySide(600, Plan{}, Plan{Speed: Steady(0.9), Noise: 0.25})
	var settled time.Duration
	for at, state := range Replay(s, DefaultExperiment()) {
		settled = at.Sub(At(0))
		if state.Passes() {
			break
		}
	}
	s.To = Epoch + 15
	reason := judged(s).Verdict.Reasons[0]
	_, forecast, _ := strings.Cut(strings.TrimSuffix(reason, " more"), "needs about ")
	wait, err := time.ParseDuration(forecast)
	if total := wait + 15*time.Minute; err != nil || total < settled/3 || total > settled*3 {
		t.Errorf("%q at 15m, and it settled at %s", reason, settled)
	}
}

func TestReplayAgreesWithCompare(t *testing.T) {
	turbulent := Plan{Speed: Switching(0.83, 330, 1.4), Noise: 0.03, Failing: Switching(0.001, 300, 0.003)}
	paired := SideBySide(360, Plan{Noise: 0.03}, turbulent)
	StartGroup(paired, paired.Candidate, 0)
	CrashAt(paired.Candidate.Hosts["yjit-1"], 200)
	for _, s := range []*Snapshot{paired, BeforeAndAfter(360, 280, turbulent)} {
		states := map[Standing]bool{}
		e := DefaultExperiment()
		verdicts := maps.Collect(Replay(s, e))
		for to, j := range judge.ReplaySome(e.Study(s), e, func(to int64) bool { return to%7 == 0 }) {
			then := *s
			then.To = to
			r := judged(&then)
			_, _, high := j.Latency.Relative()
			sameStanding := func(a, b Finding) bool { return a.Standing == b.Standing }
			if r.Verdict.State != verdicts[s.Time(to)] || !slices.EqualFunc(r.Checks, j.Checks, sameStanding) ||
				cmp.Compare(float64(r.Deciding().High), high) != 0 {
				t.Errorf("Replay gives %s up to %v, and Compare %v up to %v", j.Verdict, high, r.Verdict, r.Deciding().High)
			}
			states[j.Verdict] = true
		}
		if len(states) < 2 {
			t.Errorf("the verdict never changed: %v", states)
		}
	}
}

func TestShortSteps(t *testing.T) {
	s := SideBySide(20, Plan{Hosts: 3, Load: Steady(50)}, Plan{Hosts: 3, Load: Steady(50), Speed: Steady(0.65)})
	s.Step = 3 * time.Second
	r := judged(s)
	wantVerdict(t, r, Better, "Ruby time 35% lower")
	if c := r.Find("throughput", "mean", ""); c.Baseline < 16.6 || c.Baseline > 16.7 {
		t.Errorf("%v requests a second, want 50 in 3s", c.Baseline)
	}
}

func partialReply(s *Snapshot) {
	s.Findings = []result.Finding{result.Newf("query_failed", result.CannotTell, "partial reply")}
}

func TestEqualExperimentsGiveEqualVerdicts(t *testing.T) {
	// On one host each, this gain is proven only if hosts are known to differ little.
	s := SideBySide(60, Plan{Hosts: 1}, Plan{Hosts: 1, Speed: Steady(0.85)})
	usual := DefaultExperiment()
	literal := Experiment{MaxMemoryIncrease: usual.MaxMemoryIncrease, HostSpread: usual.HostSpread}
	wantVerdict(t, Compare(s, usual), Undecided, "Ruby time 15% lower, not proven yet")
	wantVerdict(t, Compare(s, literal), Undecided, "Ruby time 15% lower, not proven yet")
	usual.HostSpread = new(0.025)
	wantVerdict(t, Compare(s, usual), Better, "Ruby time 15% lower")
}
