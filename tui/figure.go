package tui

import (
	"time"

	"jitdash/internal/figure"
	"jitdash/internal/format"
	"jitdash/internal/present"
	"jitdash/model"
)

func stateStyle(state model.State) style {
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

func severityStyle(severity model.Severity) style {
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

func sideStyle(side string) style {
	if side == "candidate" {
		return candidate
	}
	return baseline
}

// A styledWord is the word and colour in which a comparison's outcome is shown.
type styledWord struct {
	word  string
	style style
}

var tones = map[present.Tone]style{
	present.Muted: muted, present.Plain: plain, present.Good: good, present.Unsure: unsure, present.Bad: bad,
}

func styled(word string, tone present.Tone) styledWord { return styledWord{word, tones[tone]} }

func standingOf(c *model.Comparison) styledWord {
	return styled(present.FigureWord(c.Standing, c.Remark))
}

func unitOf(c *model.Comparison) figure.Unit { return figure.Unit(c.Unit) }

func (j styledWord) alarming() bool { return j.style == bad || j.style == unsure }

func (j styledWord) line() line { return j.style.text(j.word) }

func (st style) value(n model.Number, unit figure.Unit) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return st.text(format.Value(float64(n), unit))
}

// duration spells seconds as a length of time.
func (st style) duration(seconds model.Number) line {
	const year = 365 * 24 * 3600
	switch {
	case !seconds.Known():
		return muted.text(format.Missing)
	case seconds > year:
		return st.text(">1y")
	}
	return st.text(format.Duration(roundLong(time.Duration(seconds) * time.Second)))
}

// roundLong drops the seconds from ten minutes on.
func roundLong(d time.Duration) time.Duration {
	if d >= 10*time.Minute {
		return d.Truncate(time.Minute)
	}
	return d
}

// percent spells a relative figure that has no interval, to a whole percent.
func (st style) percent(n model.Number) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return st.text(format.Change(float64(n), 0, 1))
}

func changeText(c *model.Comparison) string {
	return format.Change(float64(c.Change), float64(c.Low), float64(c.High))
}

// change spells a comparison's change, with a tilde if it may be noise.
func change(c *model.Comparison) line {
	switch j := standingOf(c); {
	case !c.Change.Known():
		return muted.text(format.Missing)
	case c.Outcome == model.Undecided:
		return j.style.text("~ " + changeText(c))
	case j.style == muted:
		return muted.text(changeText(c))
	default:
		return (j.style | bold).text(changeText(c))
	}
}

func interval(c *model.Comparison) line {
	return muted.text(format.Interval(float64(c.Low), float64(c.High)))
}

// beforeAfter spells both sides of a comparison: "91.2ms → 75.5ms".
func beforeAfter(s screenData, c *model.Comparison, gap int) line {
	arrow := "→"
	if s.ascii {
		arrow = "->" // a lone > would read as "greater than"
	}
	return join(gap, plain.value(c.Baseline, unitOf(c)), muted.text(arrow), plain.value(c.Candidate, unitOf(c)))
}

// comparisonColumns are the columns of every table of comparisons, after its
// names: figures first, then the pair of sparklines.
func comparisonColumns[T any](s screenData, of func(T) *model.Comparison) (figures, sparks []column[T]) {
	figures = []column[T]{
		{
			title: s.Baseline.Name, style: baseline,
			cell:  func(row T) line { return plain.value(of(row).Baseline, unitOf(of(row))) },
			order: descending(func(row T) model.Number { return of(row).Baseline }),
		},
		{
			title: s.Candidate.Name, style: candidate,
			cell:  func(row T) line { return plain.value(of(row).Candidate, unitOf(of(row))) },
			order: descending(func(row T) model.Number { return of(row).Candidate }),
		},
		{
			title: "change", cell: func(row T) line { return change(of(row)) },
			order: descending(func(row T) model.Number { return of(row).Change }),
		},
		{title: "interval", dropOrder: 5, cell: func(row T) line { return interval(of(row)) }},
		{left: true, cell: func(row T) line { return standingOf(of(row)).line() }},
	}
	if s.width < 100 { // the sparklines have a better claim to the room than the interval
		figures[3].cell = func(T) line { return nil }
	}
	if s.Deploy != nil {
		spark := func(row T, width int) line {
			return beforeAfterSpark(of(row).Trend.Baseline, of(row).Trend.Candidate, width)
		}
		return figures, []column[T]{{title: "before and after", least: 14, dropOrder: 2, stretch: spark}}
	}
	return figures, []column[T]{
		{title: s.Baseline.Name, style: baseline, least: 6, dropOrder: 2, stretch: func(row T, width int) line {
			return baseline.spark(of(row).Trend.Baseline, width, of(row).Trend.Candidate)
		}},
		{title: s.Candidate.Name, style: candidate, least: 6, dropOrder: 2, stretch: func(row T, width int) line {
			return candidate.spark(of(row).Trend.Candidate, width, of(row).Trend.Baseline)
		}},
	}
}
