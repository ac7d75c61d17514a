package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/format"
)

// headlineWidth is what 80 columns leave beside the longest verdict.
const headlineWidth = 63

// reasons explains a verdict. The first is a line that can stand alone: the
// weightiest cause, or else a summary.
func (a *analysis) reasons(j *judgement) []string {
	var causes []string
	if j.state == Worse {
		causes = a.failures(j)
	}
	causes = append(causes, a.doubts(j)...)
	if j.state == Unknown {
		return append(causes, a.failures(j)...) // the figures may be stale, so they get no summary
	}
	causes = slices.Concat(causes, a.alarms(j, Suspect), j.holds, a.waits(j))

	var reasons []string
	switch summary := a.summary(j); {
	case len(causes) == 0:
		reasons = []string{summary}
	case j.deciding.outcome() == Better || j.deciding.outcome() == NoChange:
		reasons = causes
		if line := causes[0] + "; " + a.speed(j.deciding); len(line) <= headlineWidth {
			reasons[0] = line
		} else {
			reasons = append(reasons, summary)
		}
	default:
		reasons = causes
	}
	if evidence := a.evidence(j.deciding); evidence != "" {
		reasons = append(reasons, evidence)
	}
	return reasons
}

// measureName spells the deciding measure for the start of a sentence.
func (a *analysis) measureName() string { return measureLabels[a.deciding] + " time" }

// higherOrLower spells a change: "17% lower".
func higherOrLower(e estimate) string {
	change, _, _ := e.relative()
	switch {
	case change >= 9.5:
		return format.Value(change+1, "count") + " times as high"
	case math.Abs(change) < 0.005:
		return "level"
	case change < 0:
		return wholePercent(change) + " lower"
	}
	return wholePercent(change) + " higher"
}

func (a *analysis) speed(e estimate) string {
	if e.outcome() == NoChange {
		return a.measureName() + " within " + wholePercent(noChangeMargin)
	}
	return a.measureName() + " " + higherOrLower(e)
}

func (a *analysis) summary(j *judgement) string {
	parts := []string{a.speed(j.deciding)}
	if j.guardrails.Memory != NotExported {
		parts = append(parts, "memory "+a.againstBudget(j.memory))
	}
	if crashes := int(j.crashes.count[candidate]); crashes > 0 {
		parts = append(parts, format.Count(crashes, "crash", "crashes"))
	} else if j.guardrails.Crashes != NotExported {
		parts = append(parts, "no crashes")
	}
	return strings.Join(parts, ", ")
}

// againstBudget spells a change in memory, and the budget if it is a rise.
func (a *analysis) againstBudget(memory estimate) string {
	text, budget := higherOrLower(memory), percentSetting(a.budget.MaxMemoryIncrease)
	change, _, _ := memory.relative()
	if change < 0.005 && change <= a.budget.MaxMemoryIncrease {
		return text
	}
	if math.Abs(change-a.budget.MaxMemoryIncrease) < 0.005 {
		text = fmt.Sprintf("%.1f%% higher", change*100) // enough to show on which side it lies
	}
	return text + " (budget " + budget + ")"
}

// percentSetting spells a share that the user chose, with all its digits.
func percentSetting(share float64) string { return fmt.Sprintf("%.4g%%", share*100) }

func (a *analysis) evidence(e estimate) string {
	change, low, high := e.relative()
	if !Number(change).Known() {
		return ""
	}
	text := fmt.Sprintf("%s mean: %s against %s, %s", measureLabels[a.deciding],
		format.Value(e.value[candidate], "seconds"), format.Value(e.value[baseline], "seconds"), format.Change(change, low, high))
	if interval := format.Interval(low, high); interval != format.Missing {
		text += " (" + interval + ")"
	}
	return text + " over " + format.Duration(a.duration(int64(e.steps)))
}

// failures lists what calls for a rollback.
func (a *analysis) failures(j *judgement) []string {
	failures := a.alarms(j, Breached)
	if j.deciding.outcome() != Worse {
		return failures
	}
	if j.guardrails.Recent == Breached && j.recent.steps == j.deciding.steps {
		failures = failures[:len(failures)-1] // the last minutes are the whole window
	}
	return slices.Insert(failures, 0, a.speed(j.deciding))
}

