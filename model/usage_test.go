package model

import (
	"math"
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestUsageComparesUnequalGroupsPerHost(t *testing.T) {
	r := judged(SideBySide(60, Plan{Hosts: 9}, Plan{Hosts: 3, Speed: Steady(0.8), Memory: Steady(2400 * MiB)}))
	wantChange(t, r.Find("cpu_per_request", "mean", ""), -0.2, 1e-5, Better)
	wantChange(t, r.Find("cpu", "mean", ""), -0.2, 1e-5, Better)
	wantChange(t, r.Find("memory", "mean", ""), 0.2, 1e-5, Worse)
	wantChange(t, r.Find("throughput", "mean", ""), 0, 1e-5, NoChange)
	wantChange(t, r.Find("error_rate", "mean", ""), 0, 1e-5, Undecided)
	// 120 requests a second, each 28.7ms cheaper; 12 hosts, each 400MiB larger.
	if want := "On 12 hosts, the candidate saves 3.45 CPU cores and costs 4.69GiB of memory"; r.Trade.Text != want ||
		math.Abs(float64(r.Trade.CPUCores)+3.448) > 0.001 || r.Trade.MemoryBytes != 4800*MiB {
		t.Errorf("trade %+v, want %q", r.Trade, want)
	}
	if queries := r.Find("memory", "mean", "").Queries; !slices.Equal(queries, []string{"query of pss"}) {
		t.Errorf("queries %q", queries)
	}
}

func TestTheTradeClaimsOnlyWhatIsShown(t *testing.T) {
	r := judged(SideBySide(60, Plan{Hosts: 2}, Plan{Hosts: 2, Memory: Steady(2100 * MiB)}))
	if want := "On 4 hosts, the candidate uses about the same CPU and may cost 400MiB of memory"; r.Trade.Text != want {
		t.Errorf("%q, want %q", r.Trade.Text, want)
	}
}

func TestWarmUpIsLeftOutOfCPU(t *testing.T) {
	s := SideBySide(60, Plan{}, Plan{Speed: Switching(3, 10, 0.8)})
	StartGroup(s, s.Candidate, 0)
	wantChange(t, judged(s).Find("cpu_per_request", "mean", ""), -0.2, 1e-5, Better)
}

func TestSharedPagesCountOnce(t *testing.T) {
	// Ten workers share 1000MiB, and each has 100MiB of its own.
	s := SideBySide(60, Plan{Workers: 10}, Plan{Workers: 10})
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		for _, host := range g.Hosts {
			host.Signals[fleet.HostMemory] = SeriesOf(0, 60, Steady(2100*MiB))
			for _, p := range host.Processes {
				p.Signals[fleet.RSS] = SeriesOf(0, 60, Steady(1100*MiB))
			}
			host.Processes["master"] = &fleet.Process{
				ID:      "master",
				Master:  true,
				Signals: map[fleet.Signal]*fleet.Series{fleet.RSS: SeriesOf(0, 60, Steady(50*MiB))},
			}
		}
	}
	s.Origins["host_memory"], s.Origins["rss"] = fleet.Origin{}, fleet.Origin{}
	for _, want := range []struct {
		source, label string
		bytes         Number
	}{{"pss", "Memory/host", 2000 * MiB}, {"host_memory", "Memory/host", 2100 * MiB}, {"rss", "RSS/worker", 1100 * MiB}} {
		r := judged(s)
		if c := r.Find("memory", "mean", ""); c.Label != want.label || c.Candidate != want.bytes {
			t.Errorf("from %s: %s is %v MiB", want.source, c.Label, c.Candidate/MiB)
		}
		if host := r.Hosts[0]; want.source == "rss" &&
			(host.Workers != 10 || host.WorkerMemory != 1100*MiB || host.MasterMemory != 50*MiB) {
			t.Errorf("master and workers are not apart: %+v", host)
		}
		delete(s.Origins, want.source)
	}
}

func TestALingeringProcessDoesNotDoubleMemory(t *testing.T) {
	r := judged(SideBySide(60, Plan{}, Plan{Memory: Switching(2000*MiB, 58, 4000*MiB)}))
	wantChange(t, r.Find("memory", "mean", ""), 0, 1e-6, NoChange)
}

func TestYoungProcessesAreNotCalledSmaller(t *testing.T) {
	s := SideBySide(60, Plan{}, Plan{Memory: Steady(1500 * MiB)})
	wantChange(t, judged(s).Find("memory", "mean", ""), -0.25, 1e-6, Better)

	StartGroup(s, s.Baseline, -3*1440)
	StartGroup(s, s.Candidate, 58)
	r := judged(s)
	wantChange(t, r.Find("memory", "mean", ""), -0.25, 1e-6, Undecided)
	wantNote(t, r, "age_gap", Warning, "2m old in the candidate and 3d1h in the baseline")
}

func TestOneRestartedHostDoesNotMakeItsGroupYoung(t *testing.T) {
	s := Faster()
	RestartAt(s.Candidate.Hosts["yjit-1"], 45)
	if note := noteOf(judged(s), "age_gap"); note.Text != "" {
		t.Error(note.Text)
	}
}

func TestExtras(t *testing.T) {
	s := Faster()
	s.Extras = []fleet.Extra{
		{Name: "score", Unit: "count", HigherIsBetter: true},
		{Name: "cost", Unit: "count"},
		{Name: "absent"},
	}
	for g, value := range map[*fleet.Group]float64{s.Baseline: 38720, s.Candidate: 40574} {
		g.Extras = map[string]*fleet.Series{"score": SeriesOf(0, 60, Steady(value)), "cost": SeriesOf(0, 60, Steady(value))}
	}
	r := judged(s)
	wantChange(t, r.Find("score", "mean", ""), 0.0479, 1e-4, Better)
	wantChange(t, r.Find("cost", "mean", ""), 0.0479, 1e-4, Worse)
	if c := r.Find("absent", "mean", ""); c.Outcome != Unknown || c.Baseline.Known() {
		t.Errorf("an extra with no data is %s, %v", c.Outcome, c.Baseline)
	}
}

func TestJITOnTheWrongSideIsNoted(t *testing.T) {
	s := Faster()
	SetJIT(s.Baseline, 1)
	SetJIT(s.Candidate, 1)
	wantNote(t, judged(s), "jit_on_in_baseline", Warning, "JIT with JIT")
	SetJIT(s.Candidate, 0)
	wantNote(t, judged(s), "jit_off_in_candidate", Warning, "off in the candidate")
}

func TestAFairExperimentHasNoWarnings(t *testing.T) {
	s := Faster()
	SetJIT(s.Baseline, 0)
	SetJIT(s.Candidate, 1)
	s.Findings = []result.Finding{result.Newf("other_baseline", result.Info, "web-b would do too")}
	r := judged(s)
	if r.Notes[0].Standing != Info || r.Hosts[0].Severity != Info {
		t.Errorf("notes %v, worst host %+v", r.Notes, r.Hosts[0])
	}
	wantNote(t, r, "other_baseline", Info, "web-b")
}
