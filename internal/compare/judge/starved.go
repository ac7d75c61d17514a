package judge

import (
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const starvedShare = 0.20 // of the candidate's usual share of the traffic

// starved catches a candidate whose good figures are all old, since the load balancer has all but dropped it.
var starved = &check{
	code: "starved", title: "traffic", looksFor: "traffic draining from the candidate", shows: figure.Throughput.Mean(),
	run: func(j *Judgement) result.Finding {
		share := func(length time.Duration) float64 {
			sides := j.latest(length)
			own, _ := j.study.Sides[candidate].Requests.Sum(sides[candidate])
			other, _ := j.study.Sides[baseline].Requests.Sum(sides[baseline])
			return own / (own + other)
		}
		usual, now := share(time.Hour), share(freshLength) // an hour is enough to know the usual share
		if now < starvedShare*usual && j.study.Design.Running(baseline) {
			return suspect("The traffic of %s has fallen to %s of all, from %s",
				j.words.Hosts[candidate], format.Rate(now), format.Rate(usual))
		}
		return ok()
	},
}
