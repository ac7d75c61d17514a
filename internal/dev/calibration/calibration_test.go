package main

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/stats"
)

// So few runs cannot resolve 1%. They catch a verdict that has broken, and show
// that the same runs do fool the other rules.
func TestASmallCalibration(t *testing.T) {
	const runs = 10
	trials := measureAll(1, runs, usual)
	all := slices.Concat(trials...)
	for _, figure := range []struct {
		name        string
		value       float64
		least, most float64
	}{
		{"false calls", percent(all, func(t trial) bool { return t.falseCall[0] }), 0, 4},
		{"false verdicts", percent(all, func(t trial) bool { return t.falseVerdict }), 0, 10},
		{"intervals that held", percent(all, func(t trial) bool { return t.covered }), 90, 100},
		{"bad passes", percent(all, func(t trial) bool { return t.badPass }), 0, 4},
		{"minutes to call a gain", median(all, func(t trial) float64 { return t.gainTime[0] }), 5, 14},
		{"minutes to call a late loss", median(all, func(t trial) float64 { return t.lossTime[0] }), 5, 15},
		{"false calls of the threshold", percent(all, func(t trial) bool { return t.falseCall[1] }), 15, 100},
		{"false calls of Kayenta's rule", percent(all, func(t trial) bool { return t.falseCall[2] }), 25, 100},
	} {
		if figure.value < figure.least || figure.value > figure.most {
			t.Errorf("%s: %v, want %v to %v", figure.name, figure.value, figure.least, figure.most)
		}
	}
	if again := measureAll(1, 2, usual[:1]); !slices.Equal(again[0], trials[0][:2]) {
		t.Error("the same seed gave other runs")
	}
}

func TestASmallCalibrationOfDeploys(t *testing.T) {
	trials := repeat(1, 60, ordinary(3, 0), runDeployTrial)
	wrong := percent(trials, func(t deployTrial) bool { return t.falseVerdict })
	found := percent(trials, func(t deployTrial) bool { return t.gainFound && t.lossFound })
	if wrong > 12 || found < 65 {
		t.Errorf("%v%% false verdicts, %v%% of changes found", wrong, found)
	}
}

func TestAMissedTargetIsReported(t *testing.T) {
	var table bytes.Buffer
	missed := printTable(&table, usual[:1], [][]trial{{{covered: true, badPass: true}, {covered: true}}}, true)
	if len(missed) != 1 || !strings.Contains(missed[0], "ten times the errors") ||
		!strings.Contains(table.String(), "| 50% | 1% |") {
		t.Errorf("missed %q in\n%s", missed, &table)
	}
}

func TestKayentasRuleMatchesItsDefinition(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	called := 0
	for range 200 {
		// For 20 points a side, the normal approximation puts the 98% bound at the 114th difference.
		var x, y, differences []float64
		for range 20 {
			x, y = append(x, r.NormFloat64()), append(y, r.NormFloat64()+1)
		}
		slices.Sort(x)
		slices.Sort(y)
		for _, a := range x {
			for _, b := range y {
				differences = append(differences, b-a)
			}
		}
		shift := stats.Median(differences)
		want := shift > 0 && differences[113] > shift/4
		if shiftedUp(x, y) != want {
			t.Errorf("a shift of %v with a bound of %v is called %v", shift, differences[113], !want)
		}
		if want {
			called++
		}
	}
	if called < 50 || called > 150 {
		t.Errorf("%d of 200 were called, so the samples do not test the boundary", called)
	}
}
