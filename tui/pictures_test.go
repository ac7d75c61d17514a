package tui

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/model"
)

func steady(level float64) []float64 { return ramp(level, level) }

func drawn(s screenData, c chart, width, height int) string {
	var b strings.Builder
	for _, row := range c.draw(s, width, height) {
		b.WriteString(row.String() + "\n")
	}
	return b.String()
}

func lone(values []float64) chart {
	return levelChart("", "seconds", nil, noCursor, curve{values: values})
}

func TestASpikeIsMarkedAndFlattensNothing(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free"))).app.screenData()
	for at := range points {
		values := steady(0.05)
		values[at], s.braille = 5, at%2 == 0
		got := drawn(s, lone(values), 40, 9)
		if strings.Count(got, "▲") != 2 || !strings.Contains(got, "up to 5.00s") || !strings.Contains(got, "ms ┤") {
			t.Fatalf("a spike at %d:\n%s", at, got)
		}
	}
}

func TestThePresentIsOnTheScaleAndTheDistantPastNeedNotBe(t *testing.T) {
	longAgo, justNow := steady(1), steady(1)
	copy(longAgo, steady(20)[:points/3])
	copy(justNow[points-3:], steady(20))
	if shown := readableScale(0.3, longAgo); shown.holds(20) {
		t.Errorf("the hours before a deploy are inside %v", shown)
	}
	if shown := readableScale(0.3, justNow); !shown.holds(20) {
		t.Errorf("a rise that is going on is outside %v", shown)
	}
}

func TestSmoothingKeepsStepsSpikesAndGaps(t *testing.T) {
	got := smoothed([]float64{10, 12, 10, 12, 10, 50, 10, math.NaN(), 30, 30}, 5)
	if math.Abs(got[2]-11) > 0.01 || got[5] != 50 || !math.IsNaN(got[7]) || got[8] != 30 {
		t.Errorf("got %v", got)
	}
}

func TestIdenticalLinesAreBothVisible(t *testing.T) {
	r := healthy("free")
	r.Comparisons[0].Trend.Levels[0], r.Comparisons[0].Trend.Levels[1] = steady(0.3), ramp(0.1+0.2, 0.3)
	s := open(t, 160, 45, live(r))
	colors := map[style]bool{}
	for _, row := range groupsChart(s.app.screenData(), &r.Comparisons[0], noCursor).draw(s.app.screenData(), 80, 12) {
		for _, part := range row {
			colors[part.style] = colors[part.style] || strings.ContainsFunc(part.text, isBraille)
		}
	}
	if !colors[baseline] || !colors[candidate] {
		t.Errorf("the dots' colours are %v", colors)
	}
	s.app.display.console = true
	s.app.repaint()
	s.press("j enter")
	s.sees("━─━─━─━─")
	if strings.ContainsFunc(s.text(), isBraille) {
		t.Error("the Linux console is sent Braille")
	}
}

func TestOddSeriesChartWithinTheirBox(t *testing.T) {
	s := open(t, 80, 24, live(healthy("free"))).app.screenData()
	for want, values := range map[string][]float64{
		"120s ┤": steady(120.1), "7.20s ┤": {7}, "1.00Ts ┤": ramp(0, 1e12), "no data": {math.NaN(), math.Inf(1)},
	} {
		for _, row := range lone(values).draw(s, 80, 9) {
			if row.width() != 80 {
				t.Errorf("a row is %d wide: %s", row.width(), row)
			}
		}
		if got := drawn(s, lone(values), 80, 9); !strings.Contains(got, want) {
			t.Errorf("the chart lacks %q:\n%s", want, got)
		}
	}
}

func TestChangeChartShowsTheIntervalClosingInOnTheVerdict(t *testing.T) {
	r := healthy("free")
	s := open(t, 80, 24, live(r)).app.screenData()
	s.tints = false
	got := drawn(s, changeChart(s, &r.Comparisons[0], noCursor), 80, 20)
	var heights [80]int
	for row := range strings.Lines(got) {
		for x, glyph := range []rune(row) {
			if glyph == '░' {
				heights[x]++
			}
		}
	}
	if heights[12] < 2*heights[76] || heights[76] == 0 {
		t.Errorf("the band is %d rows high at first and %d at last:\n%s", heights[12], heights[76], got)
	}
	if !strings.Contains(got, " 0% ┤┄┄┄") || !strings.Contains(got, "┊ FASTER 09:09") {
		t.Errorf("the zero line or the verdict is missing:\n%s", got)
	}
}

func TestMemoryChartShowsWhereTheTrendMeetsTheLimit(t *testing.T) {
	s := open(t, 120, 35, live(failing()))
	s.press("j j j j j enter")
	s.sees("limit 4.00GiB", "full at 13:10", "full in about 1h10m")

	s = open(t, 120, 35, live(healthy("free")))
	s.press("j j j j j enter")
	s.sees("limit 4.00GiB")
	s.lacks("full at", "full in")
}

func TestAnIntervalTouchesZeroOnlyIfItHoldsIt(t *testing.T) {
	for want, c := range map[string]model.Comparison{
		" ─●─│    ": compared("", "", "", "", 1, -0.1, 0.05, model.Better),
		"   ●│    ": compared("", "", "", "", 1, -0.015, 0.002, model.Better),
		"    ┼●─  ": compared("", "", "", "", 1, 0.05, 0.06, model.Undecided),
		"←───┼───→": compared("", "", "", "", 1, 0.5, 0.9, model.Undecided),
	} {
		if got := (intervalPlot{intervalReach([]*model.Comparison{&c}), 4}).draw(&c).String(); got != want {
			t.Errorf("%v to %v: got %q, want %q", c.Low, c.High, got, want)
		}
	}
}

func TestAStretchedAxisPutsEachPointAtItsTime(t *testing.T) {
	timeline := model.Timeline{Start: noon, Interval: time.Minute, Points: points}
	axis := timeAxis{Timeline: timeline, columns: 200, first: 10, stretched: true}
	for point := axis.first; point < points; point++ {
		values := steady(1)
		values[point] = 2
		sampled := axis.sample(values)
		column, _ := axis.column(noon.Add(time.Duration(point)*time.Minute + 30*time.Second))
		if slices.Max(sampled) != 2 || sampled[column] != 2 {
			t.Fatalf("point %d is not in column %d: %v", point, column, sampled)
		}
	}
}
