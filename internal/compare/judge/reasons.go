package judge

import (
	"fmt"
	"math"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// HeadlineWidth is what 80 columns leave beside the longest verdict.
const HeadlineWidth = 63

// reasons explains the verdict. The first is a line that can stand alone: the main cause, or else a summary.
func (j *Judgement) reasons() []string {
	var reasons, remedies []string
	for _, f := range j.causes() {
		reasons = append(reasons, f.Text)
		if f.Remedy != "" && f.Standing == result.Suspect {
			remedies = append(remedies, f.Remedy)
		} else if f.Remedy != "" {
			reasons = append(reasons, f.Remedy)
		}
	}
	if j.study.Alone {
		return append(reasons, remedies...) // FillAlone adds the summary
	}
	switch j.Verdict {
	case result.Unknown:
		return reasons // the figures may be stale, so they get no summary
	case result.Undecided:
		reasons = append(reasons, remedies...)
	}
	switch speed := j.bottomLine(); {
	case len(reasons) > 0 && j.Of(j.study.Deciding).Standing != result.OK:
	case len(reasons) > 0 && strings.HasPrefix(reasons[0], costName(j.study.Costs.Time)):
		// It is about a slice of that time, and the measurement gives the whole.
	case len(reasons) > 0 && len(reasons[0]+"; "+speed) <= HeadlineWidth:
		reasons[0] += "; " + speed
	default:
		reasons = append(reasons, j.summary())
	}
	if text := j.memoryInFull(); text != "" {
		reasons = append(reasons, text)
	}
	if change, _, _ := j.Latency.Relative(); !math.IsNaN(change) {
		reasons = append(reasons, j.measurement())
	}
	return reasons
}

// causes returns the findings that the reasons speak of, the most urgent first. Of
// those that wait, the first stands for all, and only if nothing else has decided.
func (j *Judgement) causes() (causes []result.Finding) {
	for _, f := range result.MostUrgentFirst(j.Checks) {
		switch {
		case f.Repeats || !f.Standing.Blocks():
		case f.Standing == result.Waiting && j.Verdict == result.Undecided:
			return append(causes, f)
		case f.Standing == result.Waiting, f.Standing == result.Suspect && j.Verdict == result.Unknown:
		default:
			causes = append(causes, f)
		}
	}
	return causes
}

// bottomLine says what is proven of the deciding time, once it is within its budget.
func (j *Judgement) bottomLine() string {
	if j.Latency.Outcome() == result.Better {
		return j.speed(j.Latency)
	}
	_, _, high := j.Latency.Relative()
	return fmt.Sprintf("%s at most %.0f%% higher", costName(j.study.Costs.Time), max(math.Ceil(100*high), 1))
}

// summary gives the speed, the memory and the crashes, as far as they are known.
func (j *Judgement) summary() string {
	parts := []string{j.bottomLine()}
	if j.Of(figure.ErrorRate).Standing == result.NotExported {
		parts = append(parts, "errors not watched")
	}
	if j.Of(figure.Memory).Standing != result.NotExported {
		parts = append(parts, "memory "+j.memoryAgainstBudget())
	}
	uncounted, _ := crashCounts.lacking(j.study.Sides[candidate], j.to)
	if n := j.Crashes.Count[candidate]; n > 0 {
		parts = append(parts, format.Count(int(n), "crash", "crashes"))
	} else if j.Of(figure.Crashes).Standing != result.NotExported && uncounted == nil {
		parts = append(parts, "no crashes")
	}
	return strings.Join(parts, ", ")
}

// measurement gives the deciding figure in full.
func (j *Judgement) measurement() string {
	e := j.Latency
	change, low, high := e.Relative()
	text := fmt.Sprintf("%s mean: %s against %s over %s, %s", j.study.Deciding.Name(),
		format.Value(e.Value[candidate], figure.Seconds), format.Value(e.Value[baseline], figure.Seconds),
		j.length(int64(e.Steps)), format.Change(change, low, high))
	if !math.IsNaN(low + high) {
		text += " (confidence interval " + format.Interval(low, high) + ")"
	}
	if raw := math.Expm1(e.LogRatio + e.Correction); math.Abs(raw-change) >= result.Visible {
		text += "; " + format.Change(raw, low, high) + " before correcting for the hosts"
	}
	return text
}

// progress returns how far a wait has come, or nil unless time alone stands before a verdict.
// Warm-up ends whatever else blocks the rollout.
func (j *Judgement) progress() *result.Progress {
	s := j.study
	if j.Verdict != result.Undecided || j.starting() {
		return nil
	}
	if j.warmingUp() {
		left := s.WarmupLeft(j.to)
		return &result.Progress{WarmingUp: true, Past: max(s.Warmup-left, 0), Left: left}
	}
	p := &result.Progress{Past: s.Duration(int64(j.Latency.Steps))}
	for _, f := range j.Checks {
		if f.Standing.Blocks() && f.Wait == 0 {
			return nil
		}
		p.Left = max(p.Left, f.Wait)
	}
	if p.Left == 0 {
		return nil
	}
	return p
}
