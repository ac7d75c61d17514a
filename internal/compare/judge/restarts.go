package judge

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
)

// restarts catches the crash loops that nothing counts as crashes, such as an exit at boot or a
// failed liveness probe. A lone restart is only a note.
var restarts = &check{
	code: "restarts", title: "restarts", looksFor: "a restart loop",
	judges: figure.Key{Measure: figure.Restarts, Stat: figure.Events}, lasting: true,
	run: func(j *Judgement) result.Finding {
		c := j.study.Restarts(j.to, isRestart)
		excess := c.Count[candidate] - 2*c.Expected() - 1
		if !(excess > float64(j.budget.MaxCrashes)) {
			return ok()
		}
		f := suspect("%.0f unexplained restarts %s: find the cause, or accept them with --max-crashes %.0f",
			c.Count[candidate], j.baselineHad(c.Count[baseline], figure.Count), math.Ceil(excess))
		for _, restart := range j.study.Past.Restarts[candidate] {
			f.Subjects = append(f.Subjects, restart.Host.Name)
		}
		return f
	},
}

func isRestart(c lifecycle.Change) bool { return c.Kind != lifecycle.WorkerReplaced }
