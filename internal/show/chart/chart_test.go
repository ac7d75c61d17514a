package chart

import (
	"encoding/xml"
	"flag"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jitdash/internal/compare/figure"
)

var (
	gap  = math.NaN()
	noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
)

func drawn(t rapid.TB, unit figure.Unit, interval time.Duration, values ...float64) string {
	line := Line{Class: "one", Values: values}
	c := Chart{Title: `a "title"`, Start: noon, Interval: interval, Lines: []Line{line}, Axis: Levels(unit, values)}
	svg, err := c.SVG()
	if err != nil {
		t.Fatal(err)
	}
	return svg
}

// paths returns the coordinates of each path of a class: x, y, x, y and so on.
func paths(svg, class string) (found [][]int) {
	for _, path := range regexp.MustCompile(`d="([^"]*)" class="`+class+`"`).FindAllStringSubmatch(svg, -1) {
		var numbers []int
		for _, digits := range regexp.MustCompile(`-?\d+`).FindAllString(path[1], -1) {
			n, _ := strconv.Atoi(digits)
			numbers = append(numbers, n)
		}
		found = append(found, numbers)
	}
	return found
}

func TestAGapIsAGapAndHeightsStartAtZero(t *testing.T) {
	svg := drawn(t, figure.Seconds, 10*time.Minute, 0.04, 0.08, gap, 0.06, math.Inf(1))
	lines, zero := paths(svg, "line one"), paths(svg, "zero")[0][1]
	if len(lines) != 2 || len(lines[0]) != 4 || lines[1][0] != lines[1][2] {
		t.Fatalf("want a line of two points and a dot, got %v", lines)
	}
	if half, whole := zero-lines[0][1], zero-lines[0][3]; half < 50 || math.Abs(float64(whole-2*half)) > 2 {
		t.Errorf("40ms is %d high and 80ms %d", half, whole)
	}
	for _, label := range []string{">80ms<", ">12:30<"} {
		if !strings.Contains(svg, label) {
			t.Errorf("%s is not in %s", label, svg)
		}
	}
	if svg := drawn(t, figure.Seconds, time.Minute, gap, gap); svg != "" {
		t.Errorf("drew nothing as %s", svg)
	}
}

func TestAnyValuesStayInsideTheChart(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]float64{0, 1e-9, 0.3, 1 << 30, 1e15, -2}).Draw(t, "size")
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, size, size * 0.7, gap}), 0, 120).Draw(t, "values")
		unit := rapid.SampledFrom([]figure.Unit{figure.Bytes, figure.Seconds}).Draw(t, "unit")
		interval := rapid.SampledFrom([]time.Duration{time.Second, time.Minute, 9 * time.Hour}).Draw(t, "interval")
		svg := drawn(t, unit, interval, append(values, size)...)
		if err := xml.Unmarshal([]byte(svg), new(any)); err != nil || strings.Count(svg, "<text") > 14 {
			t.Fatalf("%v in %s", err, svg)
		}
		for _, path := range paths(svg, "line one") {
			for i, n := range path {
				if n < 0 || n > []int{width, height}[i%2] {
					t.Fatalf("%v leaves the chart", path)
				}
			}
		}
	})
}

func TestABarLiesOnItsSideOfZero(t *testing.T) {
	axis := Changes([]float64{-0.2, 0.2})
	svg, _ := Bar("", "better", axis, -0.15, -0.2, -0.1)
	zero, bar := paths(svg, "zero")[0][0], paths(svg, "interval better")[0]
	if zero != 150 || bar[0] != 8 || bar[2] != 79 || !strings.Contains(svg, `<circle cx="44"`) {
		t.Errorf("got %s", svg)
	}
	if svg, _ = Bar("", "worse", axis, 3, 2, 4); strings.Contains(svg, "<circle") || paths(svg, "dot worse") == nil {
		t.Errorf("a change beyond the axis is drawn as if on it: %s", svg)
	}
	if svg, _ = Bar("", "no_data", axis, gap, gap, gap); strings.Contains(svg, "no_data") {
		t.Errorf("a missing change is drawn: %s", svg)
	}
}
