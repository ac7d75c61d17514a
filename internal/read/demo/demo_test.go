package demo

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

var noon = time.Date(2026, 3, 2, 12, 0, 30, 0, time.UTC)

type point struct {
	ms    int64
	value float64
}

type recorded struct{ points []point }

func (r *recorded) Append(ms int64, v float64) { r.points = append(r.points, point{ms, v}) }

// play returns a scenario's series by their labels, having advanced to each of the times.
func play(s Scenario, seed uint64, times ...time.Time) map[string]*recorded {
	all := map[string]*recorded{}
	simulation := s.Simulate(seed, noon, func(l labels.Labels) Series {
		if all[l.String()] == nil {
			all[l.String()] = &recorded{}
		}
		return all[l.String()]
	})
	for _, t := range times {
		simulation.Advance(t)
	}
	return all
}

func same(a, b map[string]*recorded) bool {
	return maps.EqualFunc(a, b, func(a, b *recorded) bool { return slices.Equal(a.points, b.points) })
}

func TestSamplesDependOnTheSeedAlone(t *testing.T) {
	s := Sized(2, 3, time.Hour, 20*time.Minute)
	atOnce := play(s, 1, noon)
	if !same(atOnce, play(s, 1, noon.Add(-31*time.Minute), noon.Add(-time.Second), noon)) {
		t.Error("advancing in steps gave other samples")
	}
	if same(atOnce, play(s, 2, noon)) {
		t.Error("another seed gave the same samples")
	}
}

func TestEverySeriesIsMarkedAndInOrder(t *testing.T) {
	for _, s := range scenarios() {
		for name, series := range play(s, 1, noon) {
			if !strings.Contains(name, `simulated="true"`) {
				t.Fatalf("%s is not marked", name)
			}
			for i, p := range series.points {
				if !(p.value >= 0) || p.ms > noon.UnixMilli() || i > 0 && p.ms <= series.points[i-1].ms {
					t.Fatalf("%s has the sample %v at %d", name, p, i)
				}
			}
		}
	}
}

func TestPodsAreReplacedAtTheEndOfTheirLifetime(t *testing.T) {
	pods, samples := 0, 0
	for name, series := range play(Sized(4, 1, 3*time.Hour, time.Hour), 1, noon.Truncate(time.Minute)) {
		if strings.Contains(name, `"up"`) {
			pods, samples = pods+1, samples+len(series.points)
		}
	}
	if pods < 12 || pods > 16 || samples != 4*180 {
		t.Errorf("got %d pods with %d scrapes, want 12 to 16 with 720", pods, samples)
	}
}

func TestALeakEndsInAKillAndNotAboveTheLimit(t *testing.T) {
	all := play(badRollout(), 1, noon.Add(4*time.Hour))
	kills := 0.0
	for name, series := range all {
		for _, p := range series.points {
			if strings.Contains(name, "working_set") && p.value > shop("", 0).limit {
				t.Fatalf("%s reached %v", name, p.value)
			}
			if strings.Contains(name, `signal="KILL"`) {
				kills = max(kills, p.value)
			}
		}
	}
	if kills == 0 {
		t.Error("no worker was killed")
	}
}

func TestStartKeepsMovingUntilCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		store := badRollout().Start(ctx, 1, noon)
		wantNewest := func(want time.Time) {
			t.Helper()
			synctest.Wait()
			if _, last := store.Span(); last.After(want) || last.Before(want.Add(-ScrapeInterval)) {
				t.Errorf("the newest sample is at %v, want just before %v", last, want)
			}
		}
		wantNewest(noon)
		time.Sleep(10 * time.Minute)
		wantNewest(noon.Add(10 * time.Minute))
		cancel()
		time.Sleep(10 * time.Minute)
		wantNewest(noon.Add(10 * time.Minute))
	})
}

func TestAnUnknownNameListsTheScenarios(t *testing.T) {
	_, err := Find("discours")
	if err == nil || !strings.Contains(err.Error(), "discourse, isucon, akatsuki, bad-rollout") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkStart(b *testing.B) {
	for _, scenario := range scenarios() {
		b.Run(scenario.Name, func(b *testing.B) {
			for b.Loop() {
				scenario.Start(b.Context(), 1, noon)
			}
		})
	}
}
