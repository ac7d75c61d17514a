package chart

import (
	"encoding/xml"
	"flag"
	"math"
	"reflect"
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

func drawn(unit figure.Unit, interval time.Duration, values ...float64) string {
	line := Line{Class: "one", Values: values}
	c := Chart{Title: `a "title"`, Start: noon, Interval: interval, Lines: []Line{line}, Axis: Levels(unit, values)}
	c.Length = interval * time.Duration(len(values))
	return c.SVG()
}

// paths returns the coordinates of each path of a class: x, y, x, y and so on.
func paths(svg, class string) (found [][]int) {
	for _, path := range regexp.MustCompile(`class="`+class+`" d="([^"h]*)`).FindAllStringSubmatch(svg, -1) {
		var numbers []int
		for _, digits := range regexp.MustCompile(`-?\d+`).FindAllString(path[1], -1) {
			n, _ := strconv.Atoi(digits)
			numbers = append(numbers, n)
		}
		found = append(found, numbers)
	}
	return found
}

func TestAGapIsAGapAndBothEndsOfTheScaleAreWritten(t *testing.T) {
	svg := drawn(figure.Seconds, 10*time.Minute, 0.04, 0.08, gap, 0.06, math.Inf(1))
	if lines, want := paths(svg, "line one"), [][]int{{100, 1000, 300, 0}, {700, 500}}; !reflect.DeepEqual(lines, want) {
		t.Fatalf("want a line of two points and a dot, got %v", lines)
	}
	for _, label := range []string{">40ms<", ">80ms<", ">12:30<"} {
		if !strings.Contains(svg, label) {
			t.Errorf("%s is not in %s", label, svg)
		}
	}
	if svg := drawn(figure.Seconds, time.Minute, gap, gap); svg != "" {
		t.Errorf("drew nothing as %s", svg)
	}
}

func TestAnyValuesStayInsideTheChart(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		top := rapid.SampledFrom([]float64{0, 1e-9, 0.3, 1 << 30, 1e15, -2}).Draw(t, "size")
		values := rapid.SliceOfN(rapid.SampledFrom([]float64{0, top, top * 0.7, gap}), 0, 120).Draw(t, "values")
		unit := rapid.SampledFrom([]figure.Unit{figure.Bytes, figure.Seconds}).Draw(t, "unit")
		interval := rapid.SampledFrom([]time.Duration{time.Second, time.Minute, 9 * time.Hour}).Draw(t, "interval")
		svg := drawn(unit, interval, append(values, top)...)
		if err := xml.Unmarshal([]byte(svg), new(any)); err != nil || strings.Count(svg, "<text") > 14 {
			t.Fatalf("%v in %s", err, svg)
		}
		for _, path := range paths(svg, "line one") {
			for _, n := range path {
				if n < 0 || n > size {
					t.Fatalf("%v leaves the chart", path)
				}
			}
		}
	})
}

func TestNoiseIsNotDrawnAsDrama(t *testing.T) {
	for _, c := range []struct {
		unit   figure.Unit
		values []float64
		want   string
	}{
		{figure.Seconds, []float64{0.100, 0.101}, "90ms 100ms 110ms 120ms"},
		{figure.Ratio, []float64{0, 0.0001}, "0% 0.05% 0.1%"},
		{figure.Count, []float64{1, 1}, "0 1 2 3 4"},
		{figure.Bytes, []float64{700 << 20, 1000 << 20}, "700MiB 800MiB 900MiB 1000MiB"},
		{figure.Bytes, []float64{700 << 20, 1200 << 20}, "0.6GiB 0.8GiB 1GiB 1.2GiB"},
	} {
		var labels []string
		axis := Levels(c.unit, c.values)
		for _, v := range axis.ticks() {
			labels = append(labels, axis.label(v))
		}
		if got := strings.Join(labels, " "); got != c.want {
			t.Errorf("%v: got %s, want %s", c.values, got, c.want)
		}
	}
}

func TestABarLiesOnItsSideOfZero(t *testing.T) {
	axis := Changes([]float64{-0.2, 0.2})
	svg := Bar("", "better", axis, -0.15, -0.2, -0.1)
	for _, want := range []string{`"zero" x1="50.0%"`, `"interval better" x1="0.0%" x2="25.0%"`, `cx="12.5%"`} {
		if !strings.Contains(svg, want) {
			t.Errorf("%s is not in %s", want, svg)
		}
	}
	if svg = Bar("", "worse", axis, 3, 2, 4); strings.Contains(svg, "<circle") || paths(svg, "dot worse") == nil {
		t.Errorf("a change beyond the axis is drawn as if on it: %s", svg)
	}
	if svg = Bar("", "no_data", axis, gap, gap, gap); strings.Contains(svg, "no_data") {
		t.Errorf("a missing change is drawn: %s", svg)
	}
}
