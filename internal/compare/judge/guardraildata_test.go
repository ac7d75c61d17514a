package judge

import (
	"math"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestGuardrailDataThatStops(t *testing.T) {
	for code, stop := range map[Code]func(host *fleet.Host, minute int64){
		ErrorData: func(host *fleet.Host, minute int64) { host.Signals[fleet.Responses].Clear(Epoch+minute, Epoch+60) },
		CrashData: func(host *fleet.Host, minute int64) {
			host.Signals[fleet.CrashesCounted] = SeriesOf(0, minute, Steady(1))
		},
		MemoryData: func(host *fleet.Host, minute int64) { SetMemory(host, minute, Steady(2000*MiB)) },
	} {
		at := func(minute int64) func(*fleet.Snapshot) {
			return onCandidate(func(_ int64, host *fleet.Host) { stop(host, minute) })
		}
		testRule(t, code, []example{
			{name: "two late samples", change: at(58)},
			{name: "stopped", change: at(40), standing: CannotTell, want: Evidence{Side: candidate, Length: 20 * time.Minute}},
		})
	}
	testRule(t, MemoryData, []example{
		{name: "only the baseline has it", cand: Plan{Memory: Steady(math.NaN())},
			standing: CannotTell, want: Evidence{Side: candidate, Length: time.Hour}},
		{name: "neither has it", base: Plan{Memory: Steady(math.NaN())}, cand: Plan{Memory: Steady(math.NaN())}},
	})
}
