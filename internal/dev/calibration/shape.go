package main

import (
	"math"
	"math/rand/v2"
)

// shape is how the times of a route's requests lie around their mean: a mixture of log-normal parts.
type shape struct {
	name  string
	parts []part
}

// part is a share of the requests, with its mean as a multiple of the route's, and the sd of its log time.
type part struct{ share, mean, sd float64 }

var (
	logNormal = &shape{"log-normal", []part{{1, 1, 0.945}}}
	cached    = &shape{"cached and uncached", []part{{0.8, 0.15, 0.3}, {0.2, 4.4, 0.5}}}
	shapes    = []*shape{logNormal, cached}
)

// variation returns the sd of one request's time, as a multiple of the mean.
func (s *shape) variation() float64 {
	var squares float64
	for _, p := range s.parts {
		squares += p.share * p.mean * p.mean * math.Exp(p.sd*p.sd)
	}
	return math.Sqrt(squares - 1)
}

// curve tabulates the share of requests that take at most some time, by the log of its ratio to the mean.
type curve [2*curveReach*curveGrain + 1]float64

const curveReach, curveGrain = 6, 16

// drawCurve gives a host its own width, by which the hosts' shares of log-normal requests beyond p99 are 15% apart.
func (s *shape) drawCurve(r *rand.Rand) *curve {
	c, width := &curve{}, scatter(r, 0.04)
	for _, p := range s.parts {
		sd := p.sd * width
		median := math.Log(p.mean) - sd*sd/2
		for i := range c {
			c[i] += p.share * math.Erfc((median-(float64(i)/curveGrain-curveReach))/sd/math.Sqrt2) / 2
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
