package judge

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestDataThatStops(t *testing.T) {
	for c, stop := range map[*check]func(host *fleet.Host, minute int64){
		errorData: func(host *fleet.Host, minute int64) { host.Signals[fleet.Responses].Clear(Epoch+minute, Epoch+60) },
		crashData: func(host *fleet.Host, minute int64) {
			host.Signals[fleet.CrashesCounted] = SeriesOf(0, minute, Steady(1))
		},
		memoryData: func(host *fleet.Host, minute int64) { SetMemory(host, minute, Steady(2000*MiB)) },
	} {
		at := func(minute int64) func(*fleet.Snapshot) {
			return onCandidate(func(_ int64, host *fleet.Host) { stop(host, minute) })
		}
		testCheck(t, c, []example{
			{name: "two late samples", change: at(58)},
			{name: "stopped", change: at(40), standing: result.CannotTell, says: "from yjit for 20m"},
		})
	}
	testCheck(t, memoryData, []example{
		{name: "only the baseline has it", cand: Plan{Memory: Steady(math.NaN())},
			standing: result.CannotTell, says: "from yjit for 1h"},
		{name: "neither has it", base: Plan{Memory: Steady(math.NaN())}, cand: Plan{Memory: Steady(math.NaN())}},
	})
}
