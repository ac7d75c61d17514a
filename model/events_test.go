package model

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	. "jitdash/internal/dev/fleettest"
)

// replaceWorker gives a worker a new pid at a minute. The old one lingers for a step.
func replaceWorker(host *fleet.Host, id string, minute int64) *fleet.Process {
	old, successor := host.Processes[id], &fleet.Process{ID: id + "'", Signals: map[fleet.Signal]*fleet.Series{}}
	for signal, series := range old.Signals {
		successor.Signals[signal] = series.Clone()
		successor.Signals[signal].Clear(0, Epoch+minute)
		series.Clear(Epoch+minute+1, series.End())
	}
	host.Processes[successor.ID] = successor
	return successor
}

func TestEvents(t *testing.T) {
	for _, test := range []struct {
		name     string
		change   func(g *fleet.Group, host *fleet.Host)
		want     []string
		restarts Number
	}{
		{name: "nothing", change: func(*fleet.Group, *fleet.Host) {}},
		{"one restart, with all its signs", func(_ *fleet.Group, host *fleet.Host) {
			RestartAt(host, 30)
			replaceWorker(host, "0", 30)
			replaceWorker(host, "1", 31)
			host.Signals[fleet.Up] = SeriesOf(0, 60, func(m int64) float64 { return 1 - map[int64]float64{29: 1}[m] })
		}, []string{"30 restart: yjit-1 restarted (counter reset)", "40 warm: Warm-up ended on yjit-1"}, 1},
		{"a crash is not a restart too", func(_ *fleet.Group, host *fleet.Host) {
			CrashAt(host, 30)
			replaceWorker(host, "0", 31)
			host.Signals[fleet.Restarts] = SeriesOf(31, 32, Steady(1))
		}, []string{"30 crash: yjit-1 crashed (SEGV)"}, 0},
		{"a crash spread over two steps", func(_ *fleet.Group, host *fleet.Host) {
			host.Crashes["OOM kill"] = SeriesOf(30, 32, Steady(0.55))
		}, []string{"30 crash: yjit-1 crashed (OOM kill)"}, 0},
		{"one worker replaced", func(_ *fleet.Group, host *fleet.Host) { replaceWorker(host, "1", 20) },
			[]string{"20 restart: yjit-1 replaced 1 of 2 workers"}, 1},
		{"a worker that keeps its number", func(_ *fleet.Group, host *fleet.Host) {
			host.Processes["1"].Signals[fleet.Age] = SeriesOf(0, 60, func(m int64) float64 { return float64(m%45) * 60 })
		}, []string{"45 restart: yjit-1 replaced 1 of 2 workers"}, 1},
		{"a slow refork", func(_ *fleet.Group, host *fleet.Host) {
			for id, minute := range map[string]int64{"0": 20, "1": 26} {
				host.Processes[id].Signals[fleet.Generation] = SeriesOf(0, 60, Steady(1))
				replaceWorker(host, id, minute).Signals[fleet.Generation] = SeriesOf(minute, 60, Steady(2))
			}
		}, []string{"20 refork: yjit-1 reforked (generation 2)"}, 0},
		{"a failed scrape of a host that ran on", func(_ *fleet.Group, host *fleet.Host) {
			host.Signals[fleet.Up] = SeriesOf(0, 60, func(m int64) float64 { return 1 - map[int64]float64{29: 1}[m] })
			host.Signals[fleet.Lifetime] = SeriesOf(0, 60, func(m int64) float64 { return float64(m) })
		}, nil, 0},
		{"the same, just after an outage of the monitoring", func(_ *fleet.Group, host *fleet.Host) {
			host.Signals[fleet.Up] = SeriesOf(29, 60, func(m int64) float64 { return 1 - map[int64]float64{29: 1}[m] })
			host.Signals[fleet.Lifetime] = SeriesOf(0, 60, func(m int64) float64 { return float64(m) })
			host.Signals[fleet.Lifetime].Clear(Epoch+24, Epoch+29)
		}, nil, 0},
		{"a failed scrape and nothing more to go on", func(_ *fleet.Group, host *fleet.Host) {
			host.Signals[fleet.Up] = SeriesOf(0, 60, func(m int64) float64 { return 1 - map[int64]float64{29: 1}[m] })
		}, []string{"29 restart: yjit-1 may have restarted (failed scrapes)"}, 1},
		{"a rolling deploy", func(g *fleet.Group, _ *fleet.Host) {
			EachHost(g, func(i int64, host *fleet.Host) { RestartAt(host, 20+2*i) })
		}, []string{"20 deploy: Deployed to 6 hosts of yjit over 10m", "40 warm: Warm-up ended on 6 hosts of yjit"}, 0},
		{"a deploy that opens the window", func(g *fleet.Group, _ *fleet.Host) {
			EachHost(g, func(i int64, host *fleet.Host) { RestartAt(host, i/3) })
		}, []string{"0 deploy: Deployed to 6 hosts of yjit over 1m", "11 warm: Warm-up ended on 6 hosts of yjit"}, 0},
		{"a restart shortly before a deploy", func(g *fleet.Group, _ *fleet.Host) {
			RestartAt(g.Hosts["yjit-3"], 12)
			EachHost(g, func(i int64, host *fleet.Host) { RestartAt(host, 20+i) })
		}, []string{
			"12 restart: yjit-3 restarted (counter reset)", "20 deploy: Deployed to 6 hosts of yjit over 5m",
			"22 warm: Warm-up ended on yjit-3", "35 warm: Warm-up ended on 6 hosts of yjit",
		}, 1},
		{"the JIT turned on", func(_ *fleet.Group, host *fleet.Host) {
			RestartAt(host, 5)
			for _, p := range host.Processes {
				p.Signals[fleet.JITEnabled] = SeriesOf(0, 60, Switching(0, 5, 1))
			}
		}, []string{"5 deploy: Deployed to yjit-1: JIT turned on", "15 warm: Warm-up ended on yjit-1"}, 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := Faster()
			test.change(s.Candidate, s.Candidate.Hosts["yjit-1"])
			r := judged(s)
			var got []string
			for _, e := range r.Events {
				got = append(got, fmt.Sprintf("%.0f %s: %s", e.Time.Sub(At(0)).Minutes(), e.Kind, e.Text))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
			if restarts := r.Find(
				"restarts",
				"count",
				"",
			).Candidate; restarts != test.restarts ||
				(noteOf(r, "restart").Standing == Warning) != (restarts > 0) {
				t.Errorf("%v restarts, want %v; notes %v", restarts, test.restarts, r.Notes)
			}
		})
	}
}

