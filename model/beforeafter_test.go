package model

import (
	"math"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

const day = 1440

// drifting returns a speed that swings through the day, and changes at a deploy.
func drifting(swing float64, deploy int64, after float64) Course {
	return func(m int64) float64 {
		return Switching(1, deploy, after)(m) * (1 + swing*math.Sin(2*math.Pi*float64(m-day-5)/360+math.Pi/2))
	}
}

func TestBeforeAndAfter(t *testing.T) {
	s := BeforeAndAfter(
		day+76,
		day,
		Plan{Speed: drifting(0.02, day, 0.72), Edges: DefaultEdges, Memory: Switching(2000*MiB, day, 1400*MiB)},
	)
	EachHost(s.Candidate, func(i int64, host *fleet.Host) { RestartAt(host, day+i) })
	r := judged(s)
	wantVerdict(t, r, Better, "Ruby time 28% lower, memory may be 30% lower, no crashes")
	if remark := r.Find("memory", "mean", "").Remark; remark != "ages differ" {
		t.Errorf("memory after a restart is compared with the remark %q", remark)
	}
	wantChange(t, r.Find("ruby_time", "p90", "slow"), -0.28, 0.005, Better)
	wantChange(t, r.Find("cpu", "mean", ""), -0.28, 0.005, Better)
	if r.Baseline.Name != "before" || r.Baseline.Window != (Window{Start: At(day - 60), End: At(day)}) ||
		r.Candidate.Name != "after" || r.Window != (Window{Start: At(day - 60), End: At(day + 76)}) ||
		!r.Deploy.Equal(At(day)) {
		t.Errorf("%+v and %+v in %v", r.Baseline, r.Candidate, r.Window)
	}
	if len(r.Events) != 2 || r.Events[0].Kind != "deploy" || r.Find("restarts", "count", "").Candidate != 0 {
		t.Errorf("events %v", r.Events)
	}
	wantNote(t, r, "timings_frozen", Info, "are still watched")
	if trend := r.Find(
		"ruby_time",
		"mean",
		"",
	).Trend; !math.IsNaN(trend.Levels[1][0]) ||
		!math.IsNaN(trend.Levels[0][r.Timeline.Points-1]) {
		t.Error("each side is drawn in the other's time")
	}

	s.To = Epoch + day + 8
	wantVerdict(t, judged(s), Undecided, "Warming up: 7m left")
}

func TestAChangeWithinTheUsualDrift(t *testing.T) {
	r := judged(BeforeAndAfter(day+70, day, Plan{Speed: drifting(0.1, day, 0.9)}))
	wantVerdict(t, r, Undecided, "Ruby time 10% lower, within normal variation of")
	if r.Events[0].Kind != "deploy" || !r.Events[0].Time.Equal(At(day)) {
		t.Errorf("the deploy is not marked: %v", r.Events)
	}
}

func TestTooLittleHistoryShowsTheChangeAndNoVerdict(t *testing.T) {
	r := judged(BeforeAndAfter(160, 90, Plan{Speed: Switching(1, 90, 0.7)}))
	wantVerdict(t, r, Undecided, "Ruby time 30% lower, but too little history for a verdict")
	if c := r.Find(
		"ruby_time",
		"mean",
		"",
	); c.Low.Known() ||
		!strings.Contains(r.Verdict.Reasons[1], "4h55m of data before it, and there is 1h30m") {
		t.Errorf("low %v, reasons %q", c.Low, r.Verdict.Reasons)
	}
	wantVerdict(t, judged(BeforeAndAfter(365, 295, Plan{Speed: Switching(1, 295, 0.7)})), Better, "Ruby time 30% lower")
	wantVerdict(t, judged(BeforeAndAfter(60, 0, Plan{})), Unknown, "No data from the hosts before the deploy")
}

func TestGuardrailsOutlastTheFrozenTimings(t *testing.T) {
	const deploy, end = 360, 900
	quick := Switching(1, deploy, 0.7)
	for headline, p := range map[string]Plan{
		"Ruby time 40% higher in the last 15m": {Speed: func(m int64) float64 {
			return Switching(1, end-20, 2)(m) * quick(m)
		}},
		"Error rate 2.00% (was 0.10%)": {Speed: quick, Failing: Switching(0.001, end-20, 0.02)},
		"Memory 100% higher":           {Speed: quick, Memory: Switching(2000*MiB, end-20, 4000*MiB)},
	} {
		wantVerdict(t, judged(BeforeAndAfter(end, deploy, p)), Worse, headline)
	}
	wantVerdict(
		t,
		judged(BeforeAndAfter(end, deploy, Plan{Speed: quick, LastStep: end - 20})),
		Unknown,
		"No data from the hosts for 20m",
	)

	s := BeforeAndAfter(end, deploy, Plan{Speed: quick})
	CrashAt(s.Candidate.Hosts["web-1"], 100, end-5)
	wantVerdict(t, judged(s), Undecided, "1 crash (was 0)")
}

func TestReplacedHostsWidenTheInterval(t *testing.T) {
	s := BeforeAndAfter(day+70, day, Plan{Hosts: 1, Speed: Switching(1, day, 0.9)})
	wantChange(t, judged(s).Find("ruby_time", "mean", ""), -0.1, 1e-6, Better)
	replaceHost(s.Candidate, s.Candidate.Hosts["web-1"], day)
	wantChange(t, judged(s).Find("ruby_time", "mean", ""), -0.1, 1e-6, Undecided)
}

func TestAFreshProcessMayBeLucky(t *testing.T) {
	s := BeforeAndAfter(day+70, day, Plan{Hosts: 1, Speed: Switching(1, day, 0.95)})
	wantChange(t, judged(s).Find("ruby_time", "mean", ""), -0.05, 1e-6, Undecided)
}
