package judge

import "jitdash/internal/compare/estimate"

// Lasting reports whether a check holds a pass back in a way that time alone will not settle.
func (c Check) Lasting() bool {
	switch c.Code {
	case Crashes, Restarts, Required, JIT, SameCounters, CountersJump, HostsGone, Design:
		return c.Standing >= Waiting
	}
	switch c.Forecast.Need {
	case estimate.CommonRoute, estimate.NonZeroTime, estimate.Swap, estimate.MoreHosts, estimate.MoreHistory:
		return true
	case estimate.LessDrift:
		return c.Forecast.Wait == 0
	}
	return false
}
