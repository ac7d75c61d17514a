package judge

import (
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	freshLength  = 5 * time.Minute // a regression this young blocks the rollout, but does not roll it back
	recentLength = 15 * time.Minute
)

// recentLengths are the slices of time that end now.
var recentLengths = []time.Duration{freshLength, recentLength, time.Hour, 4 * time.Hour}

// recent holds the last minutes and hours to every budget, since a long good window would hide a new regression.
// A breach stands until the candidate is deployed again.
var recent = &check{
	code: "recent", title: "recent time", looksFor: "a slowdown in the last minutes or hours", shows: decidingMean,
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Recent },
	run: func(j *Judgement) result.Finding {
		if !j.study.Exports(string(j.study.Deciding)) {
			return notExported("request timings")
		}
		worst := ok()
		for _, b := range j.budgets() {
			for _, length := range recentLengths {
				if f := j.lately(b, length, j.to, true); byUrgency(f.Standing, worst.Standing) > 0 {
					worst = f
				}
			}
		}
		j.rememberBreaches()
		if deploy, _ := j.study.LastDeploy(j.to); worst.Standing != result.Breached && j.breach.at > deploy.Step {
			worst = j.breach.Finding.WithRemedy("That stands until the next deploy; or start over with %s", j.words.StartOver)
		}
		return j.unlessSaid(worst)
	},
}

// lately judges one cost over so much time before step to, and since the candidate's last deploy.
// Unless that is now, it looks only for a breach.
func (j *Judgement) lately(b budget, length time.Duration, to int64, now bool) result.Finding {
	s, limit := j.study, b.limit
	sides, timed := s.Latest(to, length), s.Design.Timed(to)
	deploy, _ := s.LastDeploy(to)
	sides[candidate].From = max(sides[candidate].From, timed[candidate].From, deploy.Step)
	if length <= recentLength {
		limit *= smallSlice
	} else if !s.Design.Running(baseline) {
		return ok() // hours after a deploy, the time of day has changed the load
	}
	if change := b.Roughly(sides); sides[candidate] == timed[candidate] || !(change > limit || now && change > limit/2) {
		return ok()
	}
	e := b.OverSlice(sides, len(recentLengths))
	slice := estimate.Slice{Estimate: e, Rest: b.Roughly(timed) - b.Roughly(sides) + e.LogRatio}
	standing, text := objection(slice, limit), b.describe(e)+j.inTheLast(sides)
	if !now {
		text = b.describe(e) + " in the " + j.length(sides[candidate].Steps()) + " to " + format.Clock(s.Time(to), s.Zone)
	}
	switch {
	case standing == result.OK:
		return ok()
	case standing == result.Suspect:
		return suspect("%s", text).
			WithRemedy("The candidate has changed since the window began: find why, and start over with %s", j.words.StartOver)
	case length == freshLength:
		return suspect("%s", text).WithRemedy("If that lasts %s, the verdict is to roll back", format.Duration(recentLength))
	}
	b.breach = max(b.breach, limit)
	return j.harm(b, e, sides, standing, text)
}

// pastBreach is the last breach that a slice of time has shown.
type pastBreach struct {
	result.Finding
	budget   budget
	at       int64 // the step at which the slice ended, or 0
	searched int64 // the last step that has been looked at
}

// rememberBreaches looks back, as far as it has not yet. A baseline that lies in the past is too weak a guide for that.
func (j *Judgement) rememberBreaches() {
	oldest, budgets := max(j.breach.searched, j.study.Window.From), j.budgets()
	j.breach.searched = j.to
	for to := j.to; to > oldest && j.study.Design.Running(baseline); to-- {
		for _, b := range budgets {
			for _, length := range recentLengths[1:] {
				if f := j.lately(b, length, to, false); f.Standing == result.Breached {
					j.breach.Finding, j.breach.budget, j.breach.at = f, b, to
					return
				}
			}
		}
	}
}
