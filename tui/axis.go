package tui

import (
	"math"
	"slices"
	"time"
	"unicode"

	"jitdash/model"
)

// A timeAxis lays a timeline over columns.
type timeAxis struct {
	model.Timeline
	zone      *time.Location
	columns   int
	first     int  // the first point on show
	stretched bool // distance is the square root of time
	crowded   bool // too few of the round times have room
}

func (s screenData) axis(columns int) timeAxis {
	return timeAxis{Timeline: s.result.Timeline, zone: s.zone, columns: columns}
}

// distance is how far along the axis a moment lies, given in points since the timeline's
// start, in no particular unit.
func (a timeAxis) distance(points float64) float64 {
	if a.stretched {
		return math.Sqrt(points - float64(a.first) + stretchLead)
	}
	return points
}

// stretchLead keeps the very first point from taking a sixth of a stretched axis.
const stretchLead = 1

func (a timeAxis) ends() (from, to float64) {
	return a.distance(float64(a.first)), a.distance(float64(a.Points))
}

// place returns where a moment falls, from 0 to 1.
func (a timeAxis) place(points float64) float64 {
	from, to := a.ends()
	return (a.distance(points) - from) / (to - from)
}

// pointsAt is the inverse of place, for a position among the columns.
func (a timeAxis) pointsAt(x float64) float64 {
	from, to := a.ends()
	distance := from + (to-from)*x/float64(a.columns)
	if a.stretched {
		return distance*distance + float64(a.first) - stretchLead
	}
	return distance
}

// column returns where a moment falls, and whether that is on the axis.
func (a timeAxis) column(t time.Time) (int, bool) {
	place := a.place(float64(t.Sub(a.Start)) / float64(a.Interval))
	if !(place >= 0 && place <= 1) {
		return 0, false
	}
	return min(int(place*float64(a.columns)), a.columns-1), true
}

func (a timeAxis) columnOfPoint(point int) int {
	return min(int(a.place(float64(max(point, a.first))+0.5)*float64(a.columns)), a.columns-1)
}

// sample returns a value for each column. Between the middles of two points it lies
// on the line from one to the other. Of several points, it is the one that stands out most.
func (a timeAxis) sample(values []float64) []float64 {
	sampled, mean := gaps(a.columns), meanOf(values)
	for x := range sampled {
		from, to := int(math.Round(a.pointsAt(float64(x)))), int(math.Round(a.pointsAt(float64(x+1))))
		to = min(to, len(values))
		if from < to {
			sampled[x] = farthest(values[from:to], mean)
			continue
		}
		middle := a.pointsAt(float64(x) + 0.5)
		own, offset := at(values, int(middle)), middle-math.Floor(middle)-0.5
		if neighbour := at(values, int(middle)+int(math.Copysign(1, offset))); neighbour.Known() {
			own += (neighbour - own) * model.Number(math.Abs(offset))
		}
		sampled[x] = float64(own)
	}
	return sampled
}

// shown returns the events that fall on the axis.
func (a timeAxis) shown(events []model.Event) []model.Event {
	return slices.DeleteFunc(slices.Clone(events), func(e model.Event) bool {
		_, ok := a.column(e.Time)
		return !ok
	})
}

const day = 24 * time.Hour

// tickSpacings holds the round times between ticks.
var tickSpacings = []time.Duration{
	5 * time.Second, 15 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute, 5 * time.Minute,
	10 * time.Minute, 15 * time.Minute, 30 * time.Minute, time.Hour, 2 * time.Hour, 3 * time.Hour, 6 * time.Hour,
	12 * time.Hour, day, 2 * day, 7 * day, 28 * day,
}

// ticks returns the times to label, the most wanted first, and their layout. On an even axis they
// are evenly spaced. A stretched or crowded one is offered finer times too, for wherever it has room.
func (a timeAxis) ticks() (ticks []time.Time, layout string) {
	const labelColumns = 8
	start, length := a.Start.Add(time.Duration(a.first)*a.Interval), time.Duration(a.Points-a.first)*a.Interval
	coarsest, _ := slices.BinarySearch(tickSpacings, max(length/time.Duration(max(a.columns/labelColumns, 1)), a.Interval))
	coarsest = min(coarsest, len(tickSpacings)-1)
	spacings := []time.Duration{tickSpacings[coarsest]}
	layout = "15:04"
	switch {
	case spacings[0] < time.Minute:
		layout = time.TimeOnly
	case spacings[0] >= day:
		layout = "Jan 2"
	case a.stretched || a.crowded:
		spacings = append(spacings, max(spacings[0]/2, time.Minute), max(spacings[0]/6, time.Minute))
	}
	_, seconds := start.In(a.zone).Zone()
	offset := time.Duration(seconds) * time.Second // ticks are round in local time
	for _, every := range spacings {
		for t := start.Add(offset).Truncate(every).Add(-offset); t.Before(start.Add(length)); t = t.Add(every) {
			if t.Second() == 0 || layout == time.TimeOnly {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks, layout
}

// draw returns the axis with events marked on it, and the times below it.
func (a timeAxis) draw(events []model.Event) (ticks, times line) {
	marks, labels := newCellRow(a.columns, '─'), newCellRow(a.columns, ' ')
	for _, x := range a.writeTimes(labels) {
		marks[x].glyph = '┬'
	}
	a.mark(marks, events)
	return marks.line(), labels.line()
}

// drawInOneRow writes the times into the axis, where no event is in their way.
func (a timeAxis) drawInOneRow(events []model.Event) line {
	row := newCellRow(max(a.columns, 0), '─')
	a.mark(row, events)
	if len(a.writeTimes(row)) < 2 {
		a.crowded = true
		a.writeTimes(row)
	}
	return row.line()
}

// writeTimes writes each time that has room in a row, and returns their columns.
func (a timeAxis) writeTimes(row cellRow) (columns []int) {
	moments, layout := a.ticks()
	for _, t := range moments {
		label := t.In(a.zone).Format(layout)
		x, ok := a.column(t)
		from, to := x-len(label)/2, x-len(label)/2+len(label)
		marked := func(c cell) bool { return c.style != faint }
		digit := func(c cell) bool { return unicode.IsDigit(c.glyph) }
		if !ok || from < 0 || to > a.columns || slices.ContainsFunc(row[from:to], marked) ||
			slices.ContainsFunc(row[max(from-2, 0):min(to+2, a.columns)], digit) {
			continue
		}
		columns = append(columns, x)
		for i, r := range label {
			row[from+i] = cell{r, muted}
		}
	}
	return columns
}

func (a timeAxis) mark(row cellRow, events []model.Event) {
	for _, kind := range slices.Backward(eventKinds) {
		for _, event := range events {
			if x, ok := a.column(event.Time); ok && event.Kind == kind.name {
				row[x] = kind.mark
			}
		}
	}
}

// eventKinds holds the mark of each kind of event. Of two in one column, the
// earlier in this list is drawn.
var eventKinds = []struct {
	name string
	mark cell
}{
	{"fuse", cell{'▼', bad | bold}},
	{"crash", cell{'✕', bad | bold}},
	{"deploy", cell{'◆', accent}},
	{"switch", cell{'●', accent}},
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
