package tui

import (
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/model"
)

const (
	smallTile, largeTile = 4, 6 // rows
	smallTileWidth       = 20
	largeTileWidth       = 26
)

// tiles draws the headline comparisons as a row of panels.
func tiles(s scene, height int) []line {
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

// headlines picks up to n comparisons from those that exist: the gain, then its price.
func headlines(s scene, n int) []*model.Comparison {
	stat, tail := s.lens.stat, "p90"
	switch stat {
	case "mean":
		stat = "p50"
	case tail:
		tail = "p99"
	}
	wanted := []subject{
		{s.lens.measure, "mean", ""}, {"memory", "mean", ""}, {s.lens.measure, stat, ""}, {s.lens.measure, tail, ""},
		{"cpu_per_request", "mean", ""}, {"error_rate", "mean", ""}, {"cpu", "mean", ""}, {"throughput", "mean", ""},
	}
	var picked []*model.Comparison
	for _, subject := range wanted {
		if c := subject.in(s); c != nil && (c.Baseline.Known() || c.Candidate.Known()) && len(picked) < min(n, 6) {
			picked = append(picked, c)
		}
	}
	slices.SortStableFunc(picked, func(a, b *model.Comparison) int { return measureRank(s, a) - measureRank(s, b) })
	return picked
}

func tile(s scene, c *model.Comparison, width, height int) []line {
	j, inner := judge(s, c), width-boxWidth
	frame := box{title: bold.text(c.Label), status: j.line()}
	if j.ink == bad || j.ink == unsure {
		frame.border = j.ink
	}
	values := firstFit(inner, beforeAfter(c, 1), beforeAfter(c, 0))
	arrow, size := direction(c)
	headline := (j.ink | bold).text(arrow + " " + size)
	margin := muted.text(marginText(s, c))
	if !c.Change.Known() {
		headline = muted.text(c.Remark).fit(inner)
	}
	if height == smallTile {
		return frame.draw([]line{joinFit(inner, 1, headline, margin), values}, width, height)
	}
	rows := []line{nil, joinFit(inner, 1, headline, margin), nil}
	if digits, ok := strings.CutSuffix(size, "%"); ok && !s.ascii {
		large := largeDigits(digits)
		rows[0] = cat(space(2), j.ink.text(large[0]), space(2+margin.width()))
		rows[1] = cat(j.ink.text(arrow+" "+large[1]), space(2+margin.width()))
		rows[2] = cat(space(2), j.ink.text(large[2]), (j.ink | bold).text("% "), margin)
		if rows[2].width() > inner {
			rows = []line{nil, headline, margin}
		}
	}
	rows = append(rows, values)
	for y := range rows {
		rows[y] = rows[y].center(inner)
	}
	return frame.draw(rows, width, height)
}

// direction splits a change into an arrow and its size.
func direction(c *model.Comparison) (arrow, size string) {
	text := changeText(c)
	switch size = strings.TrimLeft(text, "+-"); {
	case c.Outcome == model.Undecided && size != text:
		return "~", text
	case text[0] == '-':
		return "▼", size
	case text[0] == '+' || text[0] == 'x':
		return "▲", size
	}
	return "=", size
}

func marginText(s scene, c *model.Comparison) string {
	margin := format.Margin(float64(c.Change), float64(c.Low), float64(c.High))
	switch {
	case margin == format.Missing:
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

// largeDigits draws a number three rows high, to be read across a room.
func largeDigits(number string) (rows [3]string) {
	for _, r := range number {
		for y, part := range largeGlyphs[r] {
			rows[y] += part
		}
	}
	return rows
}
