package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
)

func within(t *testing.T, name string, value, least, most float64) {
	t.Helper()
	t.Log(name, value)
	if value < least || value > most {
		t.Errorf("%s: %v, want %v to %v", name, value, least, most)
	}
}

// So few runs cannot resolve 1%. They catch a verdict that has broken, and show that such runs do fool the other rules.
func TestASmallCalibration(t *testing.T) {
	var alike []alikeTrial
	var gains []gainTrial
	var passes []bool
	for _, d := range designTargets {
		s := setting{design: d.design, hosts: size{3, 3}, hardware: realHosts}
		alike = append(alike, repeat(sample{1, 6}, s, watchAlike(2*hour, true))...)
		gains = append(gains, repeat(sample{1, 6}, s, watchGain)...)
		passes = append(passes, repeat(sample{1, 3}, s, badGainPasses)...)
	}
	within(t, "false verdicts", count(alike, alikeTrial.wrong), 0, 2)
	within(t, "intervals that missed", count(alike, func(t alikeTrial) bool { return t.missed }), 0, 3)
	within(t, "long holds", percent(gains, gainTrial.held), 0, 9)
	within(t, "bad passes", count(passes, func(passed bool) bool { return passed }), 0, 0)
	for i, rival := range rivals {
		within(t, rival.name, percent(alike, func(t alikeTrial) bool { return t.rivalsCalled[i] }), 25, 100)
	}
}

func TestChangesAreCalledSoon(t *testing.T) {
	for _, s := range []setting{
		{design: groups, hardware: tidyHosts, hostSpread: 0.025},
		{design: history, hardware: realHosts},
		{design: workers, hardware: realHosts},
	} {
		s.hosts, s.shape = size{3, 3}, logNormal
		within(t, s.design.name, medianPass(repeat(sample{1, 45}, s, watchGain)), warmup+5, soonPassed.bound)
	}
	s := setting{design: history, hosts: size{3, 3}, hardware: realHosts, shape: logNormal}
	late := timeToVerdict(lateLoss, result.Worse, lateLoss.regressesAt, hour)
	within(t, "a late loss", median(repeat(sample{1, 3}, s, late)), 5, 15)
}

func TestTheRealPairs(t *testing.T) {
	within(t, "called different as groups", countPairs(1, groups, calledDifferent(2*hour)), 0, mostPairsCalled)
	within(t, "and with history", countPairs(1, shortHistory, calledDifferent(2*hour)), 0, mostPairsCalled)
	within(t, "gains shown with history", countPairs(1, shortHistory, gainShown), leastPairsFound, 63)
	within(t, "and passed by every check", countPairs(1, shortHistory, gainFound), leastPairsFound, 63)
}

func TestASmallCalibrationOfDeploys(t *testing.T) {
	s, n := setting{design: beforeAfter, hosts: size{3}, hardware: realHosts}, sample{1, 20}
	within(t, "false verdicts", percent(repeat(n, s, watchAlike(hour, false)), alikeTrial.wrong), 0, 10)
	within(t, "gains found", percent(repeat(n, s, timeToVerdict(gain, result.Better, warmup, hour)), inTime), 75, 100)
	s.calm = true
	within(t, "in a calm", percent(repeat(n, s, timeToVerdict(gain, result.Better, warmup, hour)), inTime), 90, 100)
}

func TestAMissedTargetIsReported(t *testing.T) {
	var out bytes.Buffer
	p := &printer{out: &out}
	p.row(p.judged(5, "%", atMost(5)), p.judged(94, "%", atLeast(95)), p.judged(never, "", atMost(20)),
		p.judged(never, "", target{}))
	if want := "| 5% | **94%** | **–** | – |"; p.missed != 2 || strings.TrimSpace(out.String()) != want {
		t.Errorf("%d missed in %s", p.missed, &out)
	}
}

func TestALateLossEndsThePassOfPlainGroups(t *testing.T) {
	s := setting{design: groups, hosts: size{3, 3}, hardware: realHosts, healthy: true}
	noticed := func(r *rand.Rand, s setting) (held bool) {
		end := lateLoss.regressesAt + 20
		for _, j := range s.looks(simulate(r, s, lateLoss, end)[0], func(minute int) bool { return minute == end }) {
			held = j.Checks[slices.Index(judge.Codes(), "recent")].Standing.NeedsAttention()
		}
		return held
	}
	within(t, "noticed", count(repeat(sample{1, 20}, s, noticed), func(held bool) bool { return held }), 16, 20)
}
