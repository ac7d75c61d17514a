package stats

import (
	"math"
	"testing"
)

func TestStudentMatchesAPrintedTable(t *testing.T) {
	for _, c := range []struct{ freedom, alpha, want float64 }{
		{1, 0.05, 12.706}, {2, 0.05, 4.303}, {6, 0.05, 2.447}, {20, 0.025, 2.423}, {10, 0.01, 3.169}, {120, 0.05, 1.980},
	} {
		remembered := Student{}
		near(t, "Student", remembered.Quantile(c.freedom, c.alpha), c.want, 0.0005)
		near(t, "Student again", remembered.Quantile(c.freedom, c.alpha), c.want, 0.0005)
	}
}

func TestOneLookFollowsTheNormalTable(t *testing.T) {
	near(t, "at 5%", OneLookMultiplier(0.05), 2, 1e-12)
	near(t, "at 1%", OneLookMultiplier(0.01), 2*2.5758/1.9600, 1e-4)
}

func TestDriftMarginIsARootMeanSquare(t *testing.T) {
	// (0.06² + 4·0.03²)/18 = 0.02². The mean is not taken off: a steady drift counts in full.
	changes := append(make([]float64, 13), 0.06, 0.03, 0.03, 0.03, 0.03)
	near(t, "DriftMargin", DriftMargin(changes, 0.05), 2.5*0.02, 1e-12)
}

func TestHostsCountByTheirWeight(t *testing.T) {
	// Weights of 3 and 1 are worth 4²/(9 + 1) = 1.6 hosts. The mean is 0.1, and the weighted mean square
	// (3·0.1² + 0.3²)/4 = 0.03, which 1.6 hosts make a sum of 0.048.
	hosts := []Host{{Level: 0, Weight: 3}, {Level: 0.4, Weight: 1}}
	spread := HostSpread(hosts)
	near(t, "the mean", MeanLevel(hosts), 0.1, 1e-12)
	near(t, "the hosts", spread.Hosts[0], 1.6, 1e-12)
	near(t, "the degrees of freedom", spread.Freedom, 0.6, 1e-12)
	near(t, "the squares", spread.Squares, 0.048, 1e-12)
}

func TestTheOddsOfTwoCounts(t *testing.T) {
	// Beta(1+b, 1+a) = a!·b!/(a+b+1)!, over share^b·(1−share)^a.
	near(t, "none", OddsOfDifferentRates(0, 0, 0.3), 1, 1e-12)
	near(t, "0 against 8", OddsOfDifferentRates(0, 8, 0.5), 256.0/9, 1e-9)
	near(t, "1 against 3", OddsOfDifferentRates(1, 3, 0.25), 6.0/120/(0.75/64), 1e-9)
}

func TestAnEmptyTailHoldsHalfARequest(t *testing.T) {
	// Of 100 requests, half took up to 100 ms and all up to 200 ms. The share at the upper edge is taken as 99.5%,
	// so p90 lies z(0.9)/z(0.995) = 1.2816/2.5758 of the way through the doubling.
	near(t, "p90", Quantile([]float64{100, 200}, []float64{0.5, 1}, 0.9, 100), 100*math.Exp2(1.2816/2.5758), 0.01)
}

func TestSlopeIsTheMedianOfAllPairs(t *testing.T) {
	// The six slopes are 1, 1.5, 2, 11/3, 5 and 8.
	slope, _ := Slope([]float64{0, 1, 2, 3}, []float64{0, 1, 3, 11})
	near(t, "Slope", slope, (2+11.0/3)/2, 1e-12)
}
