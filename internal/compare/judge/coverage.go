package judge

import (
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	missedShare   = 0.20 // of a side's time in the last hour
	otherWorkGain = 4    // times as fast, and as many times fewer requests a host

	sameTraffic = "Send both groups the same traffic, or leave routes out with --ignore-route"
	loadTester  = "A load tester's requests are not like those of users. " + sameTraffic
)

// coverage blocks the rollout while the two sides get traffic that cannot be compared.
var coverage = &check{
	code: "coverage", title: "coverage", looksFor: "routes of which one group gets far less than its share",
	run: func(j *Judgement) result.Finding {
		s, sides := j.study, j.latestTimed(time.Hour)
		var load [2]float64 // requests of a warm host in a step
		for side, g := range s.Sides {
			requests, steps := s.Timed[side].Sum(sides[side])
			if steps < estimate.MinSteps || !(requests > 0) {
				return ok() // too early to say
			}
			_, hostSteps := g.Size.Pair(sides[side])
			load[side] = requests / hostSteps
		}
		c := s.Routes.Coverage(sides)
		for _, side := range []int{candidate, baseline} {
			if c.Requests[side] == 0 {
				return suspect("Only health checks or ignored routes reach %s", j.words.Hosts[side]).
					WithRemedy("Check that the proxy sends it traffic")
			}
		}
		for side, missed := range c.Missed {
			if missed > missedShare {
				return suspect("%s of the request time %s is not compared", format.Percent(missed), j.words.In[side]).
					About(c.Routes[side]).WithRemedy("Few or no requests for %s reached %s recently. %s",
					format.Some(c.Routes[side]), j.words.Hosts[1-side], sameTraffic)
			}
		}
		for _, stopped := range [][]string{c.Stopped, s.Routes.Coverage(j.latestTimed(recentLength)).Stopped} {
			if stopped != nil {
				return suspect("%s no longer serves %s", j.words.Hosts[candidate], format.Some(stopped)).About(stopped).
					WithRemedy("A request that hangs is never counted. If the route was moved, leave it out with --ignore-route")
			}
		}
		routeless := slices.Equal(s.Routes.Compared, []string{""})
		faster := j.Latency.Value[baseline] > otherWorkGain*j.Latency.Value[candidate]
		if routeless && faster && load[baseline] > otherWorkGain*load[candidate] {
			return suspect("The few requests of %s may be only health checks", j.words.Hosts[candidate]).
				WithRemedy("They are far too fast to be the same requests. Check that the proxy sends it traffic")
		}
		return surplus(j)
	},
}

// surplus lets no candidate pass on routes that it gets extra requests for. The other routes must pass by themselves,
// and tell the same story.
func surplus(j *Judgement) result.Finding {
	s, b := j.study, j.timeBudget()
	if s.Surplus == nil || !(j.Latency.LogRatio <= b.limit) {
		return ok()
	}
	found := func(standing result.Standing, others estimate.Estimate) result.Finding {
		return result.Newf("", standing, "%s gets extra requests for %s; on other routes, %s",
			j.words.Hosts[candidate], format.Some(s.Surplus.Routes), j.speed(others)).About(s.Surplus.Routes).
			WithRemedy(loadTester)
	}
	for _, sides := range []estimate.Spans{j.timed(), j.latestTimed(recentLength)} {
		if others := s.Surplus.Others.Over(sides); others.LogRatio-b.Over(sides).LogRatio > max(others.NoiseMargin, b.limit) {
			return found(result.Suspect, others)
		}
	}
	others := s.Surplus.Others.Over(j.timed())
	if _, high := others.Bounds(); !(high <= b.limit) {
		return found(result.Waiting, others)
	}
	return ok()
}

// surplusBudgets holds the other routes to the budget of the deciding time, so that extra requests hide no slowdown.
func (j *Judgement) surplusBudgets() []budget {
	if j.study.Surplus == nil {
		return nil
	}
	b := j.timeBudget()
	b.Cost = j.study.Surplus.Others
	b.describe = func(e estimate.Estimate) string {
		return j.speed(e) + " without " + format.Some(j.study.Surplus.Routes)
	}
	return []budget{b}
}
