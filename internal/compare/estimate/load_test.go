package estimate

import (
	"math"
	"testing"

	"jitdash/internal/compare/result"
)

func TestThroughputCountsOnlyWhatWorked(t *testing.T) {
	server := func(worked, failed int) Tally {
		tally := Tally{Seconds: 10}
		for i := range worked {
			tally.Add(true, map[bool]float64{false: 0.04, true: 1}[i%50 == 0], true)
		}
		for range failed {
			tally.Add(false, 0.001, true)
		}
		return tally
	}
	three := func(tally Tally) []Tally { return []Tally{tally, tally, tally} }
	groups := [][]Tally{three(server(1000, 0)), three(server(1500, 700))}
	got := UnderLoad(4, []string{"a", "b"}, groups, 0.025).Groups[1]
	// The variance is 4/8 of 0.025², and t is 2.306 at 8 degrees of freedom: a margin of 0.0333.
	for name, pair := range map[string][2]result.Number{
		"throughput": {got.Throughput, 150}, "change": {got.Change, 0.5}, "low": {got.Low, 0.4509},
		"high": {got.High, 0.5508}, "mean": {got.Mean, 0.0592}, "p50": {got.P50, 0.04}, "p99": {got.P99, 1},
		"failed": {result.Number(got.Failed), 2100},
	} {
		if !(math.Abs(float64(pair[0]/pair[1])-1) < 0.005) {
			t.Errorf("%s is %v, and not %v", name, pair[0], pair[1])
		}
	}

	dead := UnderLoad(4, []string{"a", "b"}, [][]Tally{groups[0], three(server(0, 9))}, 0.025).Groups[1]
	if dead.Throughput != 0 || dead.Mean.Known() || dead.P50.Known() {
		t.Errorf("servers that answered nothing have %+v", dead)
	}
}
