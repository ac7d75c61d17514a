package judge

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
)

// Tail keeps a few stalled requests from hiding in the mean. Its Change is in the share of requests that took
// more than Amount seconds, or in p99 if Amount is 0; over the window, or over the last Length if that is set.
const Tail Code = "tail"

const tailRise = 0.03 // the whole interval of the share must lie above this

var tailRule = rule{code: Tail, check: func(m *moment) (Standing, Evidence) {
	timed := m.Design.Timed(m.to)
	if m.Tail.Measure == "" {
		// Percentiles come only after warm-up, and a summary's later still.
		_, steps := m.Timed[candidate].Sum(timed[candidate])
		if m.exportsPercentiles() && int64(steps) < m.Steps(tailPatience) {
			return pass()
		}
		return NotExported, Evidence{}
	}
	if change, seconds, found := m.Tail.Longest(timed, tailRise); found {
		// A summary's p99 is that of a typical process in a typical step, which proves less.
		if low, _ := change.Bounds(); low > math.Ln2 && seconds > 0 {
			return Breached, Evidence{Change: change, Amount: seconds}
		}
		return Suspect, Evidence{Change: change, Amount: seconds}
	}
	// The last minutes are a fresh draw every time, so they must clear more, and fail nothing.
	latest := m.Latest(m.to, RecentLength)
	latest[candidate].From = max(latest[candidate].From, timed[candidate].From)
	if change, seconds, found := m.Tail.Longest(latest, math.Ln2); found {
		return Suspect, Evidence{Change: change, Amount: seconds, Length: m.Duration(latest[candidate].Steps())}
	}
	if change, seconds, found := m.Tail.Unsettled(timed); found && timed[candidate].Steps() < m.Steps(tailPatience) {
		return Waiting, Evidence{Change: change, Amount: seconds}
	}
	return pass()
}}

// tailPatience is how long a pass waits for a tail that looks much longer, since the mean can settle first.
const tailPatience = 2 * RecentLength

func (m *moment) exportsPercentiles() bool {
	return slices.ContainsFunc([]fleet.Measure{fleet.TotalTime, m.Deciding}, func(measure fleet.Measure) bool {
		return m.Exports(measure.BucketsKey()) || m.Exports(measure.QuantilesKey())
	})
}
