package notes

import (
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/judge"
)

// Progress is how far a wait has come: for warm-up to end, or else for a verdict.
type Progress struct {
	WarmingUp  bool
	Past, Left time.Duration
}

// ProgressOf reports whether time alone stands before a verdict, if the estimate and
// its noise stay as they are. Warm-up ends whatever else holds the verdict.
func ProgressOf(c Case) (Progress, bool) {
	j := c.Judgement
	if j.Verdict != estimate.Undecided {
		return Progress{}, false
	}
	if warmup := j.Check(judge.Warmup); warmup.Standing == judge.Waiting {
		return Progress{true, max(c.Warmup-warmup.Length, 0), warmup.Length}, warmup.Cause != judge.TooYoung
	}
	p := Progress{Past: c.Duration(int64(j.Latency.Steps))}
	for _, check := range j.Checks {
		switch need := check.Forecast.Need; {
		case check.Standing < judge.Waiting:
		case need == estimate.MoreData || need == estimate.MoreTime:
			p.Left = max(p.Left, check.Forecast.Wait)
		case check.Standing == judge.Waiting && check.Length > 0:
			p.Left = max(p.Left, check.Length)
		default:
			return Progress{}, false
		}
	}
	return p, p.Left > 0
}
