package judge

import (
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const holeShare = 0.10 // of the window

// holes is suspect if the candidate has no data for a part of the window in which the baseline has:
// it was down, or ran unseen. After a gap that both share, it waits until some data is recent.
var holes = &check{
	code: "holes", title: "data gaps", looksFor: "long gaps in the candidate's data", shows: figure.Throughput.Mean(),
	run: func(j *Judgement) result.Finding {
		if j.activity[baseline].Lost() || j.activity[candidate].Lost() {
			return ok() // a side that is silent now has a check of its own
		}
		s, sides := j.study, j.watched()
		missing := s.Sides[baseline].SeenShare(sides[baseline]) - s.Sides[candidate].SeenShare(sides[candidate])
		steps := math.Round(missing * float64(sides[candidate].Steps()))
		if missing >= holeShare && steps >= estimate.MinSteps {
			return suspect("No data from %s for %s of the window", j.words.Hosts[candidate], j.length(int64(steps))).
				WithRemedy("What it did then is unknown: find the cause, and start over with %s", j.words.StartOver)
		}
		latest := s.Design.Latest(j.to, 3*estimate.MinSteps)[candidate]
		seen := int64(math.Round(s.Sides[candidate].SeenShare(latest) * float64(latest.Steps())))
		if latest.Steps() == 3*estimate.MinSteps && seen < estimate.MinSteps {
			wait := s.Duration(estimate.MinSteps - seen)
			return waiting("The data has only just come back: needs %s more", format.Duration(wait)).SettlesIn(wait)
		}
		return ok()
	},
}
