package tui

import (
	"cmp"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// levelChart draws figures through time, on a scale that keeps most of them readable.
func levelChart(title string, unit figure.Unit, events []model.Event, cursor int, curves ...curve) chart {
	c := chart{title: title, unit: unit, events: events, cursor: cursor, curves: smoothedCurves(curves, unit)}
	c.yRange = levelScale(unit, 0, c.series()...)
	return c
}

// groupsChart overlays both groups.
func groupsChart(s screenData, c *model.Comparison, cursor int) chart {
	before, after := sideCurve(c, 0), sideCurve(c, 1)
	before.name, after.name, after.stroke = s.result.Baseline.Title(), s.result.Candidate.Title(), heavy
	drawn := levelChart(heading(c), c.Unit, s.result.Events, cursor, []curve{before, after}[2-len(s.sides()):]...)
	drawn.yRange = levelScale(c.Unit, rareLevel(s, c), drawn.series()...)
	if c.Stat == figure.Events {
		drawn.title += " so far"
	}
	if c.WarmingUp {
		drawn.note = muted.text("warming up: not judged")
	}
	return drawn
}

// sideCurve returns the line of one side. What warm-up leaves out of the comparison is dimmed.
func sideCurve(c *model.Comparison, side int) curve {
	before, after := levels(c)
	whole := curve{values: [][]float64{before, after}[side], style: sideStyle(result.Sides[side])}
	if c.Live != nil {
		whole.warm = c.Trend.Levels[side]
	}
	return whole
}

// levels returns each side's line. Events add up.
func levels(c *model.Comparison) (before, after []float64) {
	if c.Stat == figure.Events {
		return runningTotal(c.Trend.Levels[0]), runningTotal(c.Trend.Levels[1])
	}
	return liveTrends(c)
}

func runningTotal(counts []float64) []float64 {
	totals, total := gaps(len(counts)), 0.0
	for i, count := range counts {
		if finite(count) {
			total += count
			totals[i] = total
		}
	}
	return totals
}

// liveTrends returns each side's trend, with the gaps that warm-up leaves filled in.
func liveTrends(c *model.Comparison) (before, after []float64) {
	if c.Live == nil {
		return c.Trend.Levels[0], c.Trend.Levels[1]
	}
	filled := func(live, warm []float64) []float64 {
		live = slices.Clone(live)
		for i := range live {
			if v := at(warm, i); v.Known() {
				live[i] = float64(v)
			}
		}
		return live
	}
	return filled(c.Live.Levels[0], c.Trend.Levels[0]), filled(c.Live.Levels[1], c.Trend.Levels[1])
}

// changeChart shows the estimate and its interval as they stood through time, from the first interval on.
func changeChart(s screenData, c *model.Comparison, cursor int) chart {
	t := c.Trend
	drawn := chart{
		title: "Change so far", relative: true, events: s.result.Events, cursor: cursor, milestone: verdictMilestone(s),
		curves: []curve{{name: "estimate", values: t.Change, stroke: heavy}},
	}
	if standsOut(c) {
		drawn.curves[0].name = ""
		proven := curve{name: "estimate", values: clearPart(c), style: comparisonStyle(c), stroke: heavy}
		drawn.curves = append(drawn.curves, proven)
	}
	drawn.first = max(slices.IndexFunc(t.Change, finite), slices.IndexFunc(t.Low, finite)-1, 0)
	drawn.stretch(len(t.Change)) // an interval closes in fastest at first
	if !slices.ContainsFunc(t.Low, finite) {
		drawn.note = muted.text("too little data for a confidence interval")
	}
	// The first intervals may be wide enough to flatten the rest, so the scale holds only part of them.
	settled := scaleOf([]float64{0}, usualValues(t.Change), usualValues(t.Low), usualValues(t.High))
	room := max(settled.high-settled.low, 0.04)
	whole := scaleOf(t.Change, t.Low, t.High, []float64{min(settled.low, -0.02), max(settled.high, settled.low+0.04)})
	drawn.yRange = scale{max(whole.low, settled.low-room/2), min(whole.high, settled.high+room/2)}

	drawn.low, drawn.high = gaps(len(t.Change)), gaps(len(t.Change))
	for i, change := range t.Change {
		if low, high := at(t.Low, i), at(t.High, i); low.Known() && high.Known() {
			drawn.low[i], drawn.high[i] = float64(low), float64(high)
		} else if finite(change) { // there was too little data to bound it
			drawn.low[i], drawn.high[i] = drawn.yRange.low-room, drawn.yRange.high+room
		}
	}
	return drawn
}

// clearPart keeps the estimates whose intervals lay wholly on the side of zero that the change is on now.
func clearPart(c *model.Comparison) []float64 {
	part := gaps(len(c.Trend.Change))
	for i, change := range c.Trend.Change {
		if at(c.Trend.Low, i)*c.Change > 0 && at(c.Trend.High, i)*c.Change > 0 {
			part[i] = change
		}
	}
	return part
}

// verdictMilestone marks the moment at which the verdict last changed.
func verdictMilestone(s screenData) milestone {
	for _, e := range slices.Backward(s.result.Events) {
		if e.Verdict != "" {
			return milestone{e.Time, e.Verdict.Headline() + " " + s.clock(e.Time), styleOf(e.Verdict) | bold}
		}
	}
	return milestone{}
}

// limitChart shows a host's memory below its limit, and where its trend meets that.
func limitChart(s screenData, h model.Host, cursor int) chart {
	room := h.Headroom
	c := levelChart("Memory limit", figure.Bytes, hostEvents(s, h), cursor,
		curve{name: h.Name, values: room.Used, style: sideStyle(h.Side), stroke: heavy})
	if room.Container != "" {
		c.title += " of " + room.Container
	}
	c.note = muted.text("limit " + format.Bytes(room.Limit))
	points := len(room.Used)
	if trend := projection(s, h); trend != nil {
		c.curves = append(c.curves, curve{name: "trend", values: trend, style: sideStyle(h.Side), stroke: dotted})
		points = len(trend)
		left := time.Duration(h.UntilLimit) * time.Second
		c.note = hostStyle(h).text("full in about " + format.Roughly(left))
		full := s.group(h.Side).Window.End.Add(left)
		c.milestone = milestone{full, "full at " + s.clock(full), bad | bold}
	}
	limit := curve{name: "limit " + format.Bytes(room.Limit), style: bad}
	limit.values = slices.Repeat([]float64{room.Limit}, points)
	c.curves = slices.Insert(c.curves, 0, limit)
	c.yRange = scale{min(c.yRange.low, room.Limit), max(c.yRange.high, room.Limit)}
	return c
}

// projection returns a line from a host's last reading to its limit, or part of
// the way if that is more than three windows ahead.
func projection(s screenData, h model.Host) (trend []float64) {
	used, ahead := h.Headroom.Used, float64(h.UntilLimit)/s.result.Timeline.Interval.Seconds()
	last := len(used) - 1
	for last >= 0 && !finite(used[last]) {
		last--
	}
	if last < 0 || !finite(ahead) || ahead < 0 || h.UntilLimit > year {
		return nil
	}
	meets := last + int(min(math.Round(ahead), float64(4*len(used))))
	trend = gaps(max(meets+1+meets/16, len(used)))
	if meets > last+3*len(used) {
		trend = trend[:len(used)*3/2]
	}
	for i := last; i < min(meets+1, len(trend)); i++ {
		trend[i] = used[last] + (h.Headroom.Limit-used[last])*min(float64(i-last)/max(ahead, 1), 1)
	}
	return trend
}

// nearestLimit returns the candidate's host that will be full soonest, or else is fullest.
func nearestLimit(s screenData) (model.Host, bool) {
	hosts := slices.DeleteFunc(slices.Clone(s.result.Hosts), func(h model.Host) bool {
		return h.Headroom == nil || h.Side != "candidate" || h.Status == result.HostGone
	})
	if len(hosts) == 0 {
		return model.Host{}, false
	}
	return slices.MaxFunc(hosts, func(a, b model.Host) int {
		return cmp.Or(cmp.Compare(-a.UntilLimit, -b.UntilLimit), cmp.Compare(a.Headroom.Share, b.Headroom.Share))
	}), true
}

// chartsOf returns the charts of a comparison, the most telling first.
func chartsOf(s screenData, c *model.Comparison, cursor int) []chart {
	charts := []chart{groupsChart(s, c, cursor)}
	if rawChange(c) != nil {
		charts[0].note = muted.text("as measured, not corrected")
	}
	if c.Measure == figure.Memory {
		if h, ok := nearestLimit(s); ok && h.UntilLimit.Known() && h.Severity.NeedsAttention() {
			charts = slices.Insert(charts, 0, limitChart(s, h, cursor))
		} else if ok {
			charts = append(charts, limitChart(s, h, cursor))
		}
	}
	if change := changeChart(s, c, cursor); !change.empty() {
		charts = append(charts, change)
	}
	return charts
}

// chartRow draws as many charts side by side as the width has room for.
func chartRow(s screenData, charts []chart, height int) []line {
	var blocks []func(int) []line
	for _, c := range charts[:min(len(charts), chartsPerRow(s))] {
		blocks = append(blocks, c.block(s, height))
	}
	return beside(s.width, blocks...)
}

func chartsPerRow(s screenData) int { return max(s.width/60, 1) }
