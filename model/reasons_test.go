package model

import (
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestWhatHoldsAPassBack(t *testing.T) {
	up := func(s *Snapshot) {
		for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
			EachHost(g, func(_ int64, host *fleet.Host) { host.Signals[fleet.Up] = SeriesOf(0, 60, Steady(1)) })
		}
	}
	gain := Steady(0.83)
	for want, build := range map[string]func() *Snapshot{
		"6 unexplained restarts (baseline 0)": func() *Snapshot {
			// Killed in turn by their liveness probes, which is no deploy.
			s := Faster()
			EachHost(s.Candidate, func(i int64, host *fleet.Host) {
				RestartAt(host, 20+i)
				host.Signals[fleet.Restarts] = SeriesOf(0, 60,
					func(m int64) float64 { return map[bool]float64{true: 1}[m == 20+i] })
			})
			return s
		},
		"yjit failed scrapes for 14% of the last 1h: stuck": func() *Snapshot {
			s := SideBySide(60, Plan{}, Plan{Speed: gain})
			up(s)
			s.Candidate.Hosts["stuck"] = &fleet.Host{Name: "stuck",
				Signals: map[fleet.Signal]*fleet.Series{fleet.Up: SeriesOf(0, 60, Steady(0))}}
			return s
		},
		"100% of requests fail, on both sides": func() *Snapshot {
			outage := Switching(0.001, 30, 1)
			return SideBySide(60, Plan{Failing: outage}, Plan{Speed: gain, Failing: outage})
		},
		"yjit served almost nothing": func() *Snapshot {
			return SideBySide(60, Plan{Load: Steady(600)}, Plan{Speed: gain, Load: Switching(600, 35, 3)})
		},
		"5 of 6 hosts in the candidate are warming up": func() *Snapshot {
			s := Faster()
			s.Warmup = 10 * time.Minute
			EachHost(s.Candidate, func(i int64, host *fleet.Host) {
				if i > 0 {
					RestartAt(host, 55)
				}
			})
			return s
		},
	} {
		wantVerdict(t, judged(build()), Undecided, want)
	}

	s := Faster()
	up(s)
	EachHost(s.Candidate, func(i int64, host *fleet.Host) {
		if i == 0 {
			RestartAt(host, 50)
			host.Signals[fleet.Up].Set(Epoch+50, 0)
		}
	})
	wantVerdict(t, judged(s), Better, "Ruby time") // one restart is a warning
}
