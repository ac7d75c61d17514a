package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// redeploy holds the time since a deploy of both sides to every budget. The evidence from before it
// still counts, unless a cost was breached then: that one must be proved again.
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
		worst := ok()
		for _, b := range j.budgets() {
			e := b.OverSlice(sides, len(recentLengths))
			slice := estimate.Slice{Estimate: e, Rest: b.Over(j.timed()).LogRatio}
			_, _, high := unexcused(e)
			switch {
			case objection(slice, b.limit) != result.OK:
				// The check of recent time gives the breach, once the slice is long enough.
				return j.unlessSaid(suspect("%s%s", b.describe(e), since).WithRemedy("Judge that deploy alone with --since"))
			case b.Cost == j.breach.budget.Cost && !b.onlySigns && !(high <= b.limit):
				worst = suspect("%s, and no recovery is proven%s", j.breach.Text, since)
			}
		}
		return worst
	},
}
