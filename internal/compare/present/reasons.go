package present

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/judge"
	"jitdash/internal/format"
)

// HeadlineWidth is what 80 columns leave beside the longest verdict.
const HeadlineWidth = 63

// Reasons explains the verdict. The first is a line that can stand alone: the
// weightiest cause, or else a summary.
func (w Words) Reasons() []string {
	j := w.Judgement
	var reasons, remedies []string
	for _, c := range told(j) {
		reasons = append(reasons, w.Check(c))
		if remedy := w.Remedy(c); remedy != "" && c.Standing == judge.Suspect {
			remedies = append(remedies, remedy)
		} else if remedy != "" {
			reasons = append(reasons, remedy)
		}
	}
	switch j.Verdict {
	case estimate.Unknown:
		return reasons // the figures may be stale, so they get no summary
	case estimate.Undecided:
		reasons = append(reasons, remedies...)
	}
	switch {
	case len(reasons) > 0 && !j.Latency.Outcome().Good():
	case len(reasons) > 0 && len(reasons[0]+"; "+w.speed(j.Latency)) <= HeadlineWidth:
		reasons[0] += "; " + w.speed(j.Latency)
	default:
		reasons = append(reasons, w.summary())
	}
	if change, low, high := j.Latency.Relative(); !math.IsNaN(change) {
		e, interval := j.Latency, " ("+format.Interval(low, high)+")"
		if math.IsNaN(low + high) {
			interval = ""
		}
		reasons = append(reasons, fmt.Sprintf("%s mean: %s against %s, %s%s over %s%s", timeLabels[w.Deciding],
			seconds(e.Value[candidate]), seconds(e.Value[baseline]), format.Change(change, low, high), interval,
			format.Duration(w.Duration(int64(e.Steps))), rawGap(e)))
	}
	return reasons
}

// told returns the checks that the reasons speak of, the most pressing first. Of
// those that wait, the first stands for all, and only if nothing else has decided.
func told(j *judge.Judgement) []judge.Check {
	least := map[estimate.Outcome]judge.Standing{estimate.Unknown: judge.CannotTell, estimate.Worse: judge.Suspect}
	latency := j.Check(judge.Latency)
	checks := slices.DeleteFunc(slices.Clone(j.Checks), func(c judge.Check) bool {
		// When the last minutes are the whole window, they say nothing new.
		repeats := c.Code == judge.Recent && c.Standing == latency.Standing && c.Change.Steps == latency.Change.Steps
		return repeats || c.Standing < max(least[j.Verdict], judge.Waiting)
	})
	slices.SortStableFunc(checks, func(x, y judge.Check) int { return int(y.Standing - x.Standing) })
	if first := slices.IndexFunc(checks, func(c judge.Check) bool { return c.Standing == judge.Waiting }); first >= 0 {
		return checks[:first+1]
	}
	return checks
}

func (w Words) speed(e estimate.Estimate) string {
	if e.Outcome() == estimate.NoChange {
		return timeLabels[w.Deciding] + " time within " + wholePercent(estimate.NoChangeMargin)
	}
	return timeLabels[w.Deciding] + " time " + higherOrLower(e)
}

func (w Words) summary() string {
	j := w.Judgement
	parts := []string{w.speed(j.Latency)}
	if j.Check(judge.Memory).Standing != judge.NotExported {
		parts = append(parts, "memory "+w.againstBudget(j.MemoryUse))
	}
	uncounted, _ := judge.Lacking(judge.CrashData, w.Sides[candidate], w.To)
	if n := j.CrashCounts.Count[candidate]; n > 0 {
		parts = append(parts, crashes(n))
	} else if j.Check(judge.Crashes).Standing != judge.NotExported && uncounted == nil {
		parts = append(parts, "no crashes")
	}
	return strings.Join(parts, ", ")
}

// againstBudget spells a change in memory, and the budget if it is a rise.
func (w Words) againstBudget(memory estimate.Estimate) string {
	text, budget := higherOrLower(memory), w.Budget.MemoryShare(memory)
	change, _, _ := memory.Relative()
	if w.Budget.MemoryBytes > 0 && change >= 0.005 {
		rise := memory.Value[candidate] - memory.Value[baseline]
		return format.Bytes(rise) + " higher (budget " + format.Bytes(w.Budget.MemoryBytes) + ")"
	}
	if change < 0.005 && change <= budget {
		return text
	}
	if math.Abs(change-budget) < 0.005 {
		text = fmt.Sprintf("%.1f%% higher", change*100) // enough to show on which side it lies
	}
	return text + " (budget " + percentSetting(budget) + ")"
}
