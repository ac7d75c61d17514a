package tui

import (
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// styleOf returns the colour of a standing.
func styleOf(standing model.Standing) style {
	switch standing {
	case model.Better, model.OK:
		return good
	case model.Worse, model.Breached, model.Alarm, model.OverBudget:
		return bad
	case model.Undecided, model.Unknown, model.Suspect, model.CannotTell, model.Warning:
		return unsure
	case model.NotExported:
		return muted
	}
	return plain
}

func severityMark(severity model.Standing) line {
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

// standsOut reports whether a figure has changed, or a check has something to say of it. The others are dimmed.
func standsOut(c *model.Comparison) bool {
	_, standing := c.Word()
	return standing == model.Better || standing == model.InBudget || standing.NeedsAttention()
}

// comparisonStyle is the colour of a comparison's change, and of the word beside it.
func comparisonStyle(c *model.Comparison) style {
	if _, standing := c.Word(); standsOut(c) {
		return styleOf(standing)
	}
	return muted
}

func comparisonWord(c *model.Comparison) line {
	word, _ := c.Word()
	return comparisonStyle(c).text(word)
}

func (st style) value(n model.Number, unit figure.Unit) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return st.text(format.Value(float64(n), unit))
}

const year = 365 * 24 * 3600 // seconds

// duration formats seconds as a length of time.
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

// percent formats a relative figure that has no interval, to a whole percent.
func (st style) percent(n model.Number) line {
	if !n.Known() {
		return muted.text(format.Missing)
	}
	return st.text(format.Change(float64(n), 0, 1))
}

// change formats a comparison's change, with a tilde if it may be noise.
func change(c *model.Comparison) line {
	switch {
	case !c.Change.Known():
		return muted.text(format.Missing)
	case c.MayBeNoise():
		return comparisonStyle(c).text("~ " + c.ChangeText())
	case !standsOut(c):
		return muted.text(c.ChangeText())
	}
	return (comparisonStyle(c) | bold).text(c.ChangeText())
}

func interval(c *model.Comparison) line { return muted.text(c.IntervalText()) }

func (s screenData) arrow() string {
	if s.ascii {
		return "->" // a lone > would read as "greater than"
	}
	return "→"
}

// beforeAfter formats both sides of a comparison: "91.2ms → 75.5ms".
func beforeAfter(s screenData, c *model.Comparison, gap int) line {
	color := figureStyle(c)
	if s.result.Alone() {
		return color.value(c.Candidate, c.Unit)
	}
	return join(gap, color.value(c.Baseline, c.Unit), muted.text(s.arrow()), color.value(c.Candidate, c.Unit))
}
