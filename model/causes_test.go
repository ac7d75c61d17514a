package model

import (
	"testing"
	"time"

	. "jitdash/internal/dev/fleettest"
)

func TestTroubleIsDatedOnlyWhereTheDataShowsItsStart(t *testing.T) {
	during := func(usual float64, from, to int64, then float64) Course {
		return func(minute int64) float64 {
			if minute >= from && minute < to {
				return then
			}
			return usual
		}
	}
	load, late := Switching(1, 30, 3), Switching(0.8, 90, 1.4)
	both := func(minute int64) float64 { return load(minute) * late(minute) }
	const undated = -1
	for name, c := range map[string]struct {
		baseline, candidate Plan
		minute              int64
	}{
		"a late slowdown":        {Plan{}, Plan{Speed: late}, 90},
		"one that has ended":     {Plan{}, Plan{Speed: during(0.8, 40, 70, 1.8)}, 40},
		"one after a shared one": {Plan{Speed: load}, Plan{Speed: both}, 90},
		"errors":                 {Plan{Failing: Steady(0.001)}, Plan{Failing: Switching(0.001, 75, 0.05)}, 75},
		"a jump in memory":       {Plan{}, Plan{Memory: Switching(2050*MiB, 60, 3500*MiB)}, 62}, // by a median of five
		"always slower":          {Plan{}, Plan{Speed: Steady(1.3)}, undated},
		"and with a spike":       {Plan{}, Plan{Speed: during(1.3, 60, 62, 5)}, undated},
		"and then slower still":  {Plan{}, Plan{Speed: Switching(1.3, 60, 1.5)}, undated},
		"always too large":       {Plan{}, Plan{Memory: Switching(3000*MiB, 10, 3500*MiB)}, undated},
	} {
		c.baseline.Noise, c.candidate.Noise = 0.04, 0.04
		r := judged(SideBySide(120, c.baseline, c.candidate))
		var want time.Time
		if c.minute != undated {
			want = At(c.minute)
		}
		if len(r.Causes()) == 0 || r.Causes()[0].Evidence == nil || !r.Onset().Equal(want) {
			t.Errorf("%s: began at %v, want %v; %q", name, r.Onset(), want, r.Verdict.Reasons)
		}
	}
	if causes := judged(Faster()).Causes(); causes != nil {
		t.Errorf("a pass has causes: %v", causes)
	}
}
