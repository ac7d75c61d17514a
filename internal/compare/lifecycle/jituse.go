package lifecycle

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// jitUse says whether any worker of some hosts has its JIT on or off, and whether any host does not say.
type jitUse struct{ on, off, unknown bool }

func jitOf(hosts []*fleet.Host, step int64) (use jitUse) {
	for _, h := range hosts {
		known := false
		for _, p := range h.Processes {
			reading := p.Signals[fleet.JITEnabled].At(step)
			if !(reading >= 0) {
				reading = p.Signals[fleet.JITCode].At(step)
			}
			if !p.Master && reading >= 0 {
				use.on, use.off, known = use.on || reading > 0, use.off || reading == 0, true
			}
		}
		use.unknown = use.unknown || !known
	}
	return use
}

// factsOf returns the values that the workers of some hosts give a fact in a step.
func factsOf(hosts []*fleet.Host, name string, step int64) (values []string) {
	for _, h := range hosts {
		for _, p := range h.Processes {
			if value := p.Fact(name, step); !p.Master && value != "" && !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	return values
}
