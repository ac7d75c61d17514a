package table

import (
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
)

func TestOnlyANewOldestProcessIsAStart(t *testing.T) {
	// life is a process: when it started, and the steps in which it is seen.
	type life struct{ started, from, to, generation int64 }
	for name, c := range map[string]struct {
		lives    []life
		restarts int
	}{
		"restart":                      {[]life{{0, 100, 120, 0}, {120, 120, 140, 0}}, 1},
		"restart with a lingering pid": {[]life{{0, 100, 122, 0}, {120, 120, 140, 0}}, 1},
		"workers recycled one by one": {
			[]life{{0, 100, 110, 0}, {1, 100, 120, 0}, {110, 110, 140, 0}, {120, 120, 140, 0}}, 0},
		"all workers under a master":    {[]life{{0, 100, 140, 0}, {1, 100, 120, 0}, {120, 120, 140, 0}}, 0},
		"refork with no master in view": {[]life{{0, 100, 120, 1}, {120, 120, 140, 2}}, 0},
		"long gap in scrapes":           {[]life{{0, 100, 110, 0}, {0, 135, 140, 0}}, 0},
	} {
		host := &fleet.Host{}
		for i, l := range c.lives {
			process := Entry(&host.Processes, string(rune('a'+i)))
			for step := l.from; step < l.to; step++ {
				Entry(&process.Signals, fleet.Age).Set(step, float64(step+1-l.started)*60)
				Entry(&process.Signals, fleet.Generation).Set(step, float64(l.generation))
			}
		}
		starts := startsByAge(&fleet.Snapshot{Step: time.Minute}, host)
		if len(starts) != 1+c.restarts || starts[0].Time.Unix() != 0 ||
			c.restarts > 0 && (!starts[1].Restart || starts[1].Time.Unix() != 120*60) {
			t.Errorf("%s: %v", name, starts)
		}
	}
}
