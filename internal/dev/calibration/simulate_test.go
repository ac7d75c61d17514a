package main

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"jitdash/internal/dev/noisy"
	"jitdash/model"
)

func TestTheProductFindsEachDesignWithEveryCheckOn(t *testing.T) {
	plain := noisy.JIT(0.7) // no design's luck hides it
	fleets := []noisy.Fleet{quiet(2).Fleet}
	for _, d := range append([]noisy.Design{noisy.ShortHistory, noisy.BeforeAfter}, designs...) {
		fleets = append(fleets, noisy.Fleet{Design: d, Hosts: sizes[1], Hardware: noisy.TidyHosts, Shape: noisy.Cached})
	}
	for _, f := range fleets {
		f.Healthy, f.Calm = true, true
		r := model.Compare(f.Simulate(rand.New(rand.NewPCG(1, 1)), plain, 2*hour+15)[0], model.DefaultExperiment())
		if r.Design != string(f.Design.Found) || r.Verdict.State != model.Better {
			t.Errorf("%s on %s is taken for %s, with the verdict %v", f.Design.Name, f.Hosts, r.Design, r.Verdict)
		}
		for _, c := range r.Checks {
			// A simulated fleet has one workload, and no label for its revision.
			if c.Standing == model.NotExported && c.Code != "jobs" && c.Code != "revisions" {
				t.Errorf("%s on %s: the check %s is off", f.Design.Name, f.Hosts, c.Code)
			}
		}
	}
}

func TestLooksAreThoseOfTheModel(t *testing.T) {
	for _, spread := range []float64{0, 0.025} {
		s := setting{hostSpread: spread}
		s.Fleet = noisy.Fleet{Design: noisy.Groups, Hosts: sizes[1], Hardware: noisy.TidyHosts, Shape: noisy.LogNormal}
		snapshot, experiment := s.simulate(rand.New(rand.NewPCG(1, 1)), gain, hour), model.DefaultExperiment()
		if spread > 0 {
			experiment.HostSpread = &spread
		}
		for minute, j := range s.looks(snapshot, func(minute int) bool { return minute%20 == 0 }) {
			then := *snapshot
			then.To = origin + int64(minute)
			want := model.Compare(&then, experiment)
			_, _, high := j.Latency.Relative()
			if want.Verdict.State != j.Verdict || !(math.Abs(float64(want.Deciding().High)-high) < 1e-6) {
				t.Fatalf("at minute %d: %s up to %v, want %v", minute, j.Verdict, high, want.Verdict)
			}
		}
	}
}

func TestASeedGivesTheSameRuns(t *testing.T) {
	s, trial := onRealHosts(noisy.Workers, sizes[0]).untidily(), watchGain(gain, hour)
	if a, b := repeat(sample{1, 6}, s, trial), repeat(sample{1, 4}, s, trial); !reflect.DeepEqual(a[:4], b) {
		t.Errorf("%v, and then %v", a, b)
	}
}
