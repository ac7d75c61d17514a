package estimate_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

func TestRoutesHaveOneWeightForBothGroups(t *testing.T) {
	s := newSnapshot(5)
	enter(s.Baseline,
		row{host: "a", route: "list", requests: 300, ms: minutes(5, 100)},
		row{host: "a", route: "search", requests: 100, ms: minutes(5, 400)},
		row{host: "a", route: "admin", requests: 50, ms: minutes(5, 900)})
	enter(s.Candidate,
		row{host: "b", route: "list", requests: 100, ms: minutes(5, 80)},
		row{host: "b", route: "search", requests: 100, ms: minutes(5, 400)})
	// The weights are 300·100/400 = 75 and 100·100/200 = 50. The route that only one group served has none.
	// Baseline: (75·100 + 50·400)/125 = 220 ms. Candidate: (75·80 + 50·400)/125 = 208 ms.
	e := wholeMean(t, study(s), fleet.Groups)
	near(t, "the baseline's mean", e.Value[fleet.Baseline], 0.220)
	near(t, "the candidate's mean", e.Value[fleet.Candidate], 0.208)
	near(t, "the change", e.LogRatio, math.Log(208.0/220))
	near(t, "the baseline's requests", e.Count[fleet.Baseline], 5*400)
}

func TestStepsHaveOneWeightForBothGroups(t *testing.T) {
	s := newSnapshot(11)
	enter(s.Baseline,
		row{host: "a", requests: 900, ms: minutes(5, 100)},
		row{host: "a", from: 5, requests: 500, ms: minutes(6, 200)})
	enter(s.Candidate,
		row{host: "b", requests: 100, ms: minutes(5, 100)},
		row{host: "b", from: 5, requests: 500, ms: minutes(5, 150)})
	// The weights are 900·100/1000 = 90, then 500·500/1000 = 250, and none in the minute that the candidate missed.
	// Baseline: 90·100 + 250·200 = 59,000. Candidate: 90·100 + 250·150 = 46,500.
	near(t, "the change", wholeMean(t, study(s), fleet.Groups).LogRatio, math.Log(46500.0/59000))
}

func TestStatusesAreComparedApart(t *testing.T) {
	s := newSnapshot(5)
	enter(s.Baseline,
		row{host: "a", status: "200", requests: 900, ms: minutes(5, 100)},
		row{host: "a", status: "302", requests: 100, ms: minutes(5, 10)})
	enter(s.Candidate,
		row{host: "b", status: "200", requests: 100, ms: minutes(5, 120)},
		row{host: "b", status: "302", requests: 900, ms: minutes(5, 10)})
	// Both weights are 90, so the means are 55 and 65 ms. The plain means, 91 and 21 ms, would show a large gain.
	near(t, "the change", wholeMean(t, study(s), fleet.Groups).LogRatio, math.Log(65.0/55))
}

// oneAgainstOne has a baseline of 100 ms.
func oneAgainstOne(requests float64, candidate []float64) *fleet.Snapshot {
	s := newSnapshot(int64(len(candidate)))
	enter(s.Baseline, row{host: "a", requests: requests, ms: minutes(len(candidate), 100)})
	enter(s.Candidate, row{host: "b", requests: requests, ms: candidate})
	return s
}

func TestTheNoiseMarginIsABlockJackknife(t *testing.T) {
	for name, c := range map[string]struct {
		requests  float64
		candidate []float64
		want      float64
	}{
		// Without the slow minute the candidate takes 100 ms, and without any other 110 ms.
		"five steps": {200, []float64{100, 100, 140, 100, 100}, k5 * oneOddBlock(5, math.Log(1.1))},
		// Without any other, (8·100 + 190)/9 = 110 ms.
		"ten steps":    {200, append(minutes(9, 100), 190), k10 * oneOddBlock(10, math.Log(1.1))},
		"four steps":   {1000, minutes(4, 100), math.Inf(1)},
		"195 requests": {39, minutes(5, 100), math.Inf(1)},
	} {
		near(t, name, wholeMean(t, study(oneAgainstOne(c.requests, c.candidate)), fleet.Groups).NoiseMargin, c.want)
	}
}

func TestTheNoiseOfSingleStepsNeedsNoWideMultiplier(t *testing.T) {
	// The two slow minutes are the last of 15 blocks. Without any other, (26·100 + 2·240)/28 = 110 ms.
	e := wholeMean(t, study(oneAgainstOne(200, append(minutes(28, 100), 240, 240))), fleet.Groups)
	square := func(x float64) float64 { return x * x }
	blocks := square(oneOddBlock(15, math.Log(1.1)))
	// The first minute has 1/30 of the baseline's time and 100/3280 of the candidate's. Only one later minute differs
	// from the one before, by 140/3280, and that counts half. Both sides together have 200 ms in a usual minute
	// and 340 in a slow one, which is worth 2/3·6280²/(28·200² + 2·340²) = 19 samples.
	steps := square(100.0/3280-1.0/30) + square(140.0/3280)/2
	near(t, "the noise margin", e.NoiseMargin, math.Sqrt(k19*k19*steps+k15*k15*(blocks-steps)))
}

