package stats

import "math"

// Bucket returns the bounds of the bucket that holds quantile q. shares[i] is the
// share of requests that took at most edges[i]; edges are positive and finite.
// The first bucket's lower bound is 0, and the last one's upper bound is +Inf.
func Bucket(edges, shares []float64, q float64) (lower, upper float64) {
	i := firstAtLeast(shares, q)
	lower, upper = 0, math.Inf(1)
	if i > 0 {
		lower = edges[i-1]
	}
	if i < len(edges) {
		upper = edges[i]
	}
	return lower, upper
}

// Quantile places quantile q inside its bucket, on a line of probit against log
// latency. That is exact for log-normal latency, where a straight line can be
// off by half. It is NaN in the first and the last bucket, which have one edge.
func Quantile(edges, shares []float64, q, requests float64) float64 {
	i := firstAtLeast(shares, q)
	if i == 0 || i == len(edges) {
		return math.NaN()
	}
	least := max(1e-5, 0.5/requests) // an empty tail holds under half a request
	z := func(p float64) float64 { return probit(min(max(p, least), 1-least)) }
	below := z(shares[i-1])
	position := (z(q) - below) / (z(shares[i]) - below)
	return edges[i-1] * math.Exp(position*math.Log(edges[i]/edges[i-1]))
}

// BucketError returns the share by which a bucket may stretch or shrink a change
// in a quantile that lies in it. At 1 or more, the change has no usable size.
func BucketError(lower, upper float64) float64 { return 0.6 * math.Log(upper/lower) }

func firstAtLeast(shares []float64, q float64) int {
	for i, share := range shares {
		if share >= q {
			return i
		}
	}
	return len(shares)
}

func probit(p float64) float64 { return math.Sqrt2 * math.Erfinv(2*p-1) }

// FineBucket reports whether a bucket spans a factor of 2 at most, and so places a quantile well.
func FineBucket(lower, upper float64) bool { return upper/lower <= 2.001 }
