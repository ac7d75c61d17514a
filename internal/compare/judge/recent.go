package judge

import (
	"math"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	freshLength  = 5 * time.Minute // a regression this young blocks the rollout, but does not roll it back
	recentLength = 15 * time.Minute

	// hostDrift is how far hosts may move apart for an hour or so of a day, as when a neighbour gets busy.
	hostDrift = 0.08
)

// recentLengths are the slices of time that end now.
var recentLengths = []time.Duration{freshLength, recentLength, time.Hour, 4 * time.Hour}

// recent holds the last minutes and hours to every budget, since a long good window would hide a new regression.
var recent = &check{
	code: "recent", title: "recent time", looksFor: "a slowdown in the last minutes or hours", shows: decidingMean,
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Recent },
	run: func(j *Judgement) result.Finding {
		if !j.study.Exports(string(j.study.Deciding)) {
			return notExported("request timings")
		}
		j.breach.follow(j)
		worst := ok()
		for _, b := range j.budgets() {
			for _, length := range recentLengths {
				if f := j.lately(b, length, j.to, true); byUrgency(f.Standing, worst.Standing) > 0 {
					worst = f
				}
			}
		}
		if j.breach.at > 0 && worst.Standing != result.Breached {
			worst = j.breach.WithRemedy(
				"That stands until a deploy is shown to fix it; or start over with %s", j.words.StartOver)
		}
		return j.unlessSaid(worst)
	},
}

// lately judges one cost over so much time before step to. Unless that is now, it looks only for a breach.
func (j *Judgement) lately(b budget, length time.Duration, to int64, now bool) result.Finding {
	s := j.study
	sides, timed := s.Latest(to, length), s.Design.Timed(to)
	sides[candidate].From = max(sides[candidate].From, timed[candidate].From, j.breach.fixed)
	if length > recentLength && !s.Design.Running(baseline) || sides[candidate] == timed[candidate] {
		return ok() // hours after a deploy, the time of day has changed the load
	}
	drift := hostDrift
	if length <= recentLength {
		b, drift = b.doubled(), 0
	}
	change := b.Roughly(sides)
	if !(change > b.breach+drift || now && change > b.limit/2) {
		return ok()
	}
	e := b.OverSlice(sides, len(recentLengths))
	e.HostMargin = math.Hypot(e.HostMargin, drift)
	standing, text := b.objection(estimate.Slice{Estimate: e, Rest: e.LogRatio - change + b.Roughly(timed)}), ""
	switch {
	case standing == result.OK:
		return ok()
	case now:
		text = b.describe(e) + j.inTheLast(sides)
	default:
		text = b.describe(e) + " in the " + j.length(sides[candidate].Steps()) + " to " + format.Clock(s.Time(to), s.Zone)
	}
	f := j.harm(b, e, sides, standing, text)
	switch {
	case standing == result.Suspect:
		f.Remedy = "The candidate has changed since the window began: find why, and start over with " + j.words.StartOver
	case length == freshLength:
		f.Standing, f.Remedy = result.Suspect, "If that lasts "+format.Duration(recentLength)+", the verdict is to roll back"
	}
	return f
}
