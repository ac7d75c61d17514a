package model

import (
	"math"
	"strings"
	"testing"

	"jitdash/internal/fleet"
)

const day = 1440

// drifting returns a speed that swings through the day, and changes at a deploy.
func drifting(swing float64, deploy int64, after float64) course {
	return func(m int64) float64 {
		return switching(1, deploy, after)(m) * (1 + swing*math.Sin(2*math.Pi*float64(m-day-5)/360+math.Pi/2))
	}
}

func TestBeforeAndAfter(t *testing.T) {
	s := beforeAndAfter(day+76, day, plan{speed: drifting(0.02, day, 0.72), edges: defaultEdges, memory: switching(2000*mib, day, 1400*mib)})
	eachHost(s.Candidate, func(i int64, host *fleet.Host) { restartAt(host, day+i) })
	r := judged(s)
	wantVerdict(t, r, Better, "Ruby time 28% lower, memory 30% lower, no crashes")
	wantChange(t, r.Find("ruby_time", "p90", "slow"), -0.28, 0.005, Better)
	wantChange(t, r.Find("cpu", "mean", ""), -0.28, 0.005, Better)
	if r.Baseline.Name != "before" || r.Baseline.Window != (Window{at(day - 60), at(day)}) ||
		r.Candidate.Name != "after" || r.Window != (Window{at(day - 60), at(day + 76)}) || !r.Deploy.Equal(at(day)) {
		t.Errorf("%+v and %+v in %v", r.Baseline, r.Candidate, r.Window)
	}
	if len(r.Events) != 2 || r.Events[0].Kind != "deploy" || r.Find("restarts", "count", "").Candidate != 0 {
		t.Errorf("events %v", r.Events)
	}
	wantNote(t, r, "timings_frozen", Info, "the guardrails keep watching")
	if trend := r.Find("ruby_time", "mean", "").Trend; !math.IsNaN(trend.Candidate[0]) || !math.IsNaN(trend.Baseline[r.Timeline.Points-1]) {
		t.Error("each side is drawn in the other's time")
	}

	s.To = epoch + day + 8
	wantVerdict(t, judged(s), Undecided, "Warming up: 7m left")
}

func TestAChangeWithinTheUsualDrift(t *testing.T) {
	r := judged(beforeAndAfter(day+70, day, plan{speed: drifting(0.1, day, 0.9)}))
	wantVerdict(t, r, Undecided, "Ruby time 10% lower, within the usual drift of")
	if r.Events[0].Kind != "deploy" || !r.Events[0].Time.Equal(at(day)) {
		t.Errorf("the deploy is not marked: %v", r.Events)
	}
}

func TestTooLittleHistoryShowsTheChangeAndNoVerdict(t *testing.T) {
	r := judged(beforeAndAfter(160, 90, plan{speed: switching(1, 90, 0.7)}))
	wantVerdict(t, r, Undecided, "Ruby time 30% lower, but too little history for a verdict")
	if c := r.Find("ruby_time", "mean", ""); c.Low.Known() || !strings.Contains(r.Verdict.Reasons[1], "4h55m of data before it, and there is 1h30m") {
		t.Errorf("low %v, reasons %q", c.Low, r.Verdict.Reasons)
	}
	wantVerdict(t, judged(beforeAndAfter(365, 295, plan{speed: switching(1, 295, 0.7)})), Better, "Ruby time 30% lower")
	wantVerdict(t, judged(beforeAndAfter(60, 0, plan{})), Unknown, "No data before the deploy")
}

func TestGuardrailsOutlastTheFrozenTimings(t *testing.T) {
	const deploy, end = 360, 900
	quick := switching(1, deploy, 0.7)
	for headline, p := range map[string]plan{
		"Ruby time 40% higher in the last 15m": {speed: func(m int64) float64 { return switching(1, end-20, 2)(m) * quick(m) }},
		"Error rate 2.00% (was 0.10%)":         {speed: quick, failing: switching(0.001, end-20, 0.02)},
		"Memory 100% higher":                   {speed: quick, memory: switching(2000*mib, end-20, 4000*mib)},
	} {
		wantVerdict(t, judged(beforeAndAfter(end, deploy, p)), Worse, headline)
	}
	wantVerdict(t, judged(beforeAndAfter(end, deploy, plan{speed: quick, lastStep: end - 20})), Unknown, "No data from the hosts for 20m")

	s := beforeAndAfter(end, deploy, plan{speed: quick})
	crashAt(s.Candidate.Hosts["web-1"], 100, end-5)
	wantVerdict(t, judged(s), Undecided, "1 crash (was 0)")
}

func TestReplacedHostsWidenTheInterval(t *testing.T) {
	s := beforeAndAfter(day+70, day, plan{hosts: 1, speed: switching(1, day, 0.95)})
	wantChange(t, judged(s).Find("ruby_time", "mean", ""), -0.05, 1e-6, Better)
	replaceHost(s.Candidate, s.Candidate.Hosts["web-1"], day)
	wantChange(t, judged(s).Find("ruby_time", "mean", ""), -0.05, 1e-6, Undecided)
}
