package demo

import (
	"slices"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// A page takes one scrape after another from an exporter. Each scrape lists much
// the same series in the same order, so the page remembers them by position and
// builds labels only where they differ.
type page struct {
	target []string // labels of every series, as name and value pairs

	sink  Sink
	ms    int64
	lines []line
	next  int
}

type line struct {
	name   string
	pairs  []string
	series Series
}

func (p *page) begin(sink Sink, ms int64) { p.sink, p.ms, p.next = sink, ms, 0 }

// set writes a sample, whose labels are name and value pairs.
func (p *page) set(name string, value float64, pairs ...string) {
	if p.next == len(p.lines) {
		p.lines = append(p.lines, line{})
	}
	l := &p.lines[p.next]
	if l.name != name || !slices.Equal(l.pairs, pairs) {
		all := slices.Concat([]string{model.MetricNameLabel, name, "simulated", "true"}, p.target, pairs)
		*l = line{name, append([]string(nil), pairs...), p.sink(labels.FromStrings(all...))}
	}
	l.series.Append(p.ms, value)
	p.next++
}
