package judge

import (
	"slices"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

// marking sets a signal on some of the candidate's hosts, over some minutes.
func marking(signal fleet.Signal, from, to int64, hosts ...string) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for _, name := range hosts {
			s.Candidate.Hosts[name].Signals[signal] = SeriesOf(from, to, Steady(1))
		}
	}
}

// absent takes the requests of a group's first so many hosts out of some minutes.
func absent(side int, hosts, from, to int64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		EachHost([]*fleet.Group{s.Baseline, s.Candidate}[side], func(i int64, host *fleet.Host) {
			if i < hosts {
				host.Signals[fleet.Requests].Clear(Epoch+from, Epoch+to)
			}
		})
	}
}

func TestSameCounters(t *testing.T) {
	// twin puts web-1 in both groups. The candidate reads its counter so far ahead, and its time so many times as high.
	twin := func(ahead, slower float64, byWorker bool) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			read := func(ahead, slower float64) *fleet.Host {
				return &fleet.Host{Name: "web-1", Signals: map[fleet.Signal]*fleet.Series{
					fleet.Requests: SeriesOf(0, 60, Steady(600)), fleet.TotalSeconds: SeriesOf(0, 60, Steady(60*slower)),
					fleet.Lifetime: SeriesOf(0, 60, func(m int64) float64 { return 600*float64(m) + ahead }),
				}}
			}
			s.Baseline.Hosts["web-1"], s.Candidate.Hosts["web-1"], s.ByWorker = read(0, 1), read(ahead, slower), byWorker
		}
	}
	testCheck(t, sameCounters, []example{
		{name: "like hosts"},
		{name: "one scrape", change: twin(0, 1, false), standing: result.CannotTell, says: "counters: web-1"},
		{name: "two scrapes, a moment apart", change: twin(70, 1.002, false), standing: result.CannotTell,
			says: "counters: web-1"},
		{name: "two servers on one machine", change: twin(50_000, 1, false)},
		{name: "as many requests, in less time", change: twin(70, 0.8, false)},
		{name: "workers whose counters run close", change: twin(70, 1.002, true)},
	})
}

func TestCountersJump(t *testing.T) {
	testCheck(t, countersJump, []example{
		{name: "all along", change: marking(fleet.Jumps, 0, 60, "yjit-2"), standing: result.CannotTell, says: "on yjit-2"},
		{name: "a short crash loop", change: marking(fleet.Jumps, 20, 28, "yjit-2")},
		{name: "late in a long day", minutes: 1440, change: marking(fleet.Jumps, 1410, 1440, "yjit-2"),
			standing: result.CannotTell, says: "on yjit-2"},
	})
	j := example{cand: Plan{Speed: Steady(2)}, change: marking(fleet.Jumps, 0, 60, "yjit-2")}.judge()
	if j.Verdict != result.Unknown {
		t.Errorf("a slowdown in counters that jump is %s", j.Verdict)
	}
}

func TestDataOnSomeHosts(t *testing.T) {
	all := []string{"yjit-1", "yjit-2", "yjit-3", "yjit-4", "yjit-5", "yjit-6"}
	unpaired := func(hosts []string) func(*fleet.Snapshot) {
		return together(marking(fleet.TotalSeconds, 0, 60, all...), marking(fleet.SumsMissing, 0, 60, hosts...))
	}
	testCheck(t, timingData, []example{
		{name: "half lack sums", change: unpaired(all[:3])},
		{name: "most do", change: unpaired(all[:4]), standing: result.CannotTell, says: "yjit-1, yjit-2, yjit-3 and 1 more"},
		{name: "most lack counts", change: together(unpaired(all[:4]), absent(candidate, 4, 0, 60)),
			standing: result.CannotTell, says: "yjit-1, yjit-2, yjit-3 and 1 more"},
	})
	testCheck(t, crashData, []example{
		{name: "one in six lacks it", change: marking(fleet.CrashesCounted, 0, 60, all[1:]...)},
		{name: "two do", change: marking(fleet.CrashesCounted, 0, 60, all[2:]...), standing: result.CannotTell,
			says: "from yjit-1, yjit-2."},
		{name: "two have only just come", change: together(marking(fleet.CrashesCounted, 0, 60, all[2:]...),
			onCandidate(func(_ int64, host *fleet.Host) {
				if slices.Contains(all[:2], host.Name) {
					host.Signals[fleet.Requests] = SeriesOf(57, 60, Steady(600))
				}
			}))},
	})
}

func TestHostsGone(t *testing.T) {
	testCheck(t, hostsGone, []example{
		{name: "all stay"},
		{name: "one leaves", change: absent(candidate, 1, 40, 60)},
		{name: "half leave", change: absent(candidate, 3, 40, 60), standing: result.Suspect,
			says: "3 of the 6 hosts of yjit went missing. Find why yjit-1, yjit-2, yjit-3 went"},
		{name: "early in a long day", minutes: 1440, change: absent(candidate, 5, 30, 1440), standing: result.Suspect},
		{name: "both are scaled in", change: together(absent(baseline, 3, 40, 60), absent(candidate, 4, 40, 60))},
		{name: "they came back", change: absent(candidate, 5, 20, 40)},
		{name: "old hosts overlap with new", change: func(s *fleet.Snapshot) {
			EachHost(s.Candidate, func(i int64, host *fleet.Host) {
				host.Signals[fleet.Requests] = SeriesOf(i/3*28, 32+i/3*28, Steady(600))
			})
		}},
	})
}

func TestOneHostThatLeavesIsANote(t *testing.T) {
	notes := example{change: absent(candidate, 1, 40, 60)}.judge().HostsLeft()
	if len(notes) != 1 || notes[0].Text != "1 of the 6 hosts of yjit went missing: yjit-1" {
		t.Error(notes)
	}
}
