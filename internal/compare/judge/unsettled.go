package judge

import (
	"fmt"
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// unsettled says what a confidence interval that reaches past its budget needs.
func (j *Judgement) unsettled(b budget, e estimate.Estimate) result.Finding {
	if j.replay {
		return result.Finding{Standing: result.Waiting}
	}
	need := b.Forecast(e, b.limit, b.breach, j.to)
	if need.Need == estimate.Swap && j.warmingUp() {
		return waiting("%s, not proven yet", b.describe(e)) // the groups may just have been swapped
	}
	f := j.whatWouldSettle(b, e, need)
	f.Lasting = need.Hopeless
	return f
}

func (j *Judgement) whatWouldSettle(b budget, e estimate.Estimate, need estimate.Forecast) result.Finding {
	unproven := b.describe(e) + ", not proven yet"
	if change, _, _ := e.Relative(); b.Cost != j.study.Costs.Time {
		unproven = costName(b.Cost) + " not proven under +" + format.Percent(math.Expm1(b.limit))
	} else if math.Abs(change) < negligible {
		unproven = "No difference shown yet"
	}
	byWaiting := "waiting may not settle it"
	if need.Hopeless {
		byWaiting = "waiting will not change that"
	}
	switch need.Need {
	case estimate.MoreData:
		return waiting("Too little data: needs about %s more", format.Roughly(need.Wait)).SettlesIn(need.Wait)
	case estimate.MoreTime:
		if need.Wait == 0 {
			return waiting("%s: needs more data", unproven).WithRemedy("A change this small may need more hosts too")
		}
		return waiting("%s: needs about %s more", unproven, format.Roughly(need.Wait)).SettlesIn(need.Wait)
	case estimate.CommonRoute:
		return waiting("The groups have no route in common")
	case estimate.NonZeroTime:
		return waiting("%s is reported as zero", costName(b.Cost))
	case estimate.Swap:
		return swapTheGroups(j, unproven, byWaiting, need.Hosts)
	case estimate.MoreHosts:
		f := waiting("%s: needs more hosts", unproven).
			WithRemedy("Workers differ by about that much by chance, and %s", byWaiting)
		if need.Hosts > 0 {
			f.Remedy += fmt.Sprintf(": splitting the workers of about %d hosts would settle it", need.Hosts)
		}
		return f
	case estimate.MoreHistory:
		return waiting("%s, but too little history for a verdict", b.describe(e)).WithRemedy(
			"Telling a deploy from normal variation needs %s of data before it, and there is %s",
			format.Duration(need.Wait), format.Duration(need.History))
	}
	margin := math.Hypot(e.NoiseMargin, e.HostMargin)
	f := waiting("%s, within normal variation of %s", b.describe(e), format.Percent(margin))
	if need.Hopeless {
		return f.WithRemedy("Waiting will not settle it: run both versions side by side, so that they see the same load")
	}
	return f.WithRemedy("The comparison will include %s more, which may settle it", format.Duration(need.Wait))
}

// swapTheGroups is for an interval that differences between hosts keep wide. So many hosts would also do, or 0.
func swapTheGroups(j *Judgement, unproven, byWaiting string, hosts int) result.Finding {
	if j.study.Design.Name() == fleet.Crossover {
		return waiting("%s: swap the groups again", unproven).
			WithRemedy("A host runs a little faster or slower after each restart, and more swaps average that out")
	}
	f := waiting("%s: swap the groups", unproven).
		WithRemedy("The hosts differ too much, and %s. Swap the groups, or split the workers of each host", byWaiting)
	if hosts > 0 {
		f.Remedy += fmt.Sprintf("; or use more hosts, about %d in each group", hosts)
	}
	return f
}
