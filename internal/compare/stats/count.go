package stats

import "math"

// CountEvidence returns the odds that two counts of independent events come from
// unlike rates, when the second had the given share of the exposure. With like
// rates it ever reaches 20 in at most one run in 20, however often one looks.
func CountEvidence(first, second, share float64) float64 {
	logGamma := func(x float64) float64 {
		v, _ := math.Lgamma(x)
		return v
	}
	logBeta := logGamma(1+first) + logGamma(1+second) - logGamma(2+first+second)
	return math.Exp(logBeta - second*math.Log(share) - first*math.Log(1-share))
}

// CountCeiling returns the highest expected count that leaves a 1% chance of
// seeing so few events, by the Wilson-Hilferty approximation.
func CountCeiling(count float64) float64 {
	n := count + 1
	return n * math.Pow(1-1/(9*n)+probit(0.99)/(3*math.Sqrt(n)), 3)
}
