package noisy

import (
	"cmp"
	"math"
	"math/rand/v2"
)

const (
	scrapes      = 4     // in a minute
	queueSeconds = 0.004 // at the day's mean load
)

// wander returns noise that forgets its past over so many minutes: a first-order autoregressive process.
func wander(r *rand.Rand, sd, minutes float64) (next func() float64) {
	value, keep := sd*r.NormFloat64(), math.Exp(-1/minutes)
	return func() float64 {
		value = keep*value + sd*math.Sqrt(1-keep*keep)*r.NormFloat64()
		return value
	}
}

// scatter draws a factor whose logarithm has a mean of 0.
func scatter(r *rand.Rand, sd float64) float64 { return math.Exp(sd * r.NormFloat64()) }

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

// conditions is what a host meets in one minute.
type conditions struct {
	traffic  float64 // its requests
	slowness float64 // as a logarithm
	queue    float64 // mean seconds
	failing  float64 // multiplies the error rates
	outage   bool    // of the monitoring
	scraped  float64 // the share of its scrapes that succeed otherwise
}

// sharedConditions begins with the design's past. Errors rise tenfold everywhere for ten minutes, about once a day.
func sharedConditions(r *rand.Rand, f Fleet, minutes int) []conditions {
	swing := 1.0
	if f.Calm {
		swing = 0.3
	}
	all := make([]conditions, f.Design.past+minutes)
	load, phase := wander(r, 0.05*swing, 20), 2*math.Pi*r.Float64()
	var outageEnds, incidentEnds int
	for i := range all {
		if r.Float64() < 1.0/(6*Hour) && !f.Healthy {
			outageEnds = i + 5
		}
		if r.Float64() < 1.0/Day {
			incidentEnds = i + 10
		}
		daily := math.Sin(phase + 2*math.Pi*float64(i)/Day)
		all[i] = conditions{
			traffic: 60 * cmp.Or(f.PerSecond, 5) * (1 + 0.4*daily), slowness: 0.1*swing*daily + load(),
			queue: queueSeconds * (1 + 0.4*daily), failing: 1, outage: i < outageEnds, scraped: 1,
		}
		if i < incidentEnds {
			all[i].failing = 10
		}
	}
	return all
}

// machineConditions adds one machine's own speed, queue and failed scrapes to what all share.
func machineConditions(r *rand.Rand, f Fleet, set int, shared []conditions) []conditions {
	level := f.Hardware.spread * r.NormFloat64()
	if f.Hardware.spread == 0 {
		level, _ = drawRealHost(r)
	}
	quick, slow, queue := wander(r, 0.03, 2), wander(r, 0.01, Hour), wander(r, 0.4, 3)
	own := make([]conditions, len(shared))
	for i, c := range shared {
		level += f.Hardware.drift / math.Sqrt(Day) * r.NormFloat64()
		if r.Float64() < f.Hardware.jumpsPerDay/Day {
			level += 0.05 * r.NormFloat64()
		}
		if f.Pair != nil && i < f.Design.past {
			level = float64(set) * f.Pair[0]
		} else if f.Pair != nil {
			level = float64(set) * f.Pair[1]
		}
		c.slowness += level + quick() + slow()
		c.queue *= math.Exp(2*c.slowness + queue())
		for range scrapes {
			if r.Float64() < 0.02 {
				c.scraped -= 1.0 / scrapes
			}
		}
		own[i] = c
	}
	return own
}
