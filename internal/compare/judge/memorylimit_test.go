package judge

import (
	"math"
	"math/rand/v2"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// using gives yjit-2 a course of memory in MiB, and the other hosts 800. All have a limit of 1024.
func using(noise float64, course func(minute float64) float64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		random := rand.New(rand.NewPCG(1, 2))
		EachHost(s.Candidate, func(i int64, host *fleet.Host) {
			host.Signals[fleet.MemoryLimit] = SeriesOf(0, s.To-Epoch, Steady(1024*MiB))
			host.Signals[fleet.HostMemory] = SeriesOf(0, s.To-Epoch, func(m int64) float64 {
				return MiB * (map[bool]float64{true: course(float64(m)), false: 800}[i == 1] + noise*random.NormFloat64())
			})
		})
	}
}

func TestMemoryLimit(t *testing.T) {
	leak := func(from, perMinute float64) func(float64) float64 {
		return func(m float64) float64 { return 800 + max(m-from, 0)*perMinute }
	}
	levelling := func(rise, minutes float64) func(float64) float64 {
		return func(m float64) float64 { return 700 - rise*math.Expm1(-m/minutes) }
	}
	growing := func(perMinute float64) Course {
		return func(m int64) float64 { return MiB * leak(0, perMinute)(float64(m)) }
	}
	testCheck(t, memoryLimit, []example{
		{name: "no limit", standing: result.NotExported},
		{name: "flat", change: using(5, leak(0, 0))},
		{name: "flat, and near it", change: using(2, func(float64) float64 { return 1000 })},
		{name: "on course", change: using(0, leak(0, 2)), standing: result.Suspect,
			says: "yjit-2 will be out of memory in about 55m. yjit-2 is at 89%"},
		{name: "on course, with noise", change: using(8, leak(0, 2)), standing: result.Suspect, says: "yjit-2 will"},
		{name: "on course, in four hours", change: using(2, leak(0, 0.75)), standing: result.Suspect, says: "yjit-2 will"},
		{name: "on course, and young", minutes: 12, change: using(2, leak(0, 4)), standing: result.Suspect,
			says: "yjit-2 will"},
		{name: "in four hours, as the baseline grows", base: Plan{Memory: growing(0.75)}, change: using(2, leak(0, 0.75))},
		{name: "in four hours, and faster than it", base: Plan{Memory: growing(0.3)}, change: using(2, leak(0, 0.75)),
			standing: result.Suspect, says: "yjit-2 will"},
		{name: "within the hour, as the baseline is", base: Plan{Memory: growing(2)}, change: using(2, leak(0, 2)),
			standing: result.Suspect, says: "yjit-2 will"},
		{name: "a creep that takes days", change: using(0, leak(0, 0.05))},
		{name: "late in a long day", minutes: 1440, change: using(2, leak(1405, 2)), standing: result.Suspect,
			says: "yjit-2 will"},
		{name: "fast, in the last minutes", change: using(2, leak(50, 12)), standing: result.Suspect, says: "yjit-2 will"},
		{name: "after the first growth", standing: result.Suspect, says: "yjit-2 will",
			change: using(2, func(m float64) float64 { return levelling(120, 8)(m) + 1.5*m })},
		{name: "long after the first growth", minutes: 90, standing: result.Suspect, says: "yjit-2 will",
			change: using(0, func(m float64) float64 { return levelling(150, 5)(m) - 100 + 3*max(m-35, 0) })},
		{name: "in a sawtooth", standing: result.Suspect, says: "yjit-2 will",
			change: using(2, func(m float64) float64 { return leak(0, 2)(m) + 4*math.Mod(m, 5) })},
		{name: "a sawtooth alone", change: using(2, func(m float64) float64 { return 800 + 4*math.Mod(m, 25) })},
		{name: "one step", change: using(2, func(m float64) float64 { return 800 + 100*math.Floor(m/40) })},
		{name: "levelled off", change: using(2, levelling(250, 10))},
		{name: "levelling off", change: using(2, levelling(250, 20))},
		{name: "levelling off slowly", change: using(2, levelling(200, 40))},
		{name: "levelling off, with noise", change: using(4, levelling(200, 20))},
		{name: "up to a plateau", change: using(2, func(m float64) float64 { return 700 + 5*min(m, 45) })},
		{name: "as a logarithm", change: using(2, func(m float64) float64 { return 700 + 50*math.Log1p(m/2) })},
		{name: "levelling off beyond it", change: using(2, levelling(500, 80)), standing: result.Suspect,
			says: "yjit-2 will"},
	})
}
