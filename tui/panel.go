package tui

import (
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// changePanel boxes the change in a figure, its confidence interval, and the word for how it stands.
func changePanel(s screenData, c *model.Comparison, width, height int) []line {
	color, inner := comparisonStyle(c), width-boxWidth
	frame := box{title: namedRawChange(c, inner-2), status: comparisonWord(c)}
	if c.Standing.NeedsAttention() {
		frame.border = color
	}
	mark, size := headline(c)
	change := (color | bold).text(mark + " " + size)
	if size == format.Missing {
		return frame.draw(remarkLines(c, inner), width, height)
	}
	bounds := firstFit(inner, interval(c), muted.text(marginText(s, c)))
	if !c.Low.Known() || !c.High.Known() || c.WarmingUp {
		bounds = joinFit(inner, 0, remarkLines(c, 2*inner)...)
	}
	large := largeFigure(color, mark, size)
	switch rows := height - boxHeight; {
	case rows == 1:
		return frame.draw([]line{joinFit(inner, 1, change, muted.text(marginText(s, c)))}, width, height)
	case rows > len(large) && large != nil && large[2].width() <= inner && !s.ascii:
		return frame.draw(centered(append(large, bounds), inner, rows), width, height)
	default:
		return frame.draw(centered([]line{change, bounds}, inner, rows), width, height)
	}
}

// remarkLines says why a figure has no change or no interval, unless the word beside it does.
func remarkLines(c *model.Comparison, width int) []line {
	if word, _ := c.Word(); word == c.Remark {
		return nil
	}
	return muted.text(c.Remark).wrap(width)
}

// headline returns a panel's figure and the mark before it: the size of a change
// and its direction, or the candidate's count of events.
func headline(c *model.Comparison) (mark, size string) {
	if c.Stat == figure.Events {
		return "✕", format.Value(float64(c.Candidate), c.Unit)
	}
	text := c.ChangeText()
	switch {
	case c.MayBeNoise() || c.Outcome == model.NoChange:
		return "~", text
	case c.Change < 0:
		return "▼", strings.TrimPrefix(text, "-")
	case c.Change > 0:
		return "▲", strings.TrimPrefix(text, "+")
	}
	return "=", text
}

var largeGlyphs = map[rune][3]string{
	'0': {"┏━┓", "┃ ┃", "┗━┛"}, '1': {"╺┓ ", " ┃ ", "╺┻╸"}, '2': {"╺━┓", "┏━┛", "┗━╸"},
	'3': {"╺━┓", " ━┫", "╺━┛"}, '4': {"╻ ╻", "┗━┫", "  ╹"}, '5': {"┏━╸", "┗━┓", "╺━┛"},
	'6': {"┏━╸", "┣━┓", "┗━┛"}, '7': {"╺━┓", "  ┃", "  ╹"}, '8': {"┏━┓", "┣━┫", "┗━┛"},
	'9': {"┏━┓", "┗━┫", "╺━┛"}, '.': {" ", " ", "▪"},
	'-': {"  ", "╺╸", "  "}, '+': {" ╻ ", "╺╋╸", " ╹ "},
}

// largeFigure draws a figure three rows high, to be read across a room. It
// returns nil for one that has no such form.
func largeFigure(color style, mark, size string) []line {
	number := strings.TrimSuffix(size, "%")
	digits := [3]string{"  ", mark + " ", "  "}
	for _, r := range number {
		glyph, ok := largeGlyphs[r]
		if !ok {
			return nil
		}
		for y := range digits {
			digits[y] += glyph[y]
		}
	}
	unit := (color | bold).text(size[len(number):])
	return []line{
		concat(color.text(digits[0]), space(unit.width())),
		concat(color.text(digits[1]), space(unit.width())),
		concat(color.text(digits[2]), unit),
	}
}
