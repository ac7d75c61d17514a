package judge

import (
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	missedShare   = 0.20 // of the baseline's requests in the last hour
	otherWorkGain = 4    // times as fast, and as many times fewer requests a host
)

// coverage blocks the rollout while the comparison rests on only a small part of the traffic.
var coverage = &check{
	code: "coverage", title: "coverage", looksFor: "busy routes that the candidate does not serve",
	run: func(j *Judgement) result.Finding {
		s, sides := j.study, j.latestTimed(time.Hour)
		var load [2]float64 // requests of a warm host in a step
		for side, g := range s.Sides {
			requests, steps := s.Timed[side].Sum(sides[side])
			if steps < estimate.MinSteps || !(requests > 0) {
				return ok() // too early to say
			}
			_, hostSteps := g.Presence.Pair(sides[side])
			load[side] = requests / hostSteps
		}
		c := s.Routes.Coverage(sides)
		for _, side := range []int{candidate, baseline} {
			if c.Requests[side] == 0 {
				return suspect("Only health checks or ignored routes reach %s", j.words.Hosts[side]).
					WithRemedy("Check that the proxy sends it traffic")
			}
		}
		if c.Missed > missedShare {
			return suspect("%s of the baseline's requests are not compared", format.Percent(c.Missed)).About(c.Routes).
				WithRemedy("Few or no requests for %s reached %s recently. Send both groups the same traffic, "+
					"or leave routes out with --ignore-route", format.Some(c.Routes), j.words.Hosts[candidate])
		}
		routeless := slices.Equal(s.Routes.Compared, []string{""})
		faster := j.Latency.Value[baseline] > otherWorkGain*j.Latency.Value[candidate]
		if routeless && faster && load[baseline] > otherWorkGain*load[candidate] {
			return suspect("The few requests of %s may be only health checks", j.words.Hosts[candidate]).
				WithRemedy("They are far too fast to be the same requests. Check that the proxy sends it traffic")
		}
		return ok()
	},
}
