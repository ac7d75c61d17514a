package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/format"
)

// A column of a table of Ts. It has either a cell, which is never cut, or a
// stretch, which draws itself at the width that is left.
type column[T any] struct {
	title     string
	style     style                  // of the title; muted if unset
	heading   func(width int) string // a title that depends on the width
	cell      func(T) line
	stretch   func(row T, width int) line
	least     int  // a stretch's smallest width, or that of cells which need no measuring
	left      bool // cells are right-aligned unless this is set
	dropOrder int  // columns are dropped to make room, the highest first, and 0 never
	order     ordering[T]
}

// A table is columns fitted to a width. The first holds names, and may be shortened.
type table[T any] struct {
	columns []column[T]
	widths  []int
	width   int
	choose  func(T) action // is called for a row that is clicked; may be nil
}

const (
	columnGap  = 2
	titleWidth = 12 // a longer group name is shortened
)

// newTable measures all the rows, so that columns stay put while they scroll.
// A column that may be dropped, and in which no row has a figure, is left out.
func newTable[T any](columns []column[T], rows []T, width int) table[T] {
	t := table[T]{width: width}
	for _, c := range columns {
		if w, filled := c.measure(rows); filled || c.dropOrder == 0 {
			t.columns, t.widths = append(t.columns, c), append(t.widths, w)
		}
	}
	name := t.widths[0]
	t.widths[0] = min(name, max(width/5, 16))
	for t.slack() < 0 && t.dropColumn() {
	}
	t.share(name)
	return t
}

// share gives what is left to the names, up to their full width, and to the
// stretches in equal parts.
func (t *table[T]) share(name int) {
	var stretches []int
	for i, c := range t.columns {
		if c.stretch != nil {
			stretches = append(stretches, i)
		}
	}
	forName := t.slack()
	if forName > 0 && len(stretches) > 0 {
		forName /= 2
	}
	t.widths[0] = max(min(name, t.widths[0]+forName), 1)
	if slack := t.slack(); slack > 0 && len(stretches) > 0 {
		t.widths[0] += slack % len(stretches)
		for _, i := range stretches {
			t.widths[i] += slack / len(stretches)
		}
	}
}

func (c column[T]) measure(rows []T) (width int, filled bool) {
	if c.least > 0 {
		return c.least, true
	}
	width = min(cells(c.title), titleWidth)
	for _, row := range rows {
		cell := c.cell(row)
		width = max(width, cell.width())
		filled = filled || len(cell) > 0 && cell[0].text != format.Missing
	}
	return width, filled
}

// slack is the width left over, beside a margin of one cell at each end.
func (t table[T]) slack() int {
	slack := t.width - 2 - columnGap*(len(t.widths)-1)
	for _, w := range t.widths {
		slack -= w
	}
	return slack
}

// dropColumn drops the columns that are needed least, and reports whether there were any.
func (t *table[T]) dropColumn() bool {
	dropOrder := slices.MaxFunc(t.columns, func(a, b column[T]) int { return a.dropOrder - b.dropOrder }).dropOrder
	for i := len(t.columns) - 1; i >= 0 && dropOrder > 0; i-- {
		if t.columns[i].dropOrder == dropOrder {
			t.columns, t.widths = slices.Delete(t.columns, i, i+1), slices.Delete(t.widths, i, i+1)
		}
	}
	return dropOrder > 0
}

func (t table[T]) header() line {
	return t.assemble(space(1), func(c column[T], width int) line {
		if c.style == plain {
			c.style = muted
		}
		if c.heading != nil {
			c.title = c.heading(width)
		}
		return c.style.text(c.title).elide(width)
	})
}

func (t table[T]) row(row T, chosen bool) line {
	content := func(c column[T], width int) line {
		if c.stretch != nil {
			return c.stretch(row, width)
		}
		return c.cell(row).elide(width)
	}
	if chosen {
		return t.assemble(accent.text("▌"), content).with(selected).onClick(pressing(tea.KeyEnter))
	}
	return t.assemble(space(1), content).onClick(func(a *app) tea.Cmd {
		if t.choose != nil {
			a.act(t.choose(row))
		}
		return nil
	})
}

// rows draws as many rows as fit a height, around the chosen one. That may be
// out of range, for none.
func (t table[T]) rows(rows []T, chosen, height int) []line {
	var drawn []line
	top := firstShown(chosen, len(rows), height)
	for i := top; i < min(top+height, len(rows)); i++ {
		drawn = append(drawn, t.row(rows[i], i == chosen))
	}
	return fitHeight(drawn, height)
}

func firstShown(chosen, rows, height int) int { return max(min(chosen-height/2, rows-height), 0) }

func (t table[T]) assemble(margin line, content func(column[T], int) line) line {
	l := slices.Grow(margin, 4*len(t.columns))
	for i, c := range t.columns {
		if i > 0 {
			l = append(l, space(columnGap)...)
		}
		cell := content(c, t.widths[i])
		if i == 0 || c.left || c.stretch != nil {
			l = append(l, cell.left(t.widths[i])...)
		} else {
			l = append(l, cell.right(t.widths[i])...)
		}
	}
	return l.left(t.width)
}
