package judge

import (
	"math"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	recentLength = 15 * time.Minute
	freshLength  = 5 * time.Minute // a regression this young blocks the rollout, but does not roll it back
	recentLimit  = 0.10
)

// recent catches a new regression that a long good window would hide: the deciding
// measure's change over the last minutes is clearly above recentLimit.
var recent = &check{
	code: "recent", title: "last 15m", looksFor: "a slowdown in the last minutes", shows: decidingMean,
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Recent },
	run: func(j *Judgement) result.Finding {
		s, f := j.study, ok()
		if !s.Exports(string(s.Deciding)) {
			return notExported("request timings")
		}
		// A span that the regression only partly fills has a wide confidence interval, so shorter ones are tried too.
		for _, length := range []time.Duration{recentLength, recentLength * 2 / 3, freshLength} {
			sides := j.latestTimed(length)
			change, above := s.MeanAbove(s.Deciding, sides, recentLimit)
			if above {
				if status, _ := j.explainedByStatus(change, sides, recentLimit); status == "" && length != freshLength {
					return slowdown(j, result.Breached, change, sides)
				}
				return slowdown(j, result.Suspect, change, sides).
					WithRemedy("If the slowdown lasts %s, the verdict is to roll back", format.Duration(recentLength))
			}
			// Differences between hosts could explain the change, but not that it has risen so far above the window's.
			worsened := change.LogRatio-change.NoiseMargin > max(j.Latency.LogRatio+math.Log1p(recentLimit), 0)
			if worsened && f.Standing == result.OK {
				f = slowdown(j, result.Suspect, change, sides).
					WithRemedy("The candidate has slowed since the window began: find what changed, and start over with --since")
			}
		}
		return f
	},
}

func slowdown(j *Judgement, standing result.Standing, change estimate.Estimate, sides estimate.Spans) result.Finding {
	f := result.Finding{Standing: standing, Text: j.speed(change) + j.inTheLast(sides)}
	// When the last minutes are the whole window, they say nothing new.
	f.Repeats = change.Steps == j.Latency.Steps && j.Of(j.study.Deciding).Standing == standing
	return f
}
