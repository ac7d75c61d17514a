package noisy

import (
	"math"
	"math/rand/v2"

	"jitdash/internal/dev/fixture"
)

// Shape is how the times of a route's requests lie around their mean: a mixture of log-normal parts.
// Each part has its share of the requests, and its mean as a multiple of the route's.
type Shape struct {
	Name  string
	parts []fixture.LogNormal
}

// The shapes.
var (
	LogNormal = &Shape{"log-normal", []fixture.LogNormal{{N: 1, Mean: 1, Sigma: 0.945}}}
	Cached    = &Shape{"cached and uncached", []fixture.LogNormal{
		{N: 0.8, Mean: 0.15, Sigma: 0.3}, {N: 0.2, Mean: 4.4, Sigma: 0.5},
	}}
)

// variation returns the sd of one request's time, as a multiple of the mean.
func (s *Shape) variation() float64 {
	var squares float64
	for _, p := range s.parts {
		squares += p.N * p.Mean * p.Mean * math.Exp(p.Sigma*p.Sigma)
	}
	return math.Sqrt(squares - 1)
}

// curve tabulates the share of requests that take at most some time, by the log of its ratio to the mean.
type curve [2*curveReach*curveGrain + 1]float64

const curveReach, curveGrain = 6, 16

// drawCurve gives a host its own width, by which the hosts' shares of log-normal requests beyond p99 are 15% apart.
func (s *Shape) drawCurve(r *rand.Rand) *curve {
	c, width := &curve{}, scatter(r, 0.04)
	for _, p := range s.parts {
		p.Sigma *= width
		for i := range c {
			c[i] += p.Within(math.Exp(float64(i)/curveGrain - curveReach))
		}
	}
	return c
}

func (c *curve) at(logRatio float64) float64 {
	x := (logRatio + curveReach) * curveGrain
	switch i := int(x); {
	case x < 0:
		return 0
	case i >= len(c)-1:
		return 1
	default:
		return c[i] + (x-float64(i))*(c[i+1]-c[i])
	}
}

// logEdges are the logarithms of the buckets' edges.
var logEdges = func() (logs []float64) {
	for _, edge := range fixture.DefaultEdges {
		logs = append(logs, math.Log(edge))
	}
	return logs
}()

// fill sets the share of a minute's requests within each edge. The mean and a scrape's stall are logarithms.
func (c *curve) fill(within []float64, mean, stall float64) {
	for k, edge := range logEdges {
		within[k] = c.at(edge - mean)
		if stall > 0 {
			within[k] += (c.at(edge-mean-stall) - within[k]) / scrapes
		}
	}
}
