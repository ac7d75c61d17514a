//go:build integration

package main

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"

	"jitdash/internal/compare/result"
	"jitdash/internal/dev/noisy"
)

func within(t *testing.T, name string, value, least, most float64) {
	t.Helper()
	t.Log(name, value)
	if value < least || value > most {
		t.Errorf("%s: %v, want %v to %v", name, value, least, most)
	}
}

func tenfoldErrors(at noisy.Place, e *noisy.Effect) {
	for i := 0; at.Candidate && i < len(e.Routes); i++ {
		e.Routes[i].Errors = 0.011
	}
}

// So few runs cannot resolve 1%. They catch a verdict that has broken, and show that such runs do fool the other rules.
func TestASmallCalibration(t *testing.T) {
	var alike []alikeTrial
	var gains []gainTrial
	var passes []bool
	for _, d := range designs {
		s := onRealHosts(d, sizes[1])
		alike = append(alike, repeat(sample{1, 6}, s, watchAlike(2*hour, true))...)
		gains = append(gains, repeat(sample{1, 6}, s, watchGain(gain, warmup+patience))...)
		passes = append(passes, repeat(sample{1, 2}, s, everPasses(gain.And(tenfoldErrors), hour))...)
		passes = append(passes, repeat(sample{1, 2}, s, everPasses(noisy.JIT(1.1), hour))...)
	}
	within(t, "false verdicts", count(alike, alikeTrial.wrong), 0, 2)
	within(t, "intervals that missed", count(alike, func(t alikeTrial) bool { return t.missed }), 0, 3)
	within(t, "long holds", percent(gains, gainTrial.held), 0, 9)
	within(t, "bad passes", count(passes, isTrue), 0, 0)
	for i, rival := range rivals {
		within(t, rival.name, percent(alike, func(t alikeTrial) bool { return t.rivalsCalled[i] }), 25, 100)
	}
}

func TestChangesAreCalledSoon(t *testing.T) {
	tidy := onRealHosts(noisy.Groups, sizes[1])
	tidy.Hardware, tidy.hostSpread = noisy.TidyHosts, 0.025
	for _, s := range []setting{tidy, onRealHosts(noisy.History, sizes[1]), onRealHosts(noisy.Workers, sizes[1])} {
		s.Shape = noisy.LogNormal
		within(t, s.name, medianFaster(repeat(sample{1, 45}, s, watchGain(gain, hour))), warmup+5, warmup+10)
	}
	s := onRealHosts(noisy.History, sizes[1])
	s.Shape = noisy.LogNormal
	late := timeToVerdict(lateLoss(lateAt), result.Worse, lateAt)
	within(t, "a late loss", median(repeat(sample{1, 3}, s, late)), 5, 15)
}

func TestTheRealPairs(t *testing.T) {
	called := func(d noisy.Design) float64 {
		return count(replayPairs(1, d, watchAlike(2*hour, false)), alikeTrial.wrong)
	}
	gains := replayPairs(1, noisy.ShortHistory, watchGain(gain, 2*hour))
	within(t, "called different as groups", called(noisy.Groups), 0, mostPairsCalled)
	within(t, "and with history", called(noisy.ShortHistory), 0, mostPairsCalled)
	within(t, "gains found with history", count(gains, gainTrial.shownFaster), 54, 63)
}

func TestASmallCalibrationOfBeforeAndAfter(t *testing.T) {
	s, n := onRealHosts(noisy.BeforeAfter, noisy.Size{3}), sample{1, 20}
	within(t, "false verdicts", percent(repeat(n, s, watchAlike(hour, false)), alikeTrial.wrong), 0, 10)
	within(t, "gains found", percent(repeat(n, s, timeToVerdict(gain, result.Better, warmup)), inTime), 75, 100)
	s.Calm = true
	within(t, "in a calm", percent(repeat(n, s, timeToVerdict(gain, result.Better, warmup)), inTime), 90, 100)
}

func TestMissedTargetsAndTheirCausesAreReported(t *testing.T) {
	var out bytes.Buffer
	p := &printer{out: &out}
	p.row(p.judged(5, "%", atMost(5)), p.judged(94, "%", atLeast(95)), p.judged(never, "", atMost(20)),
		p.judged(never, "", target{}), p.judged(0, "", noRun), p.judged(1, "", noRun))
	p.blame("held", []string{"", "memory"})
	p.blame("held", []string{"errors", "memory"})
	p.printCauses()
	for _, want := range []string{"| 5% | **94%** | **–** | – | 0 | **1** |", "| held | 4 | `memory` 2, `errors` 1 |"} {
		if p.missed != 3 || !strings.Contains(out.String(), want) {
			t.Errorf("%d missed in %s, want %s", p.missed, &out, want)
		}
	}
}

func TestALateLossEndsThePassOfPlainGroups(t *testing.T) {
	s := onRealHosts(noisy.Groups, sizes[1])
	s.Healthy = true
	noticed := func(r *rand.Rand, s setting) (objects bool) {
		const end = lateAt + 20
		for _, j := range s.looks(s.simulate(r, lateLoss(lateAt), end), func(minute int) bool { return minute == end }) {
			objects = result.MostUrgentFirst(j.Checks)[0].Standing.NeedsAttention()
		}
		return objects
	}
	within(t, "noticed", count(repeat(sample{1, 20}, s, noticed), isTrue), 16, 20)
}