func TestTheIntervalAddsBothMarginsInQuadrature(t *testing.T) {
	s := oneAgainstOne(200, []float64{100, 100, 140, 100, 100})
	// 6.4224·0.8·ln 1.1 = 0.4897, and 1.2·4.303·0.055·√2 = 0.4016.
	wantInterval(t, wholeMean(t, study(s), fleet.Groups), math.Log(1.08), math.Hypot(0.4897, 0.4016))
}

func TestAQuietRouteIsPairedAcrossSteps(t *testing.T) {
	s := newSnapshot(10)
	enter(s.Baseline, row{host: "a", route: "list", requests: 20, ms: minutes(10, 100)})
	enter(s.Candidate, row{host: "b", route: "list", requests: 20, ms: minutes(10, 100)})
	for minute := int64(0); minute < 10; minute += 2 {
		enter(s.Baseline, row{host: "a", route: "export", from: minute, requests: 1, ms: []float64{1000}})
		enter(s.Candidate, row{host: "b", route: "export", from: minute + 1, requests: 1, ms: []float64{3000}})
	}
	// The groups never export in the same minute. The ten requests are one batch, with the weight 5·5/10 = 2.5.
	// The list has 10·20·20/40 = 100.
	e := wholeMean(t, study(s), fleet.Groups)
	near(t, "the change", e.LogRatio, math.Log((100*100+2.5*3000)/(100*100+2.5*1000)))
	near(t, "the baseline's requests", e.Count[fleet.Baseline], 205)
}

func TestRoutesThatAreTooRareToPairArePooled(t *testing.T) {
	s := oneAgainstOne(20, minutes(10, 100))
	for minute := range int64(10) {
		slug := string(rune('a' + minute))
		enter(s.Baseline, row{host: "a", route: "/old/" + slug, from: minute, requests: 1, ms: []float64{1000}})
		enter(s.Candidate, row{host: "b", route: "/new/" + slug, from: minute, requests: 1, ms: []float64{3000}})
	}
	// No article is on both sides. Together they have the weight 10·10/20 = 5.
	near(t, "the change", wholeMean(t, study(s), fleet.Groups).LogRatio, math.Log((100*100+5*3000)/(100*100+5*1000.0)))
}

func TestResponseTimeAddsQueueTime(t *testing.T) {
	s := steadyGroups([]float64{0}, []float64{0})
	for g, seconds := range map[*fleet.Group]float64{s.Baseline: 0.002, s.Candidate: 0.080} {
		queue := &fleet.Timing{Count: series(0, minutes(15, 1000)), Sum: series(0, minutes(15, 1000*seconds))}
		g.Routes[""] = fleet.Route{fleet.QueueTime: queue}
	}
	all := study(s)
	e := all.Costs.Response.Over(all.Design.Timed(s.To))
	near(t, "the baseline's", e.Value[fleet.Baseline], 0.102)
	near(t, "the candidate's", e.Value[fleet.Candidate], 0.160)
	near(t, "the requests", e.Count[fleet.Candidate], 15_000)
}

func TestTheWarmupAfterACrashIsLeftOutOfBothGroups(t *testing.T) {
	s := oneAgainstOne(1000, slices.Concat(minutes(5, 80), minutes(3, 200), minutes(7, 80)))
	s.Warmup = 3 * time.Minute
	near(t, "without a crash", wholeMean(t, study(s), fleet.Groups).LogRatio, math.Log((12*80+3*200)/1500.0))
	s.Candidate.Hosts["b"].Crashes = map[string]*fleet.Series{"SEGV": series(5, []float64{1})}
	e := wholeMean(t, study(s), fleet.Groups)
	near(t, "with one", e.LogRatio, math.Log(0.8))
	near(t, "the baseline's requests", e.Count[fleet.Baseline], 12_000)
}

// steadyGroups has no noise. Its hosts lie at some log distances from 100 ms in the baseline, and 80 ms in the other.
func steadyGroups(baseline, candidate []float64) *fleet.Snapshot {
	s := newSnapshot(15)
	enterHosts(s.Baseline, "a", 0, minutes(15, 100), baseline...)
	enterHosts(s.Candidate, "b", 0, minutes(15, 80), candidate...)
	return s
}

