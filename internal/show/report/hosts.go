package report

import (
	"slices"
	"strconv"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

const (
	maxHosts  = 10
	maxEvents = 12
)

// hosts shows the hosts that have a problem, worst first.
func (s *section) hosts() {
	troubled := slices.DeleteFunc(slices.Clone(s.result.Hosts), func(h model.Host) bool { return h.Problem == "" })
	if len(troubled) == 0 {
		return
	}
	shown := troubled[:min(len(troubled), maxHosts)]
	var rows [][]string
	for _, h := range shown {
		growth := format.Missing
		if h.Growth.Known() {
			growth = value(h.Growth, figure.Bytes) + "/h"
		}
		rows = append(rows, []string{flagged(h.Severity, h.Name+": "+h.Problem)}, []string{
			h.Side, value(h.Latency, figure.Seconds), value(h.Memory, figure.Bytes), value(h.MemoryLimit, figure.Bytes),
			growth, strconv.Itoa(h.Restarts), value(h.Crashes, figure.Count),
		})
	}
	s.out.heading("Hosts worth a look")
	s.out.table([]column{
		{name: "Side"}, {"Latency", true}, {"Memory", true}, {"Limit", true}, {"Growth", true},
		{"Restarts", true}, {"Crashes", true},
	}, rows)
	s.omitted(len(troubled)-len(shown), "more such host", "more such hosts")
}

// events shows the newest events. When there are too many, routine ones give way first.
func (s *section) events() {
	shown, extra := slices.Clone(s.result.Events), len(s.result.Events)-maxEvents
	for _, severity := range []model.Standing{model.Info, model.Warning, model.Alarm} {
		shown = slices.DeleteFunc(shown, func(e model.Event) bool {
			drop := e.Severity == severity && extra > 0
			if drop {
				extra--
			}
			return drop
		})
	}
	var items []string
	for _, e := range shown {
		items = append(items, e.Time.UTC().Format("Jan 2 15:04:05 ")+flagged(e.Severity, e.Text))
	}
	s.listUnder("Events (UTC)", items)
	s.omitted(len(s.result.Events)-len(shown), "more event", "more events")
}
