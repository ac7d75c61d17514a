package tui

import (
	"regexp"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fleettest"
	"jitdash/model"
)

func TestNoScreenCallsMemoryOKWhileAHostRunsOutOfIt(t *testing.T) {
	snapshot := fleettest.Faster()
	leaking := snapshot.Candidate.Hosts["yjit-2"].Signals
	leaking[fleet.MemoryLimit] = fleettest.SeriesOf(0, 60, fleettest.Steady(1160*mib))
	leaking[fleet.HostMemory] = fleettest.SeriesOf(0, 60, func(m int64) float64 { return (800 + 2*float64(m)) * mib })
	s := open(t, 160, 60, live(model.Compare(snapshot, model.DefaultExperiment())))
	memoryIsFine := regexp.MustCompile(`memory ok|errors, memory,|in budget`)
	for _, screen := range []string{"1", "6", "v"} {
		s.press(screen)
		s.sees("out of memory in about 2h")
		if found := memoryIsFine.FindString(s.flowing()); found != "" {
			t.Errorf("screen %s says %q:\n%s", screen, found, s.text())
		}
	}
}

func TestAnArmsChecksAgreeWithItsVerdict(t *testing.T) {
	// At 8% slower, latency is the only check that objects.
	for speed, want := range map[float64]string{1.08: "ROLL BACK ✕ latency", 0.83: "FASTER BEST ✓ ok"} {
		snapshot := fleettest.SideBySide(60, fleettest.Plan{}, fleettest.Plan{Speed: fleettest.Steady(speed)})
		snapshot.Arms = []*fleet.Group{snapshot.Candidate}
		s := open(t, 160, 45, live(model.Compare(snapshot, model.DefaultExperiment())))
		if !strings.Contains(s.flowing(), want) {
			t.Errorf("%q is missing from:\n%s", want, s.text())
		}
	}
}