func TestADeployWithinTheWindowIsNoted(t *testing.T) {
	for minute, want := range map[int64]string{2: "", 30: "pass --since 2025-02-19T21:50:00Z"} {
		s := Faster()
		EachHost(s.Candidate, func(_ int64, host *fleet.Host) { RestartAt(host, minute) })
		if _, advice, _ := strings.Cut(noteOf(judged(s), "later_deploy").Text, "now, "); advice != want {
			t.Errorf("a deploy at minute %d gives %q, want %q", minute, advice, want)
		}
	}
}

func TestACrashBelongsToTheSideThatTheMachineServed(t *testing.T) {
	s := Faster()
	left, joined := s.Baseline.Hosts["web-1"], s.Candidate.Hosts["yjit-1"]
	left.Signals[fleet.Requests].Clear(Epoch+20, s.To)
	joined.Signals[fleet.Requests].Clear(Epoch, Epoch+20)
	delete(s.Candidate.Hosts, joined.Name)
	joined.Name, s.Candidate.Hosts["web-1"] = "web-1", joined
	CrashAt(left, 40)
	CrashAt(joined, 40)
	if c := judged(s).Find("crashes", "count", ""); c.Baseline != 0 || c.Candidate != 1 || c.Trend.Levels[1][40] != 1 {
		t.Errorf("%v and %v crashes", c.Baseline, c.Candidate)
	}
}

// replaceHost ends a host at a minute, and starts another in its place.
func replaceHost(g *fleet.Group, host *fleet.Host, minute int64) {
	successor := &fleet.Host{
		Name: host.Name + "'", Signals: map[fleet.Signal]*fleet.Series{},
		Starts: []fleet.Start{{Time: At(minute), Evidence: "first sample"}},
	}
	for signal, series := range host.Signals {
		successor.Signals[signal] = series.Clone()
		successor.Signals[signal].Clear(0, Epoch+minute)
		series.Clear(Epoch+minute, series.End())
	}
	g.Hosts[successor.Name] = successor
}

func TestDeploys(t *testing.T) {
	for _, test := range []struct {
		name   string
		hosts  int
		change func(g *fleet.Group, i int64, host *fleet.Host)
		want   []Window
	}{
		{"two rolling restarts", 4, func(_ *fleet.Group, i int64, host *fleet.Host) {
			RestartAt(host, 20+i)
			RestartAt(host, 30+i)
		}, []Window{{Start: At(20), End: At(23)}, {Start: At(30), End: At(33)}}},
		{"replaced hosts", 4, func(g *fleet.Group, i int64, host *fleet.Host) { replaceHost(g, host, 20+3*i) },
			[]Window{{Start: At(20), End: At(29)}}},
		{"new pids on a lone host", 1, func(_ *fleet.Group, _ int64, host *fleet.Host) {
			replaceWorker(host, "0", 25)
			replaceWorker(host, "1", 25)
		}, []Window{{Start: At(25), End: At(25)}}},
		{"a new Ruby", 2, func(_ *fleet.Group, _ int64, host *fleet.Host) {
			host.Processes["0"].Facts = map[fleet.Fact]*fleet.Series{
				{Name: fleet.RubyVersion, Value: "3.4.7"}: SeriesOf(0, 33, Steady(1)),
				{Name: fleet.RubyVersion, Value: "4.0.0"}: SeriesOf(33, 60, Steady(1)),
			}
		}, []Window{{Start: At(33), End: At(33)}}},
		{"a lone host's crash", 1, func(_ *fleet.Group, _ int64, host *fleet.Host) {
			CrashAt(host, 25)
			RestartAt(host, 26)
		}, nil},
		{"one host of four", 4, func(_ *fleet.Group, i int64, host *fleet.Host) {
			if i == 0 {
				RestartAt(host, 25)
			}
		}, nil},
		{"scaling out", 4, func(_ *fleet.Group, i int64, host *fleet.Host) {
			if i > 0 {
				host.Signals[fleet.Requests].Clear(0, Epoch+20)
				host.Starts = []fleet.Start{{Time: At(20)}}
			}
		}, nil},
		{"the start of the data", 4, func(_ *fleet.Group, _ int64,
			host *fleet.Host) {
			host.Starts = []fleet.Start{{Time: At(0)}}
		}, nil},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := BeforeAndAfter(60, 0, Plan{Hosts: test.hosts})
			EachHost(s.Candidate, func(i int64, host *fleet.Host) { test.change(s.Candidate, i, host) })
			var got []Window
			for _, wave := range lifecycle.Deploys(s) {
				got = append(got, Window{Start: wave.Start(), End: wave.End()})
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
