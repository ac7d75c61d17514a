package judge

import (
	"fmt"
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// latency is breached if the deciding measure's mean is clearly worse, and waits
// until its confidence interval shows a gain or no change.
var latency = &check{
	code: "latency", title: "latency", looksFor: "a slower candidate", judges: decidingMean,
	run: func(j *Judgement) result.Finding {
		switch outcome := j.Latency.Outcome(); {
		case outcome.Passes():
			return ok()
		case outcome == result.Worse:
			return slower(j)
		case j.replay:
			return result.Finding{Standing: result.Waiting}
		}
		return whatWouldSettle(j, j.study.Forecast(j.Latency, j.to))
	},
}

// slower is only suspect if the candidate may look slower because it gives fewer fast answers, such as 304s.
func slower(j *Judgement) result.Finding {
	status, shares := j.explainedByStatus(j.Latency, j.timed(), estimate.MinChange)
	if status == "" {
		return breached("%s", j.speed(j.Latency))
	}
	return suspect("%s, but status %s is on %s of requests %s", j.speed(j.Latency), status,
		format.Rate(shares[candidate]), j.baselineHad(shares[baseline], figure.Ratio)).WithRemedy(
		"Such responses are fast, and these timings cannot tell them from full ones: wait until the shares are similar")
}

// explainedByStatus returns the status, if any, without whose loss a change would no longer be clearly above a rise.
func (j *Judgement) explainedByStatus(e estimate.Estimate, sides estimate.Spans, rise float64) (string, [2]float64) {
	status, shares, effect := j.study.Responses.ShrunkStatus(sides, wideStatusGap)
	if low, _ := e.Bounds(); low-effect <= rise {
		return status, shares
	}
	return "", shares
}

// whatWouldSettle says what a confidence interval that is too wide needs.
func whatWouldSettle(j *Judgement, need estimate.Forecast) (f result.Finding) {
	speed := j.speed(j.Latency)
	unproven := speed + ", not proven yet"
	if change, _, _ := j.Latency.Relative(); math.Abs(change) < negligible {
		unproven = "No difference shown yet"
	}
	switch need.Need {
	case estimate.MoreData:
		return waiting("Too little data: needs about %s more", format.Roughly(need.Wait)).SettlesIn(need.Wait)
	case estimate.MoreTime:
		return waiting("%s: needs about %s more", unproven, format.Roughly(need.Wait)).SettlesIn(need.Wait)
	case estimate.CommonRoute:
		f = waiting("The groups have no route in common")
	case estimate.NonZeroTime:
		f = waiting("%s time is reported as zero", j.study.Deciding.Name())
	case estimate.Swap:
		f = swapTheGroups(j, unproven, need.Hosts)
	case estimate.MoreHosts:
		f = waiting("%s: needs more hosts", unproven).
			WithRemedy("Workers differ by about that much by chance, and waiting will not change that")
		if need.Hosts > 0 {
			f.Remedy += fmt.Sprintf(": splitting the workers of about %d hosts would settle it", need.Hosts)
		}
	case estimate.MoreHistory:
		f = waiting("%s, but too little history for a verdict", speed).WithRemedy(
			"Telling a deploy from normal variation needs %s of data before it, and there is %s",
			format.Duration(need.Wait), format.Duration(need.History))
	case estimate.LessDrift:
		f = waiting("%s, within normal variation of %s", speed,
			format.Percent(j.Latency.NoiseMargin+j.Latency.HostMargin+estimate.MinChange))
		if need.Wait > 0 {
			return f.WithRemedy("The comparison will include %s more, which may settle it", format.Duration(need.Wait))
		}
		f.Remedy = "Waiting will not settle it: run both versions side by side, so that they see the same load"
	}
	f.Lasting = true
	return f
}

// swapTheGroups is for an interval that only differences between hosts keep wide. So many hosts would also do, or 0.
func swapTheGroups(j *Judgement, unproven string, hosts int) result.Finding {
	if j.study.Design.Name() == fleet.Crossover {
		return waiting("%s: swap the groups again", unproven).
			WithRemedy("A host runs a little faster or slower after each restart, and only more swaps average that out")
	}
	f := waiting("%s: swap the groups", unproven).WithRemedy("The hosts differ too much, and waiting will not " +
		"change that. Swap the groups, or split the workers of each host")
	if hosts > 0 {
		f.Remedy += fmt.Sprintf("; or use more hosts, about %d in each group", hosts)
	}
	return f
}
