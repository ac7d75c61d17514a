package judge

import (
	"time"

	"jitdash/internal/compare/fleet"
)

// MemoryLimit holds a pass back while hosts of the candidate, in Names, are on course for their
// memory limit. The first of them is soonest there: it uses the share Amount, and has Length to go.
const MemoryLimit Code = "memory_limit"

var memoryLimitRule = rule{code: MemoryLimit, check: func(m *moment) (Standing, Evidence) {
	standing, e, steps := NotExported, Evidence{}, m.Design.Watched(m.to)[candidate]
	for _, host := range m.Sides[candidate].Members {
		if !host.PresentAt(m.to) || host.Signals[fleet.MemoryLimit].Empty() && len(host.Containers) == 0 {
			continue
		}
		h := m.Headroom(host, steps)
		if h.LimitUsed >= 0 {
			standing = OK
		}
		if !h.OnCourse {
			continue
		}
		until := time.Duration(h.UntilLimit) * time.Second
		if e.Names = append(e.Names, host.Name); len(e.Names) == 1 || until < e.Length {
			e.Amount, e.Length, e.Names[0], e.Names[len(e.Names)-1] = h.LimitUsed, until, host.Name, e.Names[0]
		}
	}
	if e.Names != nil {
		return Suspect, e
	}
	return standing, e
}}
