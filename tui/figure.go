package tui

import (
	"time"

	"jitdash/internal/format"
	"jitdash/model"
)

func stateInk(state model.State) ink {
	switch state {
	case model.Better:
		return good
	case model.Worse:
		return bad
	case model.NoChange:
		return plain
	}
	return unsure
}

func severityInk(severity model.Severity) ink {
	switch severity {
	case model.Alarm:
		return bad
	case model.Warning:
		return unsure
	}
	return plain
}

func severityMark(severity model.Severity) line {
	switch severity {
	case model.Alarm:
		return (bad | bold).text("✕ ")
	case model.Warning:
		return (unsure | bold).text("! ")
	}
	return muted.text("· ")
}

func sideInk(side string) ink {
	if side == "candidate" {
		return candidate
	}
	return baseline
}

// A judgement is the word and colour in which a comparison's outcome is shown.
type judgement struct {
	word string
	ink  ink
}

var outcomes = map[model.State]judgement{
	model.Better:    {"better", good},
	model.Worse:     {"worse", bad},
	model.NoChange:  {"level", muted},
	model.Undecided: {"unclear", muted},
}

// judge words a comparison's outcome, or its guardrail's standing where that
// says more.
func judge(s scene, c *model.Comparison) judgement {
	guardrail := map[string]model.Guardrail{
		"memory": s.Guardrails.Memory, "error_rate": s.Guardrails.Errors, "crashes": s.Guardrails.Crashes,
	}[c.Measure]
	outcome, known := outcomes[c.Outcome]
	switch {
	case c.Route != nil:
	case guardrail == model.Breached && c.Measure == "memory":
		return judgement{"over budget", bad}
	case guardrail == model.Breached:
		return outcomes[model.Worse]
	case guardrail == model.Suspect:
		return judgement{"suspect", unsure}
	case guardrail == model.OK && c.Measure == "memory" && c.Outcome == model.Worse:
		return judgement{"in budget", plain}
	}
	remarkFits := c.Remark != "" && cells(c.Remark) <= len("over budget")
	switch {
	case remarkFits && (!known || c.Outcome == model.Undecided):
		return judgement{c.Remark, muted}
	case known:
		return outcome
	case c.Baseline.Known() && c.Candidate.Known():
		return judgement{"not judged", muted}
	}
	return judgement{"no data", muted}
}

func (j judgement) alarming() bool { return j.ink == bad || j.ink == unsure }

func (j judgement) line() line { return j.ink.text(j.word) }

func (i ink) value(n model.Number, unit string) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return i.text(format.Value(float64(n), unit))
}

// duration spells seconds as a length of time.
func (i ink) duration(seconds model.Number) line {
	const year = 365 * 24 * 3600
	switch {
	case !seconds.Known():
		return muted.text(format.Missing)
	case seconds > year:
		return i.text(">1y")
	}
	return i.text(format.Duration(coarse(time.Duration(seconds) * time.Second)))
}

// coarse drops the seconds from ten minutes on.
func coarse(d time.Duration) time.Duration {
	if d >= 10*time.Minute {
		return d.Truncate(time.Minute)
	}
	return d
}

// percent spells a relative figure that has no interval, to a whole percent.
func (i ink) percent(n model.Number) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return i.text(format.Change(float64(n), 0, 1))
}

func changeText(c *model.Comparison) string {
	return format.Change(float64(c.Change), float64(c.Low), float64(c.High))
}

// change spells a comparison's change, with a tilde if it may be noise.
func change(s scene, c *model.Comparison) line {
	switch j := judge(s, c); {
	case !c.Change.Known():
		return muted.text(format.Missing)
	case c.Outcome == model.Undecided:
		return j.ink.text("~ " + changeText(c))
	case j.ink == muted:
		return muted.text(changeText(c))
	default:
		return (j.ink | bold).text(changeText(c))
	}
}

func interval(c *model.Comparison) line {
	return muted.text(format.Interval(float64(c.Low), float64(c.High)))
}

// beforeAfter spells both sides of a comparison: "91.2ms → 75.5ms".
func beforeAfter(s scene, c *model.Comparison, gap int) line {
	arrow := "→"
	if s.ascii {
		arrow = "->" // a lone > would read as "greater than"
	}
	return join(gap, plain.value(c.Baseline, c.Unit), muted.text(arrow), plain.value(c.Candidate, c.Unit))
}

// comparisonColumns are the columns of every table of comparisons, after its
// names: figures first, then the pair of sparklines.
func comparisonColumns[T any](s scene, of func(T) *model.Comparison) (figures, sparks []column[T]) {
	figures = []column[T]{
		{
			title: s.Baseline.Name, ink: baseline,
			cell:  func(row T) line { return plain.value(of(row).Baseline, of(row).Unit) },
			order: descending(func(row T) model.Number { return of(row).Baseline }),
		},
		{
			title: s.Candidate.Name, ink: candidate,
			cell:  func(row T) line { return plain.value(of(row).Candidate, of(row).Unit) },
			order: descending(func(row T) model.Number { return of(row).Candidate }),
		},
		{
			title: "change", cell: func(row T) line { return change(s, of(row)) },
			order: descending(func(row T) model.Number { return of(row).Change }),
		},
		{title: "interval", spare: 5, cell: func(row T) line { return interval(of(row)) }},
		{left: true, cell: func(row T) line { return judge(s, of(row)).line() }},
	}
	if s.width < 100 { // the sparklines have a better claim to the room than the interval
		figures[3].cell = func(T) line { return nil }
	}
	if s.Deploy != nil {
		return figures, []column[T]{{title: "before and after", least: 14, spare: 2, stretch: func(row T, width int) line {
			return relaySpark(of(row).Trend.Baseline, of(row).Trend.Candidate, width)
		}}}
	}
	return figures, []column[T]{
		{title: s.Baseline.Name, ink: baseline, least: 6, spare: 2, stretch: func(row T, width int) line {
			return baseline.spark(of(row).Trend.Baseline, width, of(row).Trend.Candidate)
		}},
		{title: s.Candidate.Name, ink: candidate, least: 6, spare: 2, stretch: func(row T, width int) line {
			return candidate.spark(of(row).Trend.Candidate, width, of(row).Trend.Baseline)
		}},
	}
}
