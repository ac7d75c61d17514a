package demo

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"jitdash/model"
	"jitdash/query"
)

var seeds = flag.Uint64("seeds", 1, "how many seeds to try each scenario with")

// eachSeed runs a scenario through discovery and polling, as the command line does.
func eachSeed(t *testing.T, name string, check func(*testing.T, []*model.Snapshot)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			now := noon.Add(time.Duration(seed) * 1277 * time.Second) // at odds with every step
			scenario, err := Find(name)
			if err != nil {
				t.Fatal(err)
			}
			store := scenario.Start(t.Context(), seed, now)
			server := query.Server{Address: "demo.invalid", Transport: store.Transport(), Timeout: time.Minute}
			client, err := query.Connect(server)
			if err != nil {
				t.Fatal(err)
			}
			options := query.Options{Until: now, FindDeploy: scenario.Deploy, Arms: scenario.Arms, Warmup: 10 * time.Minute}
			poller, err := query.Discover(t.Context(), client, options)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := poller.Poll(t.Context(), poller.Plan().Since, now, nil); err != nil {
				t.Fatal(err)
			}
			check(t, poller.Snapshots())
		})
	}
}

func wantChange(t *testing.T, r model.Result, measure, stat, route string, planted float64) {
	t.Helper()
	c := r.Find(measure, stat, route)
	if c == nil {
		t.Fatalf("%v has no %s %s %s", r.Split, measure, stat, route)
	}
	t.Logf("%v %s %s: %+.2f points from the planted change", r.Split, c.Label, route, 100*(float64(c.Change)-planted))
	if !(math.Abs(float64(c.Change)-planted) <= 0.015) {
		t.Errorf("%v %s %s changed by %.3f, want %.3f", r.Split, c.Label, route, c.Change, planted)
	}
}

func wantVerdict(t *testing.T, r model.Result, want model.Standing) {
	t.Helper()
	if r.Verdict.State != want {
		t.Errorf("%v is %s, want %s: %q", r.Split, r.Verdict.State, want, r.Verdict.Reasons)
	}
}

func TestDiscourseIsFasterInBothClusters(t *testing.T) {
	planted := map[string]struct{ show, latest, memory float64 }{
		"free":     {-0.158, -0.196, 0.18},
		"business": {-0.129, -0.193, 0.167},
	}
	eachSeed(t, "discourse", func(t *testing.T, snapshots []*model.Snapshot) {
		if len(snapshots) != len(planted) {
			t.Fatalf("got %d comparisons, want one for each cluster", len(snapshots))
		}
		for _, s := range snapshots {
			r := model.Compare(s, model.DefaultExperiment())
			want := planted[r.Split["cluster"]]
			wantVerdict(t, r, model.Better)
			wantChange(t, r, "ruby_time", "p50", "topics#show", want.show)
			wantChange(t, r, "ruby_time", "p50", "list#latest", want.latest)
			wantChange(t, r, "memory", "mean", "", want.memory)
		}
	})
}

func TestISUCONShowsItsSmallChanges(t *testing.T) {
	eachSeed(t, "isucon", func(t *testing.T, snapshots []*model.Snapshot) {
		r := model.Compare(snapshots[0], model.DefaultExperiment())
		wantChange(t, r, "cpu", "mean", "", -0.1)
		wantChange(t, r, "memory", "mean", "", -0.05)
		wantChange(t, r, "throughput", "mean", "", 0.048)
	})
}

func TestAkatsukiIsFasterButForOneSegfault(t *testing.T) {
	eachSeed(t, "akatsuki", func(t *testing.T, snapshots []*model.Snapshot) {
		experiment := model.DefaultExperiment()
		r := model.Compare(snapshots[0], experiment)
		wantVerdict(t, r, model.Undecided)
		wantChange(t, r, "total_time", "mean", "", -0.28)
		wantChange(t, r, "total_time", "p90", "", -0.32)
		wantChange(t, r, "memory", "mean", "", -0.3)
		events := map[string]int{}
		for _, e := range r.Events {
			events[e.Kind]++
		}
		if events["crash"] != 1 || events["refork"] == 0 || events["restart"] != 0 {
			t.Errorf("got the events %v, want one crash, some reforks and no restart", events)
		}

		experiment.MaxCrashes = 1
		wantVerdict(t, model.Compare(snapshots[0], experiment), model.Better)
	})
}

func TestBadRolloutIsFasterAndStillRolledBack(t *testing.T) {
	eachSeed(t, "bad-rollout", func(t *testing.T, snapshots []*model.Snapshot) {
		r := model.Compare(snapshots[0], model.DefaultExperiment())
		wantVerdict(t, r, model.Worse)
		if c := r.Find("ruby_time", "mean", ""); c.Outcome != model.Better || r.Guardrails.Crashes != model.Breached {
			t.Errorf("Ruby time is %s and the crash guardrail %s", c.Outcome, r.Guardrails.Crashes)
		}
		if !slices.ContainsFunc(r.JIT.Findings, func(f model.Finding) bool { return f.Code == "jit_budget_exhausted" }) {
			t.Errorf("the JIT's findings are %v", r.JIT.Findings)
		}
		var leaking []string
		for _, h := range r.Hosts {
			if h.UntilLimit.Known() {
				leaking = append(leaking, h.Name)
			}
		}
		if !slices.Equal(leaking, []string{"shop-yjit-03"}) {
			t.Errorf("the hosts heading for their limit are %v", leaking)
		}
	})
}

func TestArmsHaveOneThatIsBest(t *testing.T) {
	planted := map[string]struct{ time, memory float64 }{"yjit": {-0.25, 0.10}, "zjit": {-0.12, 0.06}}
	eachSeed(t, "arms", func(t *testing.T, snapshots []*model.Snapshot) {
		if len(snapshots) != len(planted) {
			t.Fatalf("got %d comparisons, want one for each arm", len(snapshots))
		}
		for _, s := range snapshots {
			r := model.Compare(s, model.DefaultExperiment())
			wantVerdict(t, r, model.Better)
			wantChange(t, r, "ruby_time", "mean", "", planted[r.Arm].time)
			wantChange(t, r, "memory", "mean", "", planted[r.Arm].memory)
			if r.IsBest() != (r.Arm == "yjit") {
				t.Errorf("%s: best is %t", r.Arm, r.IsBest())
			}
		}
	})
}

func TestALuckyHostIsNoGain(t *testing.T) {
	eachSeed(t, "lucky-host", func(t *testing.T, snapshots []*model.Snapshot) {
		r := model.Compare(snapshots[0], model.DefaultExperiment())
		wantChange(t, r, "ruby_time", "mean", "", 0)
		raw := float64(r.Find("ruby_time", "mean", "").RawChange)
		if r.Design != "history" || math.Abs(raw+0.2) > 0.015 || r.Verdict.State == model.Better {
			t.Errorf("by %s the raw gap is %.3f and the verdict %s", r.Design, raw, r.Verdict.State)
		}
	})
}
