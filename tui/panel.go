package tui

import (
	"strings"
	"unicode"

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
	if size == format.Missing {
		return frame.draw(centered(remarkLines(c, inner), inner, height-boxHeight), width, height)
	}
	margin := muted.text(marginText(s, c))
	bounds := firstFit(inner, interval(c), margin)
	if !c.Low.Known() || !c.High.Known() || c.WarmingUp {
		bounds = firstFit(inner, join(1, remarkLines(c, inner)...))
	}
	return frame.drawFigure(s, color, mark+" ", size, bounds, margin, width, height)
}

// drawFigure boxes a figure, as large as there is room for.
// One line goes below it or, in a single row, another beside it.
func (b box) drawFigure(s screenData, color style, mark, size string, below, beside line, width, height int) []line {
	inner, rows := width-boxWidth, height-boxHeight
	small, large := firstFit(inner, (color|bold).text(mark+size)), largeFigure(color, mark, size)
	content := []line{small, firstFit(inner, below)}
	switch {
	case rows == 1:
		content = []line{joinFit(inner, 1, small, beside)}
	case rows > len(large) && large != nil && large[2].width() <= inner && s.wide() && !s.ascii && !s.warmingUp():
		content = append(large, content[1])
	}
	return b.draw(centered(content, inner, rows), width, height)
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
	number := strings.TrimRightFunc(size, func(r rune) bool { return !unicode.IsDigit(r) })
	if number == "" {
		return nil
	}
	blank := space(cells(mark)).String()
	digits := [3]string{blank, mark, blank}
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
