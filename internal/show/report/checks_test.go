package report

import (
	"regexp"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
	"jitdash/model"
)

// inEveryFormat returns the words of a snapshot's text, Markdown and HTML reports, with single spaces between them.
func inEveryFormat(t *testing.T, s *fleet.Snapshot) []string {
	return forPeople(t, model.Report{Results: []model.Result{model.Compare(s, model.DefaultExperiment())}})
}

func TestMemoryIsNotCalledOKWhileAHostRunsOutOfIt(t *testing.T) {
	withGrowth := func(perMinute float64) *fleet.Snapshot {
		s := Faster()
		host := s.Candidate.Hosts["yjit-2"]
		host.Signals[fleet.MemoryLimit] = SeriesOf(0, 60, Steady(1160*MiB))
		host.Signals[fleet.HostMemory] = SeriesOf(0, 60, func(m int64) float64 { return (800 + perMinute*float64(m)) * MiB })
		return s
	}
	memoryIsFine := regexp.MustCompile(`(?i)memory( \w+)? ok|in budget`)
	for _, text := range inEveryFormat(t, withGrowth(2)) {
		if !strings.Contains(text, "out of memory in about 2h") || !strings.Contains(text, "memory limit SUSPECT") ||
			memoryIsFine.MatchString(text) {
			t.Errorf("a host that leaks:\n%s", text)
		}
	}
	for _, text := range inEveryFormat(t, withGrowth(0)) {
		if strings.Contains(text, "SUSPECT") {
			t.Errorf("a host that does not:\n%s", text)
		}
	}
}

func TestAnArmsChecksAgreeWithItsVerdict(t *testing.T) {
	for speed, want := range map[float64]string{1.08: "latency BREACHED, 1 more ROLL BACK", 0.83: "% ok FASTER"} {
		s := SideBySide(60, Plan{}, Plan{Speed: Steady(speed)})
		s.Arms = []*fleet.Group{s.Candidate}
		for _, text := range inEveryFormat(t, s)[:2] { // the page gives the finding itself
			if !strings.Contains(text, want) {
				t.Errorf("%q is missing from:\n%s", want, text)
			}
		}
	}
}

func TestEveryFormatDatesTheTroubleAndSaysItOnce(t *testing.T) {
	s := SideBySide(90, Plan{Noise: 0.03}, Plan{Noise: 0.03, Speed: Switching(0.8, 60, 1.5)})
	began := "It began at " + At(60).UTC().Format("15:04 UTC")
	for _, text := range inEveryFormat(t, s) {
		if strings.Count(text, began) != 1 || strings.Count(text, "It began") != 1 {
			t.Errorf("want %q once in:\n%s", began, text)
		}
	}
	for _, text := range inEveryFormat(t, SideBySide(90, Plan{Noise: 0.03}, Plan{Noise: 0.03, Speed: Steady(1.5)})) {
		if !strings.Contains(text, "ROLL BACK") || strings.Contains(text, "began") {
			t.Errorf("a candidate that was always slower:\n%s", text)
		}
	}
}
