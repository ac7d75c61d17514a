package tui

import (
	"slices"
	"time"

	"jitdash/model"
)

// A timeAxis lays a timeline over columns.
type timeAxis struct {
	model.Timeline
	zone    *time.Location
	columns int
}

func (a timeAxis) length() time.Duration { return a.Interval * time.Duration(a.Points) }

// column returns where a moment falls, and whether that is on the axis.
func (a timeAxis) column(t time.Time) (int, bool) {
	since := t.Sub(a.Start)
	if since < 0 || since > a.length() || a.length() <= 0 {
		return 0, false
	}
	return min(int(float64(since)/float64(a.length())*float64(a.columns)), a.columns-1), true
}

func (a timeAxis) columnOfPoint(point int) int {
	return min((2*point+1)*a.columns/(2*a.Points), a.columns-1)
}

// spacing returns the shortest round time between ticks that leaves room for
// their labels, and the layout of those.
func (a timeAxis) spacing() (time.Duration, string) {
	const day, labelColumns = 24 * time.Hour, 11
	least := a.length() / time.Duration(max(a.columns/labelColumns, 1))
	for _, seconds := range []time.Duration{5, 15, 30} {
		if seconds*time.Second >= least {
			return seconds * time.Second, time.TimeOnly
		}
	}
	for _, minutes := range []time.Duration{1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720} {
		if minutes*time.Minute >= least {
			return minutes * time.Minute, "15:04"
		}
	}
	return least.Truncate(day) + day, "Jan 2"
}

// draw returns the axis with events marked on it, and the times below it.
func (a timeAxis) draw(events []model.Event) (ticks, times line) {
	marks, labels := newCellRow(a.columns, '─'), newCellRow(a.columns, ' ')
	every, layout := a.spacing()
	_, seconds := a.Start.In(a.zone).Zone()
	offset := time.Duration(seconds) * time.Second // ticks are round in local time
	for t := a.Start.Add(offset).Truncate(every).Add(-offset); t.Before(a.Start.Add(a.length())); t = t.Add(every) {
		label := t.In(a.zone).Format(layout)
		x, ok := a.column(t)
		if from := x - len(label)/2; ok && from >= 0 && from+len(label) <= a.columns {
			marks[x].glyph = '┬'
			for i, r := range label {
				labels[from+i] = cell{r, muted}
			}
		}
	}
	for _, kind := range slices.Backward(eventKinds) {
		for _, event := range events {
			if x, ok := a.column(event.Time); ok && event.Kind == kind.name {
				marks[x] = kind.mark
			}
		}
	}
	return marks.line(), labels.line()
}

// eventKinds holds the mark of each kind of event. Of two in one column, the
// earlier in this list is drawn.
var eventKinds = []struct {
	name string
	mark cell
}{
	{"crash", cell{'✕', bad | bold}},
	{"deploy", cell{'◆', accent}},
	{"restart", cell{'○', unsure}},
	{"verdict", cell{'□', plain}},
	{"warm", cell{'△', muted}},
	{"refork", cell{'◇', muted}},
}

func eventMark(name string) line {
	for _, kind := range eventKinds {
		if kind.name == name {
			return cellRow{kind.mark}.line()
		}
	}
	return muted.text("·")
}

func eventLegend(events []model.Event, width int) line {
	var entries []line
	for _, kind := range eventKinds {
		if slices.ContainsFunc(events, func(e model.Event) bool { return e.Kind == kind.name }) {
			entries = append(entries, join(1, eventMark(kind.name), muted.text(kind.name)))
		}
	}
	return joinFit(width, 2, entries...)
}
