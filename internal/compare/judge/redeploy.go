package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// redeploy holds the time since a deploy of both sides to every budget. The evidence from before it still counts.
var redeploy = &check{
	code: "redeploy", title: "later deploy", looksFor: "a later deploy that lost the gain", shows: decidingMean,
	run: func(j *Judgement) result.Finding {
		s := j.study
		deploy, found := s.LastDeploy(j.to)
		if !found || deploy.Alone || j.warmingUp() {
			return ok()
		}
		sides, since := s.Design.Latest(j.to, j.to-deploy.Step), " since the deploy at "+format.Clock(deploy.Time, s.Zone)
		if steps := s.Costs.Time.Over(sides).Steps; steps < estimate.MinSteps {
			wait := s.Duration(int64(estimate.MinSteps - steps))
			return waiting("Too little data%s: needs %s more", since, format.Duration(wait)).SettlesIn(wait)
		}
		for _, b := range j.budgets() {
			slice := estimate.Slice{Estimate: b.OverSlice(sides, len(recentLengths)), Rest: b.Over(j.timed()).LogRatio}
			if rise, _, _ := unexcused(slice.Estimate); rise > b.limit && b.objection(slice) != result.OK {
				// The check of recent time gives the breach, once the slice is long enough.
				f := suspect("%s%s", b.describe(slice.Estimate), since).WithRemedy("Judge that deploy alone with --since")
				return j.unlessSaid(f)
			}
		}
		return ok()
	},
}
