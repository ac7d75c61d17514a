package model

import (
	"math"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func leaking(m int64) float64 { return (2000 + 50*float64(m)/60) * MiB }

func TestALeakingHostStandsOut(t *testing.T) {
	s := SideBySide(240, Plan{}, Plan{Speed: Steady(0.83)})
	leaker := s.Candidate.Hosts["yjit-4"]
	SetMemory(leaker, 240, leaking)
	r := judged(s)
	if host := r.Hosts[0]; host.Name != "yjit-4" || host.Problem != "leaking 50.0MiB/h" || host.UntilLimit.Known() ||
		r.Hosts[1].Problem != "" {
		t.Errorf("worst hosts %+v", r.Hosts[:2])
	}
	wantNote(t, r, "memory_leak", Warning, "yjit-4 may be leaking: its memory is rising 50.0MiB/h")

	leaker.Signals[fleet.MemoryLimit] = SeriesOf(0, 240, Steady(2500*MiB))
	r = judged(s)
	if hours := float64(r.Hosts[0].UntilLimit) / 3600; math.Abs(hours-6) > 0.1 {
		t.Errorf("%v hours to go, want 6", hours)
	}
	wantNote(t, r, "memory_leak", Warning,
		"yjit-4 is full in about 6h: it is at 88% of its memory limit and rising 50.0MiB/h")
}

func TestGrowthIsALeakOnlyOnceProcessesAreOld(t *testing.T) {
	for started, want := range map[int64]bool{0: false, -600: true} {
		s := SideBySide(120, Plan{}, Plan{Memory: leaking})
		StartGroup(s, s.Candidate, started)
		if note := noteOf(judged(s), "memory_leak"); (note.Text != "") != want {
			t.Errorf("started at minute %d: %q", started, note.Text)
		}
	}
}

func TestHostsAreListedWorstFirst(t *testing.T) {
	s := Faster()
	slow := s.Baseline.Hosts["web-5"]
	seconds := slow.Signals[fleet.RubySeconds].At(Epoch)
	slow.Signals[fleet.RubySeconds] = SeriesOf(0, 60, Steady(1.4*seconds))
	CrashAt(s.Candidate.Hosts["yjit-3"], 30)
	s.Candidate.Hosts["yjit-6"].Signals[fleet.Requests].Clear(Epoch+50, s.To)
	r := judged(s)
	if first, second := r.Hosts[0], r.Hosts[1]; first.Name != "yjit-3" || first.Severity != Alarm || first.Crashes != 1 ||
		second.Name != "web-5" || second.Problem != "40% slower" || second.Throughput != 10 {
		t.Errorf("worst hosts %+v", r.Hosts[:2])
	}
	for _, host := range r.Hosts {
		if (host.Status == "gone") != (host.Name == "yjit-6") {
			t.Errorf("%s is %s", host.Name, host.Status)
		}
	}
	if r.Baseline.Hosts != 6 || r.Candidate.Hosts != 5 {
		t.Errorf("%d and %d hosts", r.Baseline.Hosts, r.Candidate.Hosts)
	}
}
