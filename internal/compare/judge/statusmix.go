package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	leastStatusGap = 0.01 // between the shares, if the candidate's is twice the baseline's
	wideStatusGap  = 0.05 // whatever their ratio
)

// statusMix catches a candidate that turns requests away: redirects, 401s, 404s and 429s are fast, and are not errors.
var statusMix = &check{
	code: "status_mix", title: "statuses", looksFor: "more redirects or refusals",
	run: func(j *Judgement) result.Finding {
		if !j.study.Exports(fleet.StatusesKey) {
			return notExported("an HTTP status on the requests")
		}
		when, latest := "", j.latest(recentLength)
		status, r := j.study.Responses.GrownStatus(j.watched(), statusMatters)
		if status == "" {
			when = j.inTheLast(latest)
			status, r = j.study.Responses.GrownStatus(latest, statusMatters)
		}
		if status == "" {
			return ok()
		}
		return suspect("Status %s on %s of requests %s%s",
			status, format.Rate(r.Value[candidate]), j.baselineHad(r.Value[baseline], figure.Ratio), when).
			WithRemedy("Such responses are fast, but are no gain: find why there are more of them")
	},
	// Fast refusals look like speed wherever they cannot be told from full responses.
	mark: func(found result.Standing, c *result.Comparison) {
		timing := c.Unit == figure.Seconds || c.Measure == figure.CPU
		if found == result.Suspect && timing && !c.ByStatus && c.Outcome == result.Better {
			c.Standing = result.Unclear
		}
	},
}

func statusMatters(r estimate.Rates) bool {
	gap := r.Value[candidate] - r.Value[baseline]
	wide := gap >= wideStatusGap || gap >= leastStatusGap && r.Exceeds(candidate, 2)
	return wide && r.Events[candidate] >= estimate.MinRefusals
}
