package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Host is one host's level, as a logarithm, and its weight in its group's figure.
type Host struct{ Level, Weight float64 }

// MeanLevel returns the weighted mean of some hosts' levels, or NaN.
func MeanLevel(hosts []Host) float64 {
	var weight, sum float64
	for _, h := range hosts {
		weight, sum = weight+h.Weight, sum+h.Weight*h.Level
	}
	return sum / weight
}

// Spread is how much the hosts within some groups differ, as in a pooled variance.
type Spread struct {
	Squares, Freedom float64 // the sum of squared deviations from each group's mean, and its degrees of freedom
	// Hosts are the effective numbers in the two groups that are compared: hosts with little traffic
	// count for little. Where one group's own mean is wanted, the other is infinite.
	Hosts [2]float64
}

// HostSpread measures the groups that are compared, which are the first two, and any others that show how hosts differ.
func HostSpread(groups ...[]Host) Spread {
	spread := Spread{Hosts: [2]float64{math.Inf(1), math.Inf(1)}}
	for g, hosts := range groups {
		var weight, weightSquares, squares float64
		mean, effective := MeanLevel(hosts), 1.0
		for _, h := range hosts {
			weight, weightSquares = weight+h.Weight, weightSquares+h.Weight*h.Weight
			if h.Weight > 0 {
				squares += h.Weight * (h.Level - mean) * (h.Level - mean)
			}
		}
		if weight > 0 {
			effective = weight * weight / weightSquares
			spread.Squares, spread.Freedom = spread.Squares+effective*squares/weight, spread.Freedom+effective-1
		}
		if g < len(spread.Hosts) {
			spread.Hosts[g] = effective
		}
	}
	return spread
}

// Prior is the standard deviation between hosts that is assumed before any is seen.
type Prior struct {
	SD     float64
	Weight float64 // in degrees of freedom
	// HeavyTails halves the chance of error for a lone host, in which nothing averages out an outlier.
	HeavyTails bool
}

// RealHosts fits identical machines in a cloud. docs/method.md has the data.
var RealHosts = Prior{SD: 0.055, Weight: 2, HeavyTails: true}

// Assumed is the prior for a spread that is known.
func Assumed(sd float64) Prior { return Prior{SD: sd, Weight: 4} }

// Margin returns the margin of error for chance differences between hosts. Waiting does not shrink it.
func (s Spread) Margin(p Prior, alpha float64, t Student) float64 {
	if p.HeavyTails && min(s.Hosts[0], s.Hosts[1]) < 1.5 && s.Freedom >= 0.5 {
		alpha /= 2
	}
	quantile := t.Quantile(p.Weight+s.Freedom, alpha)
	return unboundedIfNaN(quantile * math.Sqrt(s.Variance(p)*(1/s.Hosts[0]+1/s.Hosts[1])))
}

// Variance returns that of one host's level: the weighted mean of what is assumed and what is seen.
func (s Spread) Variance(p Prior) float64 {
	return (p.Weight*p.SD*p.SD + s.Squares) / (p.Weight + s.Freedom)
}

// Student remembers quantiles of Student's t distribution, each of which takes a search. Nil remembers none.
type Student map[[2]float64]float64

// Quantile returns the two-sided critical value at a significance level of alpha.
func (t Student) Quantile(freedom, alpha float64) float64 {
	if !(freedom >= 1 && alpha > 0 && alpha < 1) {
		return math.NaN()
	}
	key := [2]float64{math.Round(freedom*20) / 20, alpha}
	quantile, known := t[key]
	if !known {
		x := mathext.InvRegIncBeta(key[0]/2, 0.5, alpha)
		quantile = math.Sqrt(key[0] * (1 - x) / x)
		if t != nil {
			t[key] = quantile
		}
	}
	return quantile
}