// alarms explains the guardrails that have a given standing.
func (a *analysis) alarms(j *judgement, standing Guardrail) []string {
	var alarms []string
	other := a.otherSide()
	if j.guardrails.Crashes == standing {
		alarms = append(alarms, fmt.Sprintf("%s (%s %s)",
			format.Count(int(j.crashes.count[candidate]), "crash", "crashes"), other, format.Value(j.crashes.count[baseline], "count")))
	}
	if rates := j.errors.cause.value; j.guardrails.Errors == standing {
		text := fmt.Sprintf("Error rate %s (%s %s)", format.Value(rates[candidate], "ratio"), other, format.Value(rates[baseline], "ratio"))
		if j.errors.lately {
			text += " in the last " + format.Duration(a.duration(a.latest(a.window.to, recentLength)[candidate].steps()))
		}
		alarms = append(alarms, text)
	}
	if j.guardrails.Memory == standing {
		alarms = append(alarms, "Memory "+a.againstBudget(j.memory))
	}
	if j.guardrails.Recent == standing {
		alarms = append(alarms, a.speed(j.recent)+" in the last "+format.Duration(j.recentLength))
	}
	return alarms
}

// otherSide introduces the baseline's figure, in brackets after the candidate's.
func (a *analysis) otherSide() string {
	if a.rollout != nil {
		return "was"
	}
	return sideNames[baseline]
}

// doubts lists why the data cannot carry a verdict.
func (a *analysis) doubts(j *judgement) []string {
	doubts := slices.Clone(a.Faults)
	for side, p := range j.pulse {
		if p.lost() {
			doubts = append(doubts, a.describeLoss(side, p))
		}
	}
	for _, l := range j.lapses {
		doubts = append(doubts, a.describeLapse(l))
	}
	if a.jitOff {
		doubts = append(doubts, "The JIT is off in "+a.title(candidate)+", as in the baseline")
	}
	return doubts
}

// title names a side for a sentence.
func (a *analysis) title(side int) string {
	if a.rollout != nil {
		return "the hosts"
	}
	return cmp.Or(a.groups[side].name, "the "+sideNames[side])
}

// role says which side something happened on, for a sentence.
func (a *analysis) role(side int) string {
	if a.rollout != nil {
		return a.groups[side].name + " the deploy"
	}
	return "in the " + sideNames[side]
}

func (a *analysis) describeLoss(side int, p pulse) string {
	g := a.groups[side]
	what, series := "data", g.requests
	switch p {
	case idle:
		what = "traffic"
	case untimed:
		what, series = strings.Replace(a.measureName(), "Total", "total", 1), g.timed
	}
	if a.rollout != nil && side == baseline {
		return "No " + what + " before the deploy"
	}
	for step := a.window.to - 1; step >= a.window.from; step-- {
		if series.At(step) > 0 || p == silent && series.Has(step) {
			return fmt.Sprintf("No %s from %s for %s", what, a.title(side), format.Duration(a.duration(a.window.to-step-1)))
		}
	}
	return strings.TrimSpace(fmt.Sprintf("No %s from %s %s", what, a.title(side), g.Selector))
}

// waits lists what an undecided verdict is waiting for.
func (a *analysis) waits(j *judgement) []string {
	if j.state != Undecided {
		return nil
	}
	var waits []string
	switch outcome := j.deciding.outcome(); {
	case j.warming():
		waits = append(waits, a.describeWarmup())
	case outcome == Undecided || outcome == Unknown:
		waits = append(waits, a.describeWait(j.deciding)...)
	case j.guardrails.Errors == OK && j.errors.whole.tooEarly():
		waits = append(waits, "Too early to judge errors: needs about "+roughly(a.timeToJudgeErrors(j.errors.whole))+" more")
	}
	return append(waits, a.remedies(j)...)
}

func (a *analysis) describeWarmup() string {
	left, first := a.warmupLeft(), a.duration(leastSteps)
	if left == 0 {
		return "Warm-up is ending; the first verdict needs " + format.Duration(first) + " more"
	}
	return fmt.Sprintf("Warming up: %s left, then %s or more to a verdict", format.Duration(left), format.Duration(first))
}

// remedies says what would settle each suspect guardrail.
func (a *analysis) remedies(j *judgement) []string {
	var remedies []string
	if j.guardrails.Crashes == Suspect {
		remedies = append(remedies, fmt.Sprintf("Too few separate crashes to blame the candidate: find the cause, or accept them with --max-crashes %.0f",
			math.Ceil(j.crashes.count[candidate]-j.crashes.expected())))
	}
	if j.guardrails.Errors == Suspect {
		remedies = append(remedies, "The errors may be a burst: if they go on, about "+
			format.Duration(a.duration(a.stepsIn(recentLength, leastSteps)))+" will show it")
	}
	if j.guardrails.Memory == Suspect && a.ages(a.window.to).differ(unlikeAge) {
		remedies = append(remedies, "Memory compares fairly once the workers are of like age: wait, or restart both groups together")
	} else if j.guardrails.Memory == Suspect {
		remedies = append(remedies, "Memory may still be within its budget: add hosts to settle it, or raise --max-memory-increase")
	}
	if j.guardrails.Recent == Suspect {
		remedies = append(remedies, "If the slowdown lasts "+format.Duration(recentLength)+", the verdict is to roll back")
	}
	return remedies
}
