package tui

import (
	"slices"
	"strings"

	"jitdash/internal/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

const (
	smallTile, largeTile = 4, 6 // rows
	smallTileWidth       = 20
	largeTileWidth       = 26
)

// tiles draws the headline comparisons as a row of panels.
func tiles(s screenData, height int) []line {
	width := smallTileWidth
	if height == largeTile {
		width = largeTileWidth
	}
	var blocks []func(int) []line
	for _, c := range headlines(s, s.width/width) {
		blocks = append(blocks, func(width int) []line { return tile(s, c, width, height) })
	}
	return beside(s.width, blocks...)
}

// headlines picks up to n comparisons from those that exist: the gain, any
// guardrail in trouble, the price, and then more of the gain.
func headlines(s screenData, n int) []*model.Comparison {
	stat, tail := s.timeStat.stat, figure.P90
	switch stat {
	case figure.Mean:
		stat = figure.P50
	case tail:
		tail = figure.P99
	}
	mean := func(measure figure.Measure) figureKey { return figureKey{measure, figure.Mean, ""} }
	wanted := []figureKey{mean(s.timeStat.measure)}
	for _, guarded := range []figureKey{{figure.Crashes, figure.Events, ""}, mean(figure.ErrorRate)} {
		if c := guarded.in(s); c != nil && standingOf(c).alarming() {
			wanted = append(wanted, guarded)
		}
	}
	wanted = append(wanted, mean(figure.Memory),
		figureKey{withPercentiles(s), stat, ""}, figureKey{withPercentiles(s), tail, ""},
		mean(figure.CPUPerRequest), mean(nextIn(s.timeStat.measure, timeMeasures)),
		mean(figure.Throughput), mean(figure.CPU), mean(figure.ErrorRate))
	var picked []*model.Comparison
	for _, figureKey := range wanted {
		c := figureKey.in(s)
		if c != nil && (c.Baseline.Known() || c.Candidate.Known()) && !slices.Contains(picked, c) && len(picked) < min(n, 6) {
			picked = append(picked, c)
		}
	}
	rank := func(c *model.Comparison) int {
		if slices.Contains(timeMeasures, keyOf(c).measure) {
			return 0
		}
		return measureRank(s, c)
	}
	slices.SortStableFunc(picked, func(a, b *model.Comparison) int { return rank(a) - rank(b) })
	return picked
}

// withPercentiles returns the time in view, or total time if that is a derived mean alone.
func withPercentiles(s screenData) figure.Measure {
	if (figureKey{s.timeStat.measure, figure.P50, ""}).in(s) == nil {
		return figure.TotalTime
	}
	return s.timeStat.measure
}

func tile(s screenData, c *model.Comparison, width, height int) []line {
	j, inner := standingOf(c), width-boxWidth
	frame := box{title: bold.text(c.Label), status: j.line()}
	if j.alarming() {
		frame.border = j.style
	}
	values := firstFit(inner, beforeAfter(s, c, 1), beforeAfter(s, c, 0))
	mark, size := headline(c)
	margin := muted.text(marginText(s, c))
	small := joinFit(inner, 1, (j.style | bold).text(mark+" "+size), margin)
	if size == format.Missing {
		small = muted.text(c.Remark).fit(inner)
	}
	if height == smallTile {
		return frame.draw([]line{small, values}, width, height)
	}
	rows := largeFigure(j.style, mark, size, margin)
	if s.ascii || rows == nil || rows[2].width() > inner {
		rows = []line{nil, small, nil}
	}
	rows = append(rows, values)
	for y := range rows {
		rows[y] = rows[y].center(inner)
	}
	return frame.draw(rows, width, height)
}

// headline returns a tile's figure and the mark before it: the size of a change
// and its direction, or the candidate's count of crashes.
func headline(c *model.Comparison) (mark, size string) {
	if keyOf(c).measure == figure.Crashes {
		return "✕", format.Value(float64(c.Candidate), unitOf(c))
	}
	text := changeText(c)
	switch {
	case c.Outcome == model.Undecided || c.Outcome == model.NoChange:
		return "~", text
	case c.Change < 0:
		return "▼", strings.TrimPrefix(text, "-")
	case c.Change > 0:
		return "▲", strings.TrimPrefix(text, "+")
	}
	return "=", text
}

func marginText(s screenData, c *model.Comparison) string {
	margin := format.Margin(float64(c.Change), float64(c.Low), float64(c.High))
	switch {
	case margin == format.Missing || keyOf(c).measure == figure.Crashes:
		return ""
	case s.ascii:
		return "+/-" + margin
	}
	return "±" + margin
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
func largeFigure(color style, mark, size string, margin line) []line {
	number := strings.TrimSuffix(size, "%")
	digits := [3]string{"  ", mark + " ", "  "}
	for _, r := range number {
		glyph, ok := largeGlyphs[r]
		if !ok || size == format.Missing {
			return nil
		}
		for y := range digits {
			digits[y] += glyph[y]
		}
	}
	suffix := join(1, (color | bold).text(size[len(number):]), margin)
	return []line{
		concat(color.text(digits[0]), space(suffix.width())),
		concat(color.text(digits[1]), space(suffix.width())),
		concat(color.text(digits[2]), suffix),
	}
}
