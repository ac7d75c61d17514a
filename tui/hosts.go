package tui

import (
	"math"
	"slices"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// hostsScreen lists the hosts of both groups, above a preview of the chosen one.
type hostsScreen struct{ list[model.Host] }

func newHosts() *hostsScreen {
	h := &hostsScreen{list[model.Host]{columns: hostColumns}}
	h.all = func(s screenData) []model.Host { return s.result.Hosts }
	h.identify = func(h model.Host) string { return h.Name + " " + h.Side + " " + h.Status }
	return h
}

func hostColumns(s screenData) []column[model.Host] {
	type formatter = func(style, model.Number) line
	number := func(title string, dropOrder int, of func(model.Host) model.Number, show formatter) column[model.Host] {
		return column[model.Host]{title: title, dropOrder: dropOrder, order: descending(of), cell: func(h model.Host) line {
			return show(hostStyle(h), of(h))
		}}
	}
	in := func(unit figure.Unit) formatter {
		return func(st style, n model.Number) line { return st.value(n, unit) }
	}
	untilLimit := number("to limit", 1, func(h model.Host) model.Number { return h.UntilLimit }, style.duration)
	untilLimit.order = descending(func(h model.Host) model.Number { return -h.UntilLimit })
	return []column[model.Host]{
		{title: "  host", cell: hostName, order: alphabetical(func(h model.Host) string { return h.Name })},
		{title: "group", left: true, dropOrder: 3, cell: func(h model.Host) line {
			return s.groupName(h.Side).elide(titleWidth)
		}},
		{title: "status", left: true, dropOrder: 7, cell: hostStatus},
		number("latency", 0, func(h model.Host) model.Number { return h.Latency }, in(figure.Seconds)),
		number("vs group", 8, func(h model.Host) model.Number { return h.VersusGroup }, style.percent),
		number("load", 12, func(h model.Host) model.Number { return h.Throughput }, in(figure.PerSecond)),
		number("memory", 1, func(h model.Host) model.Number { return h.Memory }, in(figure.Bytes)),
		number("growth", 1, func(h model.Host) model.Number { return h.Growth }, style.growth),
		untilLimit,
		number("master", 11, func(h model.Host) model.Number { return h.MasterMemory }, in(figure.Bytes)),
		number("worker", 11, func(h model.Host) model.Number { return h.WorkerMemory }, in(figure.Bytes)),
		number("age", 13, func(h model.Host) model.Number { return h.Age }, style.duration),
		number("restarts", 4, func(h model.Host) model.Number { return model.Number(h.Restarts) }, in(figure.Count)),
		number("crashes", 2, func(h model.Host) model.Number { return h.Crashes }, in(figure.Count)),
		{title: "problem", left: true, dropOrder: 10, cell: func(h model.Host) line {
			return hostStyle(h).text(h.Problem)
		}},
		hostTrendColumn(s),
	}
}

// hostTrendColumn draws each host's memory, or its latency if memory is not exported.
func hostTrendColumn(s screenData) column[model.Host] {
	title, unit, of := "memory trend", figure.Bytes, func(h model.Host) []float64 { return h.MemoryTrend }
	if !slices.ContainsFunc(s.result.Hosts, func(h model.Host) bool { return h.Memory.Known() }) {
		title, unit, of = "latency trend", figure.Seconds, func(h model.Host) []float64 { return h.LatencyTrend }
	}
	return sparkColumn(s, title, 11, func(h model.Host) (style, []float64, figure.Unit) {
		return sideStyle(h.Side), of(h), unit
	})
}

func hostStyle(h model.Host) style {
	if h.Status == result.HostGone && !h.Severity.NeedsAttention() {
		return muted
	}
	return styleOf(h.Severity)
}

func hostName(h model.Host) line {
	if !h.Severity.NeedsAttention() {
		return hostStyle(h).text("  " + h.Name)
	}
	return concat(severityMark(h.Severity), (hostStyle(h) | bold).text(h.Name))
}

// hostStatus is blank for the usual, warm host.
func hostStatus(h model.Host) line {
	if h.Status == result.HostWarm {
		return nil
	}
	return muted.text(h.Status)
}

func (st style) growth(perHour model.Number) line {
	if !perHour.Known() {
		return muted.text(format.Missing)
	}
	// One unit for every host, or +363KiB/h would look worse than +301MiB/h.
	mebibytes := math.Round(float64(perHour)/(1<<20)) + 0 // adding 0 drops the sign of -0
	if mebibytes > 0 {
		return st.text("+" + format.Value(mebibytes, figure.Count) + "MiB/h")
	}
	return st.text(format.Value(mebibytes, figure.Count) + "MiB/h")
}

func (h *hostsScreen) draw(s screenData) []line {
	rows := h.rows(s)
	var preview []line
	if host, ok := h.chosen(rows); ok && s.height >= 16 {
		preview = hostSummary(s, host)
		if height := chartRoom(s, len(preview)+2+len(s.result.Hosts)); height > 0 {
			preview = append(preview, chartRow(s, hostCharts(s, host, noCursor), height)...)
		}
	}
	return append(h.table(s, "Hosts", "worst first", rows, s.height-len(preview)), preview...)
}

// hostSummary holds every figure of a host that a narrow table leaves out.
func hostSummary(s screenData, h model.Host) []line {
	named := func(name string, value line) line {
		if value.String() == format.Missing {
			return nil
		}
		return join(1, muted.text(name), value)
	}
	problem := muted.text("nothing stands out")
	if h.Problem != "" {
		problem = concat(severityMark(h.Severity), styleOf(h.Severity).text(h.Problem))
	}
	width := s.width - 2
	aside := join(2, s.groupName(h.Side), muted.text(h.Status))
	title := captioned(faint, (accent | bold).text(h.Name).elide(s.width/2), aside, s.width)
	return append([]line{title}, indent([]line{
		problem.fit(width),
		joinFit(width, 2,
			named("latency", plain.value(h.Latency, figure.Seconds)), named("vs group", plain.percent(h.VersusGroup)),
			named("load", plain.value(h.Throughput, figure.PerSecond)), named("restarts", plain.textf("%d", h.Restarts)),
			named("age", plain.duration(h.Age))),
		joinFit(width, 2,
			named("memory", plain.value(h.Memory, figure.Bytes)), named("limit", plain.value(h.MemoryLimit, figure.Bytes)),
			named("master", plain.value(h.MasterMemory, figure.Bytes)),
			named("worker", plain.value(h.WorkerMemory, figure.Bytes)),
			named("workers", plain.value(h.Workers, figure.Count))),
	})...)
}

// hostCharts returns a host's memory, against its limit if it has one, and its latency.
func hostCharts(s screenData, h model.Host, cursor int) []chart {
	of := func(title string, unit figure.Unit, trend []float64) chart {
		own := curve{name: h.Name, values: trend, style: sideStyle(h.Side), stroke: heavy}
		return levelChart(title, unit, hostEvents(s, h), cursor, own)
	}
	memory := of("Memory", figure.Bytes, h.MemoryTrend)
	if h.Headroom != nil {
		memory = limitChart(s, h, cursor)
	}
	latency := of("Latency", figure.Seconds, h.LatencyTrend)
	if memory.empty() {
		return []chart{latency}
	}
	return []chart{memory, latency}
}

func hostEvents(s screenData, h model.Host) []model.Event {
	return slices.DeleteFunc(slices.Clone(s.result.Events), func(e model.Event) bool { return e.Host != h.Name })
}

func (h *hostsScreen) press(s screenData, k tea.KeyPressMsg) action {
	if host, ok := h.chosen(h.rows(s)); ok && key.Matches(k, keyOpen) {
		return action{open: newHostDetail(host, noCursor)}
	}
	h.navigate(s, k)
	return action{}
}

func (h *hostsScreen) hints() []hint {
	return []hint{{"enter", "open"}, {"/", "filter"}, {"s", "sort"}}
}

// newHostDetail shows one host through time, with its events.
func newHostDetail(h model.Host, point int) *timePage {
	p := &timePage{point: point}
	p.content = func(s screenData) []line { return hostDetail(s, h.Name, h.Side, p.cursor(s)) }
	return p
}

func hostDetail(s screenData, name, side string, point int) []line {
	i := slices.IndexFunc(s.result.Hosts, func(h model.Host) bool { return h.Name == name && h.Side == side })
	if i < 0 {
		return absent(s, name)
	}
	h := s.result.Hosts[i]
	rows := append(hostSummary(s, h), readout(s, point,
		join(1, muted.text("memory"), plain.value(at(h.MemoryTrend, point), figure.Bytes)),
		join(1, muted.text("latency"), plain.value(at(h.LatencyTrend, point), figure.Seconds))))
	for charts := range slices.Chunk(hostCharts(s, h, point), chartsPerRow(s)) {
		rows = append(rows, chartRow(s, charts, min(max(s.height-8, 9), 24))...)
	}
	events := hostEvents(s, h)
	if len(events) > 0 {
		rows = append(rows, rule("Events", nil, s.width))
	}
	for _, e := range slices.Backward(events) {
		rows = append(rows, eventLines(s, e)...)
	}
	return rows
}
