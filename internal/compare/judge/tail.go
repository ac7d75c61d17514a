package judge

import (
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	tailRise = 0.03 // the whole confidence interval of the share of slow requests must lie above this
	// tailPatience is how long a pass waits for a tail that looks much longer, since the mean can settle first.
	tailPatience = 2 * recentLength
)

// tail catches a few stalled requests, which the mean would hide.
var tail = &check{
	code: "tail", title: "tail latency", looksFor: "more very slow requests",
	shows: figure.Key{Measure: figure.TotalTime, Stat: figure.P99},
	run: func(j *Judgement) result.Finding {
		const stalls = "A few requests stall, whatever the mean does: look for pauses to compile, for GC or for a lock"
		s, timed := j.study, j.timed()
		if s.Tail.Measure == "" {
			// Percentiles come only after warm-up, and a summary's later still.
			_, steps := s.Timed[candidate].Sum(timed[candidate])
			if exportsPercentiles(s) && int64(steps) < s.Steps(tailPatience) {
				return ok()
			}
			return notExported("a histogram or a summary of request time")
		}
		if change, seconds, found := s.Tail.Longest(timed, tailRise); found {
			// A summary's p99 is that of a typical process in a typical step, which proves less.
			if low, _ := change.Bounds(); low > math.Ln2 && seconds > 0 {
				return breached("%s", describeTail(j, change, seconds))
			}
			return suspect("%s", describeTail(j, change, seconds)).WithRemedy(stalls)
		}
		// The last minutes are tested again at every poll, so their threshold is stricter, and they never roll back.
		latest := j.latestTimed(recentLength)
		if change, seconds, found := s.Tail.Longest(latest, math.Ln2); found {
			return suspect("%s%s", describeTail(j, change, seconds), j.inTheLast(latest)).WithRemedy(stalls)
		}
		if change, seconds, found := s.Tail.Unsettled(timed); found && timed[candidate].Steps() < s.Steps(tailPatience) {
			return waiting("%s", describeTail(j, change, seconds)).
				WithRemedy("The slowest requests look slower, which more data will confirm or rule out")
		}
		return ok()
	},
}

// describeTail is given the change in the share of requests that take over so many seconds or, for 0, in p99.
func describeTail(j *Judgement, change estimate.Estimate, seconds float64) string {
	if seconds == 0 {
		return j.study.Tail.Measure.Name() + " p99 " + higherOrLower(change)
	}
	return fmt.Sprintf("%s of requests take over %s %s", format.Rate(change.Value[candidate]),
		format.Value(seconds, figure.Seconds), j.baselineHad(change.Value[baseline], figure.Ratio))
}

func exportsPercentiles(s *estimate.Study) bool {
	return slices.ContainsFunc([]figure.Measure{figure.TotalTime, s.Deciding}, func(measure figure.Measure) bool {
		return s.Exports(measure.BucketsKey()) || s.Exports(measure.QuantilesKey())
	})
}
