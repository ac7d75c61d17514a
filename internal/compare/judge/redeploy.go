package judge

import (
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// redeploy blocks the rollout after another deploy, until the time since then would pass by itself.
var redeploy = &check{
	code: "redeploy", title: "later deploy", looksFor: "a later deploy that lost the gain", shows: decidingMean,
	run: func(j *Judgement) result.Finding {
		s, at := j.study, j.study.Past.Redeploy
		steps := j.to - s.StepAt(at)
		if at.IsZero() || steps <= 0 || !s.Design.Running(baseline) || j.warmingUp() {
			return ok()
		}
		if s.Mean(s.Deciding, s.Design.Latest(j.to, steps)).Outcome().Passes() {
			return ok()
		}
		return suspect("No gain shown since the deploy at %s: judge it alone with --since", format.Clock(at, s.Zone))
	},
}
