package model

import (
	"math"
	"slices"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

// startedAgo is a candidate that began with the window.
func startedAgo(minutes int64, speed Course) *Snapshot {
	s := SideBySide(minutes, Plan{}, Plan{Speed: speed})
	StartGroup(s, s.Candidate, 0)
	return s
}

func TestWarmUpHasLiveFiguresThatDecideNothing(t *testing.T) {
	r := judged(startedAgo(6, Switching(2, 3, 1.3)))
	c := r.Find("ruby_time", "mean", "")
	if c.Change.Known() || r.Verdict.State != Undecided {
		t.Errorf("a cold candidate changed by %v and is %s", c.Change, r.Verdict.State)
	}
	if live := c.Live; math.Abs(float64(live.Change)-0.3) > 1e-3 ||
		math.Abs(live.Levels[1][0]/live.Levels[0][0]-2) > 1e-3 {
		t.Errorf("want +30%% now, after twice the time at first: %+v", live)
	}
	if live := judged(Faster()).Find("ruby_time", "mean", "").Live; live != nil {
		t.Errorf("a warm fleet has a second figure: %+v", live)
	}
}

func TestProgressIsShownOnlyWhileTimeWillHelp(t *testing.T) {
	crashed := startedAgo(12, Steady(0.83))
	CrashAt(crashed.Candidate.Hosts["yjit-1"], 11)
	for name, c := range map[string]struct {
		snapshot *Snapshot
		want     Progress
	}{
		"warming up": {startedAgo(6, Steady(0.83)),
			Progress{WarmingUp: true, Past: 6 * time.Minute, Left: 4 * time.Minute}},
		"too little data": {startedAgo(12, Steady(0.83)),
			Progress{WarmingUp: false, Past: 2 * time.Minute, Left: 3 * time.Minute}},
		"held by a crash":  {snapshot: crashed},
		"needs more hosts": {snapshot: SideBySide(60, Plan{Hosts: 1}, Plan{Hosts: 1, Speed: Steady(0.96)})},
		"decided":          {snapshot: Faster()},
	} {
		got := judged(c.snapshot).Progress
		if got == nil && c.want != (Progress{}) || got != nil && *got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestTheSameWarningForManyHostsIsOneNote(t *testing.T) {
	s := SideBySide(240, Plan{}, Plan{Speed: Steady(0.83)})
	for name, limit := range map[string]float64{"yjit-2": 2500, "yjit-5": 2300} {
		host := s.Candidate.Hosts[name]
		SetMemory(host, 240, leaking)
		host.Signals[fleet.MemoryLimit] = SeriesOf(0, 240, Steady(limit*MiB))
	}
	CrashAt(s.Candidate.Hosts["yjit-1"], 100)
	CrashAt(s.Candidate.Hosts["yjit-3"], 20, 30)
	s.Zone = time.FixedZone("JST", 9*3600)
	r := judged(s)
	last := At(100).In(s.Zone).Format("15:04")
	wantNote(t, r, "crash", Alarm, "2 hosts in the candidate crashed 3 times, last at "+last+" JST (SEGV): yjit-3, yjit-1")
	wantNote(t, r, "memory_leak", Warning, "yjit-5 is full in about 2h")
	wantNote(t, r, "memory_leak", Warning, "; also yjit-2")

	crashes := r.Checks[slices.IndexFunc(r.Checks, func(c Finding) bool { return c.Code == "crashes" })]
	if !slices.Equal(crashes.Subjects, []string{"yjit-1", "yjit-3"}) {
		t.Errorf("the crashes are put down to %v", crashes.Subjects)
	}
	room := r.Hosts[slices.IndexFunc(r.Hosts, func(h Host) bool { return h.Name == "yjit-5" })].Headroom
	if used := room.Used[len(room.Used)-1] / MiB; room.Limit != 2300*MiB || math.Abs(used-2200) > 5 {
		t.Errorf("yjit-5 uses %.0fMiB of %.0f bytes", used, room.Limit)
	}
}

func TestMemoryIsNotDrawnWhileADeploysDeadProcessesLinger(t *testing.T) {
	for restarted, drawn := range map[int64]bool{1: true, 6: false} {
		s := Faster()
		EachHost(s.Baseline, func(i int64, host *fleet.Host) {
			if i < restarted {
				RestartAt(host, 30)
			}
		})
		trend := judged(s).Find("memory", "mean", "").Trend.Levels[0]
		if math.IsNaN(trend[30]) == drawn || math.IsNaN(trend[25]+trend[35]) {
			t.Errorf("with %d hosts restarted: %v", restarted, trend[25:36])
		}
	}
}

func TestAWordClaimsNoMoreThanIsKnown(t *testing.T) {
	r := judged(SideBySide(60, Plan{Hosts: 9}, Plan{Hosts: 9, Load: Steady(800)}))
	for measure, want := range map[string]string{"error_rate": "unclear", "throughput": "higher"} {
		if c := r.Find(measure, "mean", ""); wordOf(c) != want {
			t.Errorf("%s, at %s, reads %q", measure, c.IntervalText(), wordOf(c))
		}
	}
}

func wordOf(c *Comparison) string {
	word, _ := c.Word()
	return word
}

func TestASilentGroupsJITFiguresAreDated(t *testing.T) {
	for steps, want := range map[int64]string{40: "was on in 4/4 workers", 59: "on in 4/4 workers"} {
		candidate := jitTestGroup(steps, 2, 2, jitSpec{signals: jitSizes(10, 20)})
		g := assessJIT(jitTestInput(60, jitTestGroup(60, 2, 2, jitSpec{}), candidate)).Candidate
		if word, _ := g.Word(); word != want || steps == 40 && g.AsOf.Unix() != (jitTestStart+40)*60 {
			t.Errorf("after %d of 60 steps: %q as of %v", steps, word, g.AsOf)
		}
	}
}
