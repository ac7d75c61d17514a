package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if got != want && !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestMultiplierIsStudentsTForSixteenLooks(t *testing.T) {
	for _, samples := range []float64{5, 10, 15, 100} {
		for _, alpha := range []float64{0.05, 0.05 / 20} {
			exact := Student{}.Quantile(samples-1, alpha/16)
			near(t, "Multiplier", Multiplier(samples, alpha), exact, 0.04*exact)
		}
	}
	near(t, "Multiplier of very many", Multiplier(1e6, 0.05), 2.955, 0.001)
	for _, samples := range []float64{0, 1, 4, math.NaN()} {
		near(t, "Multiplier of too few", Multiplier(samples, 0.05), math.Inf(1), 0)
	}
}

func TestTheJackknifeOfAMeanIsItsVariance(t *testing.T) {
	// Leaving out each of 1 to 5, whose mean has a variance of 1/2.
	near(t, "Margin", Jackknife([]float64{3.5, 3.25, 3, 2.75, 2.5}).Margin(0.05), 6.422*math.Sqrt(0.5), 0.001)
	for _, leftOut := range [][]float64{nil, {1, 1, 1, 1}, {1, 2, 3, 4, math.NaN()}} {
		near(t, "Margin without enough blocks", Jackknife(leftOut).Margin(0.05), math.Inf(1), 0)
	}
}

func TestAKnownPartOfAVarianceNeedsNoWideMultiplier(t *testing.T) {
	known := Variance{Value: 4, Samples: 1e6}
	near(t, "with more beside it", Variance{13, 5}.MarginGiven(known, 0.05), math.Hypot(2.955*2, 6.422*3), 0.002)
	near(t, "with less than it", Variance{1, 5}.MarginGiven(known, 0.05), 2.955*2, 0.002)
	near(t, "from no more samples", Variance{1, 5}.MarginGiven(Variance{4, 5}, 0.05), 6.422, 0.002)
	near(t, "from too few blocks", Variance{1, 4}.MarginGiven(known, 0.05), math.Inf(1), 0)
}

func TestDriftMargin(t *testing.T) {
	changes := slices.Repeat([]float64{0.04, -0.04}, 6)
	near(t, "DriftMargin", DriftMargin(changes, 0.05), 0.1, 1e-12)
	near(t, "DriftMargin for 20 routes", DriftMargin(changes, 0.05/20), 0.1*3.0233/1.96, 1e-4)
	near(t, "DriftMargin of 11", DriftMargin(changes[1:], 0.05), math.Inf(1), 0)
}

func TestHostMargin(t *testing.T) {
	alike := func(n int) []Host { return slices.Repeat([]Host{{Level: 3, Weight: 7}}, n) }
	term := func(p Prior, groups ...[]Host) float64 { return HostSpread(groups...).Margin(p, 0.05, Student{}) }
	given, apart := Assumed(0.025), []Host{{-0.02, 1}, {0, 1}, {0.02, 1}}
	near(t, "1v1", term(given, alike(1), alike(1)), 0.098, 0.0005)
	near(t, "no hosts", term(given, nil, nil), 0.098, 0.0005)
	near(t, "3v3", term(given, apart, apart), 0.043, 0.0005)
	stray := append([]Host{{Level: 2, Weight: 1e-6}, {}}, apart...)
	near(t, "3v3 and hosts that served nearly nothing", term(given, apart, stray), 0.043, 0.0005)

	near(t, "real hosts, 1v1", term(RealHosts, alike(1), alike(1)), 4.303*0.055*math.Sqrt2, 0.0005)
	lone := 2.423 * math.Sqrt(2*0.055*0.055/20*(1+1.0/19))
	near(t, "a lone host has half the alpha", term(RealHosts, alike(19), alike(1)), lone, 0.0001)
	pooled := 2.423 * 0.055 / math.Sqrt(5)
	near(t, "a third group adds its hosts", term(RealHosts, alike(1), alike(1), alike(19)), pooled, 0.0001)
	near(t, "one group's own mean", term(Assumed(0.02), alike(1)), 2.776*0.02, 0.0001)
}

func TestQuantile(t *testing.T) {
	edges, shares := []float64{50, 100}, []float64{0.3, 0.8}
	near(t, "median", Quantile(edges, shares, 0.5, 1000), 65.24, 0.005)
	for q, want := range map[float64][2]float64{0.2: {0, 50}, 0.5: {50, 100}, 0.9: {100, math.Inf(1)}} {
		if lower, upper := Bucket(edges, shares, q); [2]float64{lower, upper} != want {
			t.Errorf("quantile %v lies in (%v, %v], want %v", q, lower, upper, want)
		}
		if got := Quantile(edges, shares, q, 1000); math.IsNaN(got) == (q == 0.5) {
			t.Errorf("quantile %v = %v: only a bucket with two edges can place it", q, got)
		}
	}
	near(t, "all in one bucket", Quantile(edges, []float64{0, 1}, 0.5, 1000), math.Sqrt(50*100), 1e-6)
	near(t, "BucketError", BucketError(50, 100), 0.416, 0.0005)
}

func TestQuantileIsExactForLogNormalLatency(t *testing.T) {
	edges := []float64{5, 10, 25, 50, 100, 250, 500, 1000, 2500}
	for median := 20.0; median < 200; median *= 1.3 {
		var shares []float64
		for _, edge := range edges {
			shares = append(shares, math.Erfc(-math.Log(edge/median)/0.6/math.Sqrt2)/2)
		}
		for _, q := range []float64{0.5, 0.9, 0.99} {
			near(t, "quantile ÷ truth", Quantile(edges, shares, q, 1e9)/(median*math.Exp(0.6*probit(q))), 1, 1e-6)
		}
	}
}

func TestOddsOfDifferentRates(t *testing.T) {
	for _, test := range []struct {
		first, second, share float64
		decisive             bool
	}{{0, 0, 0.5, false}, {0, 7, 0.5, false}, {0, 8, 0.5, true}, {8, 0, 0.5, true}, {0, 1, 0.05, false},
		{0, 2, 0.05, true}, {190, 10, 0.05, false}} {
		if odds := OddsOfDifferentRates(test.first, test.second, test.share); odds >= 20 != test.decisive {
			t.Errorf("%+v: odds of %v", test, odds)
		}
	}
}

func TestCountUpperBound(t *testing.T) {
	for count, exact := range map[float64]float64{0: 4.605, 3: 10.045, 20: 33.103} {
		near(t, "CountUpperBound", CountUpperBound(count), exact, 0.03)
	}
}

func TestMedian(t *testing.T) {
	near(t, "odd", Median([]float64{9, 1, 2}), 2, 0)
	near(t, "even", Median([]float64{9, 1, 2, 4}), 3, 0)
	if !math.IsNaN(Median(nil)) {
		t.Error("nothing has a median")
	}
}

func TestSlope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, test := range []struct {
		name   string
		y      func(x float64) float64
		steady bool
	}{
		{"growth with an outlier", func(x float64) float64 { return 50*x + map[float64]float64{3: 1e4}[x] }, true},
		{"one jump", func(x float64) float64 { return 400 * math.Floor(x/8) }, false},
		{"noise", func(float64) float64 { return random.Float64() }, false},
		{"flat", func(float64) float64 { return 7 }, false},
	} {
		var x, y []float64
		for i := range 16 {
			x, y = append(x, float64(i)), append(y, test.y(float64(i)))
		}
		if slope, steady := Slope(x, y); steady != test.steady || steady && slope != 50 {
			t.Errorf("%s: slope %v, steady %v", test.name, slope, steady)
		}
	}
}
