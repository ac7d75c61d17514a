package tui

import (
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

const (
	smallTile, largeTile = 4, 6 // rows
	smallTileWidth       = 20
	largeTileWidth       = 25
	mostTiles            = 5
	percentilesWidth     = 18 // beside the mean, in its panel
)

// tiles draws the headline comparisons as a row of panels. The first, for latency,
// also lists the percentiles if that leaves room for two more.
func tiles(s screenData, height int) []line {
	least := smallTileWidth
	if s.wide() {
		least = largeTileWidth
	}
	listed, extra := percentileLines(s, height-boxHeight), 0
	if len(listed) > 0 && s.width >= 3*least+percentilesWidth {
		extra = percentilesWidth
	}
	count := min((s.width-extra)/least, mostTiles)
	var panels []func(width int) []line
	for i, c := range headlines(s, count) {
		// The last place is the health panel's, unless a figure is in trouble.
		if i < count-1 || i == count-1 && c.Standing.NeedsAttention() {
			panels = append(panels, func(width int) []line { return tile(s, c, nil, width, height) })
		}
		if i == 0 && extra > 0 {
			panels[0] = func(width int) []line { return tile(s, c, listed, width, height) }
		}
	}
	if len(panels) < count {
		panels = append(panels, func(width int) []line { return healthTile(s, width, height) })
	}
	first := extra + (s.width-extra)/len(panels)
	rows, rest := panels[0](first), fitHeight(beside(s.width-first, panels[1:]...), height)
	for y := range rows {
		rows[y] = concat(rows[y], rest[y])
	}
	return rows
}

// headlines picks the comparisons for the panels from those that exist: the gain, any figure
// that a check objects to, the price, and then what else was gained.
func headlines(s screenData, places int) (picked []*model.Comparison) {
	mean := s.result.Mean
	wanted := []*model.Comparison{mean(s.timeStat.Measure)}
	for _, check := range blocking(s) {
		c := s.result.Figure(check.Figure, "")
		// Where places are few, the health panel's count of events will do.
		if c != nil && c.Standing.NeedsAttention() && (places > 3 || c.Stat != figure.Events) {
			wanted = append(wanted, c)
		}
	}
	wanted = append(wanted, mean(figure.Memory), mean(figure.CPUPerRequest),
		mean(nextIn(s.timeStat.Measure, timeMeasures)), mean(figure.Throughput))
	for i, c := range wanted {
		if c != nil && (i == 0 || c.Baseline.Known() || c.Candidate.Known()) && !slices.Contains(picked, c) {
			picked = append(picked, c)
		}
	}
	return picked
}

// percentileLines formats the changes of the percentiles in so many rows. With too few, the middle one gives way.
func percentileLines(s screenData, height int) (rows []line) {
	measure := withPercentiles(s)
	for _, stat := range percentiles {
		c := figureKey{measure, stat, ""}.in(s)
		if c == nil || !c.Change.Known() {
			continue
		}
		name := string(stat)
		if measure != s.timeStat.Measure {
			name = strings.ToLower(c.Label)
		}
		rows = append(rows, join(1, muted.text(name), change(c).right(max(change(c).width(), 7))))
	}
	if len(rows) > height {
		return slices.Delete(rows, 1, 2)
	}
	return rows
}

// healthTile gives the counts that must not rise, and how many checks pass.
func healthTile(s screenData, width, height int) []line {
	var rows []line
	var worst model.Standing
	frame := box{title: bold.text("Health")}
	for _, k := range []figureKey{
		{figure.ErrorRate, figure.Mean, ""}, {figure.Crashes, figure.Events, ""}, {figure.Restarts, figure.Events, ""},
	} {
		name := muted.text(strings.Replace(string(k.measure), "error_rate", "errors", 1))
		value, room := muted.text("not watched"), width-boxWidth-name.width()-1
		if c := k.in(s); c != nil {
			color := plain
			if c.Standing.NeedsAttention() {
				color = comparisonStyle(c) | bold
				if c.Standing.Urgency() > worst.Urgency() {
					worst, frame.border = c.Standing, comparisonStyle(c)
				}
			}
			now := color.value(c.Candidate, c.Unit)
			value = firstFit(room, join(1, muted.value(c.Baseline, c.Unit), muted.text(s.arrow()), now), now)
		}
		rows = append(rows, justify(name, firstFit(room, value, muted.text(format.Missing)), width-boxWidth))
	}
	frame.status = checkCount(s, width-boxWidth).onClick(pressing('v'))
	return frame.draw(rows, width, height)
}

// checkCount says how many of the checks that are possible pass.
func checkCount(s screenData, width int) line {
	ok, possible := s.result.CheckCount()
	color := plain
	if ok == possible {
		color = good
	}
	return firstFit(width, color.textf("%d of %d checks ok", ok, possible), color.textf("%d of %d ok", ok, possible))
}

// withPercentiles returns the time in view, or total time if that is a derived mean alone.
func withPercentiles(s screenData) figure.Measure {
	if (figureKey{s.timeStat.Measure, figure.P50, ""}).in(s) == nil {
		return figure.TotalTime
	}
	return s.timeStat.Measure
}

// tile draws one comparison, with some lines of its own to the right.
func tile(s screenData, c *model.Comparison, aside []line, width, height int) []line {
	color, inner := comparisonStyle(c), width-boxWidth
	frame := box{title: bold.text(c.Label), status: comparisonWord(c)}
	frame.note = namedRawChange(c, inner-frame.status.width()-2)
	if c.Standing.NeedsAttention() {
		frame.border = color
	}
	if aside != nil {
		inner -= percentilesWidth
	}
	rows := tileFigure(s, c, color, inner, height)
	for y, row := range fitHeight(aside, len(rows)) {
		rows[y] = concat(rows[y].left(inner), row.right(width-boxWidth-inner))
	}
	return frame.draw(rows, width, height)
}

func tileFigure(s screenData, c *model.Comparison, color style, width, height int) []line {
	values := firstFit(width, beforeAfter(s, c, 1), beforeAfter(s, c, 0))
	mark, size := headline(c)
	margin := muted.text(marginText(s, c))
	small := joinFit(width, 1, (color | bold).text(mark+" "+size), margin)
	if size == format.Missing {
		small = muted.text(c.Remark).fit(width)
	}
	if height == smallTile {
		return []line{small, values}
	}
	rows := largeFigure(color, mark, size, margin)
	if rows != nil && rows[2].width() > width {
		rows = largeFigure(color, mark, size, nil)
	}
	if s.ascii || rows == nil || rows[2].width() > width {
		rows = []line{nil, small, nil}
	}
	rows = append(rows, values)
	for y := range rows {
		rows[y] = rows[y].center(width)
	}
	return rows
}

// headline returns a tile's figure and the mark before it: the size of a change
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
