package model

import (
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestAWorkerThatReplacesACrashedOneIsNotNoise(t *testing.T) {
	cold := func(minute int64) float64 {
		if minute >= 30 && minute < 38 {
			return 1.3
		}
		return 0.83
	}
	s := SideBySide(60, Plan{}, Plan{Speed: cold})
	if c := judged(s).Find("ruby_time", "mean", ""); c.Change < -0.12 {
		t.Errorf("slow minutes with no crash are left out: the change is %v", c.Change)
	}
	CrashAt(s.Candidate.Hosts["yjit-1"], 30)
	c, calm := judged(s).Find("ruby_time", "mean", ""), judged(Faster()).Find("ruby_time", "mean", "")
	wantChange(t, c, -0.17, 1e-6, Better)
	if c.High > calm.High+1e-6 {
		t.Errorf("the interval reaches %v, and %v without the crash", c.High, calm.High)
	}
}

func TestAGivenHostSpreadKeepsItsMeaning(t *testing.T) {
	s := SideBySide(60, Plan{Hosts: 1}, Plan{Hosts: 1, Speed: Steady(0.83)})
	changed := DefaultExperiment()
	changed.HostSpread = new(0.02)
	for e, want := range map[Experiment]Standing{
		DefaultExperiment(): Undecided, changed: Better, {MaxMemoryIncrease: 0.25, HostSpread: new(0.025)}: Better,
	} {
		if got := Compare(s, e).Verdict; got.State != want {
			t.Errorf("%+v: %v, want %s", e, got, want)
		}
	}
}

func TestArmsShareTheErrorAndTheirSpread(t *testing.T) {
	high := func(s *Snapshot) Number { return judged(s).Find("ruby_time", "mean", "").High }
	small := func() *Snapshot { return SideBySide(60, Plan{Hosts: 2}, Plan{Hosts: 2, Speed: Steady(0.83)}) }
	alone, withIdleArm, withLargeArm := small(), small(), small()
	withIdleArm.Arms = []*fleet.Group{withIdleArm.Candidate, {}}
	withLargeArm.Arms = []*fleet.Group{withLargeArm.Candidate, SideBySide(60, Plan{}, Plan{Hosts: 20}).Candidate}
	if a, b, c := high(withLargeArm), high(alone), high(withIdleArm); a >= b || b >= c {
		t.Errorf("the interval reaches %v beside a large arm, %v alone, and %v beside an idle one", a, b, c)
	}
}
