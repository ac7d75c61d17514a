package model

import (
	"testing"
	"time"

	"jitdash/internal/fleet"
)

func TestWhatHoldsAPassBack(t *testing.T) {
	up := func(s *Snapshot) {
		for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
			eachHost(g, func(_ int64, host *fleet.Host) { host.Signals[fleet.Up] = seriesOf(0, 60, steady(1)) })
		}
	}
	gain := steady(0.83)
	for want, build := range map[string]func() *Snapshot{
		"6 unexplained restarts (baseline 0)": func() *Snapshot {
			// Killed in turn by their liveness probes, which is no deploy.
			s := faster()
			eachHost(s.Candidate, func(i int64, host *fleet.Host) {
				restartAt(host, 20+i)
				host.Signals[fleet.Restarts] = seriesOf(0, 60, func(m int64) float64 { return map[bool]float64{true: 1}[m == 20+i] })
			})
			return s
		},
		"Scrapes of yjit failed 14% of the time lately: stuck": func() *Snapshot {
			s := sideBySide(60, plan{}, plan{name: "yjit", speed: gain})
			up(s)
			s.Candidate.Hosts["stuck"] = &fleet.Host{Name: "stuck", Signals: map[fleet.Signal]*fleet.Series{fleet.Up: seriesOf(0, 60, steady(0))}}
			return s
		},
		"100% of requests fail, on both sides": func() *Snapshot {
			outage := switching(0.001, 30, 1)
			return sideBySide(60, plan{failing: outage}, plan{speed: gain, failing: outage})
		},
		"The traffic of yjit has fallen": func() *Snapshot {
			return sideBySide(60, plan{load: steady(600)}, plan{name: "yjit", speed: gain, load: switching(600, 35, 3)})
		},
		"5 of 6 hosts in the candidate are warming up": func() *Snapshot {
			s := faster()
			s.Warmup = 10 * time.Minute
			eachHost(s.Candidate, func(i int64, host *fleet.Host) {
				if i > 0 {
					restartAt(host, 55)
				}
			})
			return s
		},
		"No gain shown since the deploy": func() *Snapshot {
			s := sideBySide(240, plan{}, plan{speed: switching(0.7, 215, 1.08)})
			eachHost(s.Candidate, func(_ int64, host *fleet.Host) { restartAt(host, 215) })
			return s
		},
		"Total time is": func() *Snapshot {
			s := faster()
			for _, route := range s.Candidate.Routes {
				for i := range route[fleet.TotalTime].Sum.Values {
					route[fleet.TotalTime].Sum.Values[i] *= 3
				}
			}
			return s
		},
	} {
		wantVerdict(t, judged(build()), Undecided, want)
	}

	s := faster()
	up(s)
	eachHost(s.Candidate, func(i int64, host *fleet.Host) {
		if i == 0 {
			restartAt(host, 50)
			host.Signals[fleet.Up].Set(epoch+50, 0)
		}
	})
	wantVerdict(t, judged(s), Better, "Ruby time") // one restart is a warning
}
