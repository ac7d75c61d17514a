package result

import (
	"slices"
	"testing"
	"time"

	"jitdash/internal/compare/figure"
)

var start = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func minute(n time.Duration) time.Time { return start.Add(n * time.Minute) }

func TestCrashesBeginWithTheCandidatesFirst(t *testing.T) {
	crashes := figure.Key{Measure: figure.Crashes, Stat: figure.Events}
	r := Result{
		Verdict: Verdict{State: Worse},
		Checks: []Finding{
			{Code: "memory", Standing: Waiting}, {Code: "just_now", Standing: Suspect, Repeats: true},
			{Code: "crashes", Standing: Breached, Figure: crashes}, {Code: "fuse", Standing: Breached, Figure: crashes},
		},
		Comparisons: []Comparison{
			{Measure: crashes.Measure, Stat: crashes.Stat, Trend: Trend{Levels: [2][]float64{{1, 0, 0}, {0, 2, 1}}}},
		},
		Events: []Event{
			{Time: minute(0), Kind: "crash", Side: "baseline"}, {Time: minute(1), Kind: "restart", Side: "candidate"},
			{Time: minute(2), Kind: "crash", Side: "candidate"}, {Time: minute(3), Kind: "crash", Side: "candidate"},
		},
	}
	causes := r.Causes()
	if len(causes) != 2 || causes[1].Evidence != nil || !r.Onset().Equal(minute(2)) ||
		!slices.Equal(causes[0].Evidence.Trend.Levels[1], []float64{0, 2, 3}) {
		t.Errorf("got %+v", causes)
	}
	if r.Comparisons[0].Trend.Levels[1][2] != 1 {
		t.Error("the result was changed")
	}
}

func TestACauseIsShownByTheRouteHostOrJobsThatItNames(t *testing.T) {
	flat, rising := []float64{1, 1, 1, 1, 1, 1, 1, 1}, []float64{1, 1, 1, 1, 1, 2, 2, 2}
	timing := func(route *string, candidate []float64) Comparison {
		return Comparison{
			Measure: figure.RubyTime, Stat: figure.Mean, Route: route, Trend: Trend{Levels: [2][]float64{flat, candidate}},
		}
	}
	r := Result{
		Verdict: Verdict{Measure: "ruby_time"}, Timeline: Timeline{start, time.Minute, len(flat)},
		Comparisons: []Comparison{timing(nil, flat), timing(new("search"), rising)},
		Hosts:       []Host{{Name: "web-1", Side: "candidate", LatencyTrend: rising}},
	}
	r.Jobs = &Result{Timeline: r.Timeline, Comparisons: []Comparison{timing(nil, rising)}}
	for want, f := range map[string]Finding{
		"search": {Subjects: []string{"search"}}, "web-1": {Subjects: []string{"web-1"}}, "": {Code: JobsCheck},
	} {
		f.Standing, f.Figure = Suspect, figure.RubyTime.Mean()
		r.Checks = []Finding{f}
		if c := r.Causes()[0]; c.Evidence.Of != want || !c.Began.Equal(minute(5)) {
			t.Errorf("%q: shown by %q, since %v", want, c.Evidence.Of, c.Began)
		}
	}
}
