package tui

import (
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/present"
	"jitdash/internal/format"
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

func sideStroke(side string) stroke {
	if side == "candidate" {
		return heavy
	}
	return thin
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

const year = 365 * 24 * 3600 // seconds

// duration spells seconds as a length of time.
func (st style) duration(seconds model.Number) line {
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

func (s screenData) arrow() string {
	if s.ascii {
		return "->" // a lone > would read as "greater than"
	}
	return "→"
}

// beforeAfter spells both sides of a comparison: "91.2ms → 75.5ms".
func beforeAfter(s screenData, c *model.Comparison, gap int) line {
	color := figureStyle(c)
	return join(gap, color.value(c.Baseline, unitOf(c)), muted.text(s.arrow()), color.value(c.Candidate, unitOf(c)))
}
