package main

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/model"
)

var allDesigns = []design{groups, history, shortHistory, oneSwap, manySwaps, workers, threeArms, beforeAfter}

func TestTheProductFindsEachDesignWithEveryCheckOn(t *testing.T) {
	for _, d := range allDesigns {
		s := setting{design: d, hosts: size{3, 3}, hardware: tidyHosts, shape: cached, healthy: true, calm: true}
		r := model.Compare(simulate(rand.New(rand.NewPCG(1, 1)), s, gain, 2*hour+15)[0], model.DefaultExperiment())
		if r.Design != string(d.found) || r.Verdict.State != model.Better {
			t.Errorf("%s is taken for %s, with the verdict %v", d.name, r.Design, r.Verdict)
		}
		for _, c := range r.Checks {
			if c.Standing == model.NotExported {
				t.Errorf("%s: the check %s is off", d.name, c.Code)
			}
		}
	}
}

func TestLooksAreThoseOfTheModel(t *testing.T) {
	for spread, experiment := range map[float64]model.Experiment{
		0: model.DefaultExperiment(), 0.025: {MaxMemoryIncrease: 0.25, HostSpread: new(0.025)},
	} {
		s := setting{design: groups, hosts: size{3, 3}, hardware: tidyHosts, shape: logNormal, hostSpread: spread}
		snapshot := simulate(rand.New(rand.NewPCG(1, 1)), s, gain, hour)[0]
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

func TestBucketsFollowTheShape(t *testing.T) {
	// The busiest route takes 90 ms on average. These are the shares up to 25 ms, 100 ms and 500 ms.
	for shape, want := range map[*shape][3]float64{logNormal: {0.19, 0.72, 0.989}, cached: {0.79, 0.80, 0.953}} {
		s := setting{design: groups, hosts: size{10, 1}, hardware: tidyHosts, shape: shape, calm: true}
		snapshot := simulate(rand.New(rand.NewPCG(1, 1)), s, noChange, 2*hour)[0]
		timing, all := snapshot.Baseline.Routes[routes[0].name][fleet.TotalTime], steps(0, 2*hour)
		requests, _ := timing.Count.Sum(all)
		for i, edge := range []int{2, 4, 6} {
			if n, _ := timing.Buckets[edge].Count.Sum(all); math.Abs(n/requests-want[i]) > 0.1*(1-want[i])+0.002 {
				t.Errorf("%s: %.3f of requests are in bucket %d or below, want %v", shape.name, n/requests, edge, want[i])
			}
		}
	}
}

func TestDrawnHostsDifferAsTheRealPairsDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var gaps []float64
	var real, drawn float64
	for _, pair := range realPairs() {
		gaps, real = append(gaps, math.Expm1(math.Abs(pair[1]))), real+pair[0]*pair[0]/63
	}
	for range 5000 {
		a, _ := drawRealHost(r)
		b, _ := drawRealHost(r)
		drawn += (a - b) * (a - b) / 5000
	}
	if len(gaps) != 63 || math.Abs(median(gaps)-0.049) > 0.003 || math.Abs(drawn/real-1) > 0.1 {
		t.Errorf("%d pairs with a median gap of %v and a variance of %v; drawn: %v", len(gaps), median(gaps), real, drawn)
	}
}

func TestASeedGivesTheSameRuns(t *testing.T) {
	s := setting{design: workers, hosts: size{1, 1}, hardware: realHosts}
	if a, b := repeat(sample{1, 6}, s, watchGain), repeat(sample{1, 4}, s, watchGain); !reflect.DeepEqual(a[:4], b) {
		t.Errorf("%v, and then %v", a, b)
	}
}