func TestTheHostMarginOfGroups(t *testing.T) {
	one, three := []float64{0}, []float64{-0.1, 0, 0.1} // the squares of the three add up to 0.02
	const assumed = 2 * 0.055 * 0.055
	for name, c := range map[string]struct {
		baseline, candidate []float64
		prior               stats.Prior
		want                float64 // t(ν)·sqrt(m·(ν0·s0² + SS)/ν)
	}{
		"one against one":     {one, one, stats.RealHosts, t2 * math.Sqrt(2*assumed/2)},
		"three against three": {three, three, stats.RealHosts, t6 * math.Sqrt(2.0/3*(assumed+0.04)/6)},
		"a lone host has half the chance of error": {
			three, one, stats.RealHosts, t4Half * math.Sqrt(4.0/3*(assumed+0.02)/4),
		},
		"a given spread":           {three, three, stats.Assumed(0.03), t8 * math.Sqrt(2.0/3*(4*0.03*0.03+0.04)/8)},
		"the same for a lone host": {three, one, stats.Assumed(0.03), t6 * math.Sqrt(4.0/3*(4*0.03*0.03+0.02)/6)},
	} {
		s := estimate.NewStudy(steadyGroups(c.baseline, c.candidate), c.prior)
		near(t, name, wholeMean(t, s, fleet.Groups).HostMargin, c.want)
	}
}

func TestArmsShareTheChanceOfErrorAndPoolTheirHosts(t *testing.T) {
	s, other := newSnapshot(15), newGroup()
	enterHosts(s.Baseline, "a", 0, minutes(15, 100), -0.1, 0, 0.1)
	enterHosts(s.Candidate, "b", 0, append(minutes(14, 100), 240), -0.1, 0, 0.1)
	enterHosts(other, "c", 0, minutes(15, 50), -0.2, 0, 0.2)
	s.Arms = []*fleet.Group{s.Candidate, other}
	// α is 2.5%. SS = 0.02 + 0.02 + 0.08, and ν = 2 + 3·2. Without a usual minute, (13·100 + 240)/14 = 110 ms.
	e := wholeMean(t, study(s), fleet.Groups)
	near(t, "the noise margin", e.NoiseMargin, k15Half*oneOddBlock(15, math.Log(1.1)))
	near(t, "the host margin", e.HostMargin, t8Half*math.Sqrt(2.0/3*(2*0.055*0.055+0.12)/8))
}

func TestTheOutcomeIsWhereTheWholeIntervalLies(t *testing.T) {
	for _, c := range []struct {
		low, high float64
		want      result.Standing
	}{
		{-0.2, -0.011, result.Better}, {-0.2, -0.009, result.Undecided},
		{0.011, 0.2, result.Worse}, {0.009, 0.2, result.Undecided},
		{-0.049, 0.049, result.NoChange}, {-0.051, 0.049, result.Undecided}, {-0.049, 0.051, result.Undecided},
		{-0.04, -0.02, result.Better},
	} {
		half := (c.high - c.low) / 2
		e := estimate.Estimate{LogRatio: (c.low + c.high) / 2, NoiseMargin: 0.6 * half, HostMargin: 0.8 * half}
		if got := e.Outcome(); got != c.want {
			t.Errorf("%v to %v is %s, want %s", c.low, c.high, got, c.want)
		}
	}
}

func TestTheForecast(t *testing.T) {
	forecast := func(snapshot *fleet.Snapshot) estimate.Forecast {
		s := study(snapshot)
		return s.Costs.Time.Forecast(wholeMean(t, s, fleet.Groups), 0.05, 0.01, s.To)
	}
	// At 8 requests a minute, 200 take 25 minutes, of which 10 are over.
	want := estimate.Forecast{Need: estimate.MoreData, Wait: 15 * time.Minute}
	if got := forecast(oneAgainstOne(8, minutes(10, 80))); got != want {
		t.Errorf("with too few requests: %+v, want %+v", got, want)
	}

	// A change of ln 0.85 = −0.163 passes at a margin of error of 0.213. The host margin may take two thirds
	// of that, 0.142. With H hosts a group it is t(2H)·0.055·sqrt(2/H): 0.183 for two, and 0.132 for three.
	want = estimate.Forecast{Need: estimate.Swap, Hosts: 3, Hopeless: true}
	if got := forecast(oneAgainstOne(1000, minutes(10, 85))); got != want {
		t.Errorf("with one host: %+v, want %+v", got, want)
	}

	// The same mean has a noise margin of 4.0055·0.9·ln((8·80 + 130)/9/80) = 0.24. It may yet fall far enough.
	want.Hopeless = false
	if got := forecast(oneAgainstOne(1000, append(minutes(9, 80), 130))); got != want {
		t.Errorf("with one noisy host: %+v, want %+v", got, want)
	}

	// The mean is (14·40 + 190)/15 = 50 ms, so the noise margin may be sqrt((ln 2 + 0.05)² − 0.402²) = 0.625.
	// That margin is 3.5649·(14/15)·ln((13·40 + 190)/14/40) = 0.790, and shrinks with the root of the time. So it takes
	// 15·(0.790/0.625)² = 23.97 minutes, or 9 more, which a forecast rounds up to 10.
	want = estimate.Forecast{Need: estimate.MoreTime, Wait: 10 * time.Minute}
	if got := forecast(oneAgainstOne(1000, slices.Concat(minutes(14, 40), []float64{190}))); got != want {
		t.Errorf("with noise: %+v, want %+v", got, want)
	}
}
