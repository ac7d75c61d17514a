package judge

import (
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// budget is how far one cost may rise. The same rule judges every cost, over the window and on each slice of it.
type budget struct {
	*estimate.Cost
	limit  float64 // ln(candidate ÷ baseline), which the whole confidence interval must lie below
	breach float64 // the whole interval above this rolls back
	// onlySigns is set where traffic cannot be expected to bound the cost, so that only a sign of a rise blocks.
	onlySigns bool

	describe func(estimate.Estimate) string // "CPU per request 12% higher"
	remedy   string                         // for a rise; it may be ""
}

// budgets returns all that can be judged.
func (j *Judgement) budgets() []budget {
	return slices.Concat(
		[]budget{j.timeBudget()}, j.surplusBudgets(), j.responseBudgets(), j.cpuBudgets(), j.stallBudgets())
}

// figure names the row that shows the cost.
func (b budget) figure() figure.Key {
	if b.Edge > 0 || b.IsP99() {
		return figure.Key{Measure: b.Measure, Stat: figure.P99}
	}
	return b.Measure.Mean()
}

// bound judges some costs over the whole window, and returns the most urgent finding.
func (j *Judgement) bound(budgets ...budget) result.Finding {
	worst := ok()
	for _, b := range budgets {
		if f := j.boundOne(b); byUrgency(f.Standing, worst.Standing) >= 0 {
			worst = f
		}
	}
	worst = j.unlessSaid(worst)
	j.worstCost = slices.MaxFunc([]result.Standing{j.worstCost, worst.Standing}, byUrgency)
	return worst
}

func (j *Judgement) boundOne(b budget) result.Finding {
	sides := j.timed()
	if b.onlySigns && !(b.Roughly(sides) > b.limit/2) {
		return ok()
	}
	e := b.Over(sides)
	rise, low, high := unexcused(e)
	switch {
	case low > b.breach:
		return j.harm(b, e, sides, result.Breached, b.describe(e))
	case high <= b.limit:
		return ok()
	case rise > b.limit && low > 0:
		return j.harm(b, e, sides, result.Suspect, b.describe(e))
	case !b.onlySigns:
		return j.unsettled(b, e)
	case rise > max(b.limit, e.HostMargin):
		return waiting("%s", b.describe(e)).WithRemedy("More data will confirm that or rule it out")
	}
	return ok()
}

// doubled returns the budget of a route or of a few minutes, which vary for reasons of their own.
func (b budget) doubled() budget {
	b.limit *= 2
	b.breach = max(b.breach, b.limit)
	return b
}

// objection judges a slice, which need not be proved. It objects if it is surely over budget, or if it looks so and
// is surely unlike the rest. A breach takes as many requests as a pass does.
func (b budget) objection(s estimate.Slice) result.Standing {
	switch rise, low, _ := unexcused(s.Estimate); {
	case low > b.breach && s.SmallerCount() >= estimate.MinRequests:
		return result.Breached
	case rise > b.limit && (low > b.limit || s.LogRatio-s.NoiseMargin > s.Rest):
		return result.Suspect
	}
	return result.OK
}

// unexcused returns a change and its confidence interval as logarithms, less what is not the candidate's doing.
func unexcused(e estimate.Estimate) (rise, low, high float64) {
	low, high = e.Bounds()
	return e.LogRatio - e.Excused, low - e.Excused, high - e.Excused
}

// harm makes the finding for a cost that has risen. It is no breach if the baseline may only look faster because it
// gives more fast answers: 304s, or a load tester's.
func (j *Judgement) harm(
	b budget, e estimate.Estimate, sides estimate.Spans, standing result.Standing, text string,
) result.Finding {
	if standing == result.Breached {
		_, low, _ := unexcused(e)
		status, shares, effect := j.study.Responses.ShrunkStatus(sides, wideStatusGap)
		if status != "" && low-effect <= b.breach {
			return j.fewerFastAnswers(text, status, shares)
		}
		if j.study.Surplus.FlattersBaseline(sides) {
			return suspect("%s, on routes that the baseline gets more of", text).WithRemedy(loadTester)
		}
	}
	return result.Finding{Standing: standing, Text: text, Remedy: b.remedy, Figure: b.figure()}
}

// stopped withholds the verdict if a side has stopped reporting a cost, or only the baseline reports it.
func (j *Judgement) stopped(budgets []budget, what string) (result.Finding, bool) {
	for _, side := range []int{candidate, baseline} {
		if len(budgets) > 0 && budgets[0].Stopped(side, j.to) {
			return cannotTell("No %s from %s", what, j.words.Hosts[side]).
				WithRemedy("Both groups must export the same metrics: compare them with jitdash doctor"), true
		}
	}
	return ok(), false
}

// unlessSaid marks a finding as a repeat if an earlier cost stands as badly, since costs tend to rise together.
func (j *Judgement) unlessSaid(f result.Finding) result.Finding {
	f.Repeats = f.Standing.Blocks() && byUrgency(j.worstCost, f.Standing) >= 0
	return f
}

func byUrgency(a, b result.Standing) int { return a.Urgency() - b.Urgency() }

// markCost lets a cost's figure show how it stands to its budget.
func markCost(found result.Standing, c *result.Comparison) {
	switch {
	case found == result.Breached:
		c.Standing = result.OverBudget
	case found == result.Suspect:
		c.Standing = result.Suspect
	case found == result.OK && c.Outcome == result.Worse:
		c.Standing = result.InBudget
	}
}
