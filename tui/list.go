package tui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/model"
)

// move returns a position from 0 to last after a key.
func move(k tea.KeyPressMsg, position, last, page int) int {
	switch {
	case key.Matches(k, keyUp):
		position--
	case key.Matches(k, keyDown):
		position++
	case key.Matches(k, keyPageUp):
		position -= page
	case key.Matches(k, keyPageDown):
		position += page
	case key.Matches(k, keyFirst):
		position = 0
	case key.Matches(k, keyLast):
		position = last
	}
	return max(min(position, last), 0)
}

// A cursor stays on its row when new data reorders the rows. On the first row it
// stays first, where the worst host and the newest event arrive.
type cursor[T any] struct {
	identify func(T) string
	id       string
	index    int
}

func (c *cursor[T]) position(rows []T) int {
	if c.index > 0 && (c.index >= len(rows) || c.identify(rows[c.index]) != c.id) {
		if i := slices.IndexFunc(rows, func(row T) bool { return c.identify(row) == c.id }); i >= 0 {
			return i
		}
	}
	return max(min(c.index, len(rows)-1), 0)
}

func (c *cursor[T]) chosen(rows []T) (row T, ok bool) {
	if len(rows) == 0 {
		return row, false
	}
	return rows[c.position(rows)], true
}

func (c *cursor[T]) move(k tea.KeyPressMsg, rows []T, page int) {
	if len(rows) > 0 {
		c.index = move(k, c.position(rows), len(rows)-1, page)
		c.id = c.identify(rows[c.index])
	}
}

// chooser returns a function that puts the cursor on one of the rows.
func (c *cursor[T]) chooser(rows []T) func(T) action {
	return func(chosen T) action {
		c.id = c.identify(chosen)
		c.index = max(slices.IndexFunc(rows, func(row T) bool { return c.identify(row) == c.id }), 0)
		return action{}
	}
}

// A filter narrows a list to the rows that hold its text, in any case.
type filter struct {
	text   string
	typing bool
}

// A filterer is a screen with a filter.
type filterer interface{ rowFilter() *filter }

func (f *filter) rowFilter() *filter { return f }

// edit applies a key that was pressed while typing, and reports whether it was
// of use. Arrows are not, so they still move the cursor.
func (f *filter) edit(k tea.KeyPressMsg) bool {
	switch k.String() {
	case "enter":
		f.typing = false
	case "esc":
		*f = filter{}
	case "backspace":
		runes := []rune(f.text)
		f.text, f.typing = string(runes[:max(len(runes)-1, 0)]), len(runes) > 0
	case "ctrl+u", "ctrl+w":
		f.text = ""
	default:
		f.text += k.Text
		return k.Text != ""
	}
	return true
}

// A list is a table that can be filtered and sorted. Its rows arrive in the
// model's order, which is the first of the orders.
type list[T any] struct {
	cursor[T]
	filter
	all      func(screenData) []T
	columns  func(screenData) []column[T]
	sortBy   int // 1 for the first column, 0 for the model's order
	reversed bool
}

// rows returns those that match the filter, in the chosen order.
func (l *list[T]) rows(s screenData) []T {
	wanted := strings.ToLower(strings.TrimSpace(l.text))
	unwanted := func(row T) bool { return !strings.Contains(strings.ToLower(l.identify(row)), wanted) }
	rows := slices.DeleteFunc(slices.Clone(l.all(s)), unwanted)
	if l.sortBy > 0 {
		l.columns(s)[l.sortBy-1].order(rows, l.reversed)
	} else if l.reversed {
		slices.Reverse(rows)
	}
	return rows
}

func (l *list[T]) navigate(s screenData, k tea.KeyPressMsg) {
	switch {
	case key.Matches(k, keyFilter):
		l.typing, l.index = true, 0
	case key.Matches(k, keyBack):
		l.text = ""
	case key.Matches(k, keyReverse):
		l.reversed, l.index = !l.reversed, 0
	case key.Matches(k, keySort):
		next := slices.IndexFunc(l.columns(s)[l.sortBy:], func(c column[T]) bool { return c.order != nil })
		if next < 0 {
			l.sortBy = 0
		} else {
			l.sortBy += next + 1
		}
		l.reversed, l.index = false, 0
	default:
		l.move(k, l.rows(s), s.height/2)
	}
}

// table draws the list under a rule that tells its order and the cursor's place.
func (l *list[T]) table(s screenData, title, modelOrder string, rows []T, height int) []line {
	order, columns, width := modelOrder, l.columns(s), s.width
	if l.sortBy > 0 {
		order = "by " + columns[l.sortBy-1].title
		columns[l.sortBy-1].style = accent | bold
	}
	if l.reversed {
		order += ", reversed"
	}
	var matching line
	if l.text != "" {
		matching = accent.text("/" + l.text).elide(width / 4)
	}
	if len(rows) == 0 {
		message := "nothing in this window"
		if l.text != "" {
			message = "nothing matches; esc clears the filter"
		}
		return append([]line{rule(title, matching, width)}, centered([]line{muted.text(message)}, width, height-1)...)
	}
	at := l.position(rows)
	aside := join(2, matching, muted.text(order).fit(width/3), muted.textf("%d of %d", at+1, len(rows)))
	t := newTable(columns, rows, width)
	t.choose = l.chooser(rows)
	return append([]line{rule(title, aside, width), t.header()}, t.rows(rows, at, height-2)...)
}

// chartRoom returns the height of the charts below a list that wants so many
// rows, or 0 for none. On a tall screen a long list gives way to them.
func chartRoom(s screenData, wanted int) int {
	const least, most, listRows = 9, 26, 30
	if room := s.height - min(wanted, listRows); room >= least {
		return min(room, most)
	}
	return 0
}

// An ordering sorts rows in place, and keeps the order of equal ones.
type ordering[T any] func(rows []T, reversed bool)

// descending orders rows by a figure. Those without one come last either way.
func descending[T any](figure func(T) model.Number) ordering[T] {
	return func(rows []T, reversed bool) {
		slices.SortStableFunc(rows, func(a, b T) int {
			if reversed {
				return cmp.Compare(-figure(b), -figure(a))
			}
			return cmp.Compare(figure(b), figure(a))
		})
	}
}

func alphabetical[T any](name func(T) string) ordering[T] {
	return func(rows []T, reversed bool) {
		slices.SortStableFunc(rows, func(a, b T) int {
			if reversed {
				a, b = b, a
			}
			return cmp.Compare(name(a), name(b))
		})
	}
}
