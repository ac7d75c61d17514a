package judge

import (
	"time"
)

// Starved catches a candidate whose good figures are all old, since the load balancer has
// all but dropped it. Values are its usual share of the traffic, and its share now.
const Starved Code = "starved"

const starvedShare = 0.20 // of the usual share

var starvedRule = rule{code: Starved, check: func(m *moment) (Standing, Evidence) {
	share := func(length time.Duration) float64 {
		sides := m.Latest(m.to, length)
		own, _ := m.Sides[candidate].Requests.Sum(sides[candidate])
		other, _ := m.Sides[baseline].Requests.Sum(sides[baseline])
		return own / (own + other)
	}
	// An hour is enough to know the usual share, and bounds the work.
	if usual, now := share(time.Hour), share(freshLength); now < starvedShare*usual && m.Design.Running(baseline) {
		return Suspect, Evidence{Values: [2]float64{usual, now}}
	}
	return pass()
}}
