package model

import (
	"math"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestEveryTimingRecoversTheChange(t *testing.T) {
	for name, p := range map[string]Plan{"interpolated from buckets": {Edges: DefaultEdges}, "summary": {Summary: true}} {
		quick := p
		quick.Speed = Steady(0.804)
		r := judged(SideBySide(60, p, quick))
		for _, route := range []string{"", "fast", "slow"} {
			for _, stat := range []string{"mean", "p50", "p90", "p99"} {
				c, tolerance := r.Find("ruby_time", stat, route), 1e-4
				if route == "" && p.Edges != nil && stat != "mean" {
					tolerance = 0.02 // two routes together are not log-normal
				}
				wantChange(t, c, -0.196, tolerance, Better)
				if !(c.Low < -0.196 && -0.196 < c.High) || stat != "mean" && !strings.HasPrefix(c.Method, name) {
					t.Errorf("%s of %q: %v to %v by %q", stat, route, c.Low, c.High, c.Method)
				}
			}
		}
		if median := r.Find("ruby_time", "p50", "fast").Baseline; math.Abs(float64(median)-0.060) > 1e-5 {
			t.Errorf("%s: median %v, want 0.060", name, median)
		}
	}
}

func TestSharedLoadAndRouteMixCancel(t *testing.T) {
	busy := func(m int64) float64 { return 1 + 14*float64(m%20)/19 }
	r := judged(SideBySide(
		60,
		Plan{Speed: busy, Mix: map[string]float64{"fast": 0.5, "slow": 0.5}},
		Plan{
			Speed: busy,
			Mix:   map[string]float64{"fast": 0.8, "slow": 0.2},
			Load:  func(m int64) float64 { return 100 + 5*float64(m) },
		},
	))
	wantChange(t, r.Find("ruby_time", "mean", ""), 0, 1e-6, NoChange)
	wantNote(t, r, "route_mix", Warning, "30% of requests")
	wantNote(t, r, "uneven_load", Warning, "10.0/s in the baseline")
}

func TestBucketsAreUsedOnlyWhenFine(t *testing.T) {
	p := Plan{Edges: []float64{0, 0.01, 0.05, 0.1, 0.25, 0.5, 1}, Summary: true}
	r := judged(SideBySide(60, p, p))
	for stat, method := range map[string]string{"p50": "interpolated", "p90": "summary"} {
		if got := r.Find("ruby_time", stat, "fast").Method; !strings.HasPrefix(got, method) {
			t.Errorf("%s by %q, want %s", stat, got, method)
		}
	}
}

func TestAPercentileThatBucketsCannotPlace(t *testing.T) {
	for remark, edges := range map[string][]float64{
		"under 500ms": {0.5, 1}, "over 10.0ms": {0.005, 0.01}, "between 10.0ms and 1.00s": {0.01, 1},
	} {
		c := judged(
			SideBySide(60, Plan{Edges: edges}, Plan{Edges: edges, Speed: Steady(0.8)}),
		).Find(
			"ruby_time",
			"p50",
			"fast",
		)
		if c.Remark != remark || c.Outcome != Unknown || c.Change.Known() || c.Baseline.Known() {
			t.Errorf("%s %v (%s), want only %q", c.Outcome, c.Change, c.Remark, remark)
		}
	}
}

func TestARarePercentileGetsNoPercentage(t *testing.T) {
	p := Plan{Hosts: 1, Load: Steady(20), Summary: true}
	r := judged(SideBySide(60, p, p))
	if p90, p99 := r.Find(
		"ruby_time",
		"p90",
		"slow",
	), r.Find(
		"ruby_time",
		"p99",
		"slow",
	); !p90.High.Known() || p99.Change.Known() ||
		p99.Remark != "too little data" {
		t.Errorf("300 requests give p90 up to %v, and p99 %v (%s)", p90.High, p99.Change, p99.Remark)
	}
}

func TestUnlikeBucketsDoNotMakeUpAChange(t *testing.T) {
	finer := append([]float64{0.075, 0.15, 0.35}, DefaultEdges...)
	slices.Sort(finer)
	r := judged(SideBySide(60, Plan{Edges: DefaultEdges}, Plan{Edges: finer}))
	wantChange(t, r.Find("ruby_time", "p90", ""), 0, 1e-6, NoChange)
	wantNote(t, r, "bucket_layout", Warning, "bounds that they share")
}

func TestUnlikeBucketsWithinAGroupGiveNoPercentile(t *testing.T) {
	s := SideBySide(60, Plan{Edges: DefaultEdges}, Plan{Edges: DefaultEdges})
	for _, route := range s.Candidate.Routes {
		counts := route[fleet.RubyTime].Buckets[6].Count.Values // half of the hosts lack this edge
		for i := range counts {
			counts[i] /= 2
		}
	}
	r := judged(s)
	if c := r.Find("ruby_time", "p90", "fast"); c.Candidate.Known() || c.Distribution != nil {
		t.Errorf("p90 is %v", c.Candidate)
	}
	wantChange(t, r.Find("ruby_time", "mean", ""), 0, 1e-6, NoChange)
	wantNote(t, r, "bucket_layout", Warning, "Hosts of one group")
}

func TestDistribution(t *testing.T) {
	edges := []float64{0.03, 0.06, 0.12}
	bands := judged(
		SideBySide(60, Plan{Edges: edges}, Plan{Edges: edges, Speed: Steady(0.5)}),
	).Find(
		"ruby_time",
		"mean",
		"fast",
	).Distribution
	if len(bands) != 4 || !math.IsInf(bands[3].Upper, 1) ||
		math.Abs(bands[0].Baseline+bands[1].Baseline-0.5) > 1e-6 || math.Abs(bands[0].Candidate-0.5) > 1e-6 {
		t.Errorf("medians of 60ms and 30ms give %+v", bands)
	}
}

func TestRoutes(t *testing.T) {
	s := SideBySide(60, Plan{}, Plan{Speed: Steady(0.8), Mix: map[string]float64{"fast": 0.7, "slow": 0.25, "new": 0.05}})
	r := judged(s)
	var names []string
	for _, route := range r.Routes {
		names = append(names, route.Name+route.OnlyIn)
	}
	if !slices.Equal(names, []string{"fast", "slow", "newcandidate"}) {
		t.Fatalf("routes %q", names)
	}
	if sum := r.Routes[0].Impact + r.Routes[1].Impact; math.Abs(float64(sum)+0.2) > 1e-6 || r.Routes[2].Impact.Known() {
		t.Errorf("impacts %+v do not add up to -20%%", r.Routes)
	}
	if c := r.Find("ruby_time", "mean", "new"); c.Outcome != Unknown || c.Remark != "candidate only" || c.Change.Known() {
		t.Errorf("a one-sided route gives %s %v (%s)", c.Outcome, c.Change, c.Remark)
	}
	wantNote(t, r, "route_one_side", Info, "Only the candidate served these routes: new")
}

func TestTimingsWithoutARoute(t *testing.T) {
	mix := map[string]float64{"": 1}
	r := judged(SideBySide(60, Plan{Mix: mix}, Plan{Mix: mix, Speed: Steady(0.8)}))
	wantChange(t, r.Find("ruby_time", "mean", ""), -0.2, 1e-6, Better)
	if len(r.Routes) > 0 || slices.ContainsFunc(r.Comparisons, func(c Comparison) bool { return c.Route != nil }) {
		t.Errorf("routes %v", r.Routes)
	}
}

func TestAZeroBaselineGivesNoPercentage(t *testing.T) {
	r := judged(SideBySide(60, Plan{Speed: Steady(0), Failing: Steady(0)}, Plan{}))
	for _, c := range []*Comparison{r.Find("ruby_time", "mean", ""), r.Find("error_rate", "mean", "")} {
		if c.Baseline != 0 || !(c.Candidate > 0) || c.Change.Known() || c.Remark == "" {
			t.Errorf("%s: %v to %v is %v (%s)", c.Label, c.Baseline, c.Candidate, c.Change, c.Remark)
		}
	}
}

func TestASpikeStaysVisibleAndDecidesNothing(t *testing.T) {
	spike := func(m int64) float64 { return 1 + map[int64]float64{700: 99}[m] }
	r := judged(SideBySide(1440, Plan{}, Plan{Speed: spike}))
	c := r.Find("ruby_time", "mean", "")
	wantChange(t, c, 99.0/1440, 1e-4, Undecided)
	if peak := slices.Max(c.Trend.Levels[1]) / c.Trend.Levels[0][0]; math.Abs(peak-100) > 0.01 ||
		r.Timeline.Points != 120 {
		t.Errorf("the spike is drawn %v times as high, on %d points", peak, r.Timeline.Points)
	}
}

func TestTrendsShowGapsAndEndAtTheFigure(t *testing.T) {
	s := SideBySide(60, Plan{Noise: 0.02}, Plan{Speed: Steady(0.83), Noise: 0.02})
	s.Candidate.Routes["fast"][fleet.RubyTime].Count.Clear(Epoch+20, Epoch+22)
	c := judged(s).Find("ruby_time", "mean", "fast")
	for i, v := range c.Trend.Levels[1] {
		if math.IsNaN(v) != (i == 20 || i == 21) || math.IsNaN(c.Trend.Levels[0][i]) {
			t.Errorf("point %d: %v and %v", i, c.Trend.Levels[0][i], v)
		}
	}
	if trend := c.Trend; trend.Change[59] != float64(c.Change) || trend.High[59] != float64(c.High) ||
		!(trend.High[20] > trend.High[59]) {
		t.Errorf("the interval does not narrow to %v: %v", c.High, trend.High)
	}
}

func TestTheWindowStartsWhenBothGroupsHave(t *testing.T) {
	s := Faster()
	s.From -= 500
	for _, host := range s.Candidate.Hosts {
		host.Signals[fleet.Requests].Clear(Epoch, Epoch+12)
	}
	if r := judged(s); r.Window != (Window{Start: At(12), End: At(60)}) || r.Timeline.Points != 48 {
		t.Errorf("window %v, timeline %+v", r.Window, r.Timeline)
	}
}

func TestAHostThatMissedABusySpellDoesNotWidenTheInterval(t *testing.T) {
	width := func(restart bool) Number {
		busy := Switching(15, 10, 1)
		s := SideBySide(60, Plan{Speed: busy}, Plan{Speed: busy})
		if restart {
			RestartAt(s.Candidate.Hosts["yjit-1"], 0)
		}
		return judged(s).Find("ruby_time", "mean", "").High
	}
	if with, without := width(true), width(false); with > without*1.1 {
		t.Errorf("the interval grew from %v to %v", without, with)
	}
}
