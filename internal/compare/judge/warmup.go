package judge

import "jitdash/internal/compare/estimate"

// Warmup waits while no host of a side is warm, which is for Length more, or while a side is TooYoung to tell.
const Warmup Code = "warmup"

var warmupRule = rule{code: Warmup, check: func(m *moment) (Standing, Evidence) {
	if m.to == m.To && (m.Sides[baseline].Starting || m.Sides[candidate].Starting) {
		return Waiting, Evidence{Cause: TooYoung}
	}
	if m.warmingUp() {
		return Waiting, Evidence{Length: m.WarmupLeft(m.to)}
	}
	return pass()
}}

func (m *moment) warmingUp() bool {
	return m.activity[baseline] == estimate.WarmingUp || m.activity[candidate] == estimate.WarmingUp
}
