package stats

import "math"

// OddsOfDifferentRates returns the odds that two counts of independent events come from
// different rates, when the second had the given share of the exposure. With equal
// rates it ever reaches 20 in at most one run in 20, however often one looks.
func OddsOfDifferentRates(first, second, share float64) float64 {
	logGamma := func(x float64) float64 {
		v, _ := math.Lgamma(x)
		return v
	}
	logBeta := logGamma(1+first) + logGamma(1+second) - logGamma(2+first+second)
	return math.Exp(logBeta - second*math.Log(share) - first*math.Log(1-share))
}

// CountUpperBound returns the 99% upper confidence bound on the mean of a
// Poisson count, by the Wilson-Hilferty approximation.
func CountUpperBound(count float64) float64 {
	n := count + 1
	return n * math.Pow(1-1/(9*n)+probit(0.99)/(3*math.Sqrt(n)), 3)
}
