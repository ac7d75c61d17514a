package report

import (
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

const maxHosts = 10

// hosts shows the hosts that have a problem, worst first.
func (s *section) hosts() {
	troubled := slices.DeleteFunc(slices.Clone(s.result.Hosts), func(h model.Host) bool { return h.Problem == "" })
	if len(troubled) == 0 {
		return
	}
	shown := troubled[:min(len(troubled), maxHosts)]
	var items []string
	for _, h := range shown {
		text := h.Name
		if !s.result.Alone() {
			text += ", " + s.result.Wording().In[max(slices.Index(result.Sides[:], h.Side), 0)]
		}
		text += ": " + h.Problem
		if h.Latency.Known() {
			text += "; latency " + value(h.Latency, figure.Seconds)
		}
		if h.Memory.Known() {
			text += "; memory " + value(h.Memory, figure.Bytes)
		}
		if h.Memory.Known() && h.MemoryLimit.Known() {
			text += " of " + value(h.MemoryLimit, figure.Bytes)
		}
		items = append(items, flagged(h.Severity, text))
	}
	s.listUnder("Hosts worth a look", items)
	s.omitted(len(troubled)-len(shown), "more such host", "more such hosts")
}
