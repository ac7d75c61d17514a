package report

import (
	"fmt"
	"io"
	"strconv"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const loadTitle = "Under load"

// WriteLoad prints only the figures of a load test, as text. For nil it prints nothing.
func WriteLoad(w io.Writer, load *result.Load) error {
	if load == nil {
		return nil
	}
	p := &textPage{}
	p.heading(loadTitle)
	underLoad(p, load)
	_, err := io.WriteString(w, p.String())
	return err
}

func underLoad(l layout, load *result.Load) {
	var rows [][]string
	for i, g := range load.Groups {
		change, interval := "", ""
		if i > 0 {
			change = format.Change(float64(g.Change), float64(g.Low), float64(g.High))
			interval = format.Interval(float64(g.Low), float64(g.High))
		}
		rows = append(rows, []string{
			g.Name, value(g.Throughput, figure.PerSecond), change, interval,
			value(g.Mean, figure.Seconds), value(g.P50, figure.Seconds), value(g.P99, figure.Seconds), strconv.Itoa(g.Failed),
		})
	}
	l.table([]column{
		{name: "Setting"}, leading("Throughput"), number("Change"), number("Interval"),
		number("Mean"), number("p50"), number("p99"), number("Failed"),
	}, rows)
	l.paragraph(fmt.Sprintf("This is what the client saw of one server with %s in flight. The servers took turns, "+
		"so any other figure per second includes their idle time.", format.Count(load.InFlight, "request", "requests")))
}
