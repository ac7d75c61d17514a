package tui

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fleettest"
	"jitdash/model"
)

// A drawnBand is the rows of a band on the screen.
type drawnBand []line

// band returns the rows from a figure's name to the foot of its scale.
func (s *session) band(name string) drawnBand {
	s.Helper()
	top := slices.IndexFunc(s.app.rows, func(row line) bool { return strings.HasPrefix(row.String()[1:], name) })
	if top < 0 {
		s.Fatalf("no band for %s:\n%s", name, s.text())
	}
	onScale := func(row line) bool { return strings.ContainsRune("╮│╯", []rune(row.String())[scaleWidth-1]) }
	end := top + 1
	for onScale(s.app.rows[end]) {
		end++
	}
	return s.app.rows[top:end]
}

func (b drawnBand) String() (text string) {
	for _, row := range b {
		text += row.String() + "\n"
	}
	return text
}

// heights reads a line back, as the eye does: for each column that has a stroke in a style,
// how high that is in its plot, from 0 to 1.
func (b drawnBand) heights(color style) (heights []float64) {
	sums, counts := map[int]float64{}, map[int]float64{}
	for y, row := range b[1:] {
		x := 0
		for _, part := range row {
			for _, glyph := range part.text {
				for _, depth := range depthsOf(glyph) {
					if part.style == color {
						sums[x], counts[x] = sums[x]+1-(float64(y)+depth)/float64(len(b)-1), counts[x]+1
					}
				}
				x++
			}
		}
	}
	for x := range b[0].width() {
		if counts[x] > 0 {
			heights = append(heights, sums[x]/counts[x])
		}
	}
	return heights
}

// depthsOf returns how far down its cell each mark of a glyph lies.
func depthsOf(glyph rune) (depths []float64) {
	for y, bits := range brailleBits {
		if isBraille(glyph) && glyph&(bits[0]|bits[1]) != 0 {
			depths = append(depths, (float64(y)+0.5)/4)
		}
	}
	if depth, ok := map[rune]float64{'"': 0.17, '\'': 0.17, '-': 0.5, '.': 0.67, '_': 0.83}[glyph]; ok {
		return []float64{depth}
	}
	return depths
}

// inEitherCharset runs a test in Braille and in ASCII, at 80x24.
func inEitherCharset(t *testing.T, r model.Result, test func(*session)) {
	for _, set := range []charset{unicodeSet, asciiOnly} {
		s := open(t, 80, 24, live(r))
		s.app.display.charset = set
		s.app.repaint()
		s.painted()
		test(s)
	}
}

func withP50(before, after []float64) model.Result {
	r := healthy("free")
	r.Comparisons[1].Trend.Levels = [2][]float64{before, after}
	return r
}

func times(values []float64, factor func(point int) float64) []float64 {
	values = slices.Clone(values)
	for i := range values {
		values[i] *= factor(i)
	}
	return values
}

func TestTheSmallOverviewHasThePercentilesAndMemory(t *testing.T) {
	for _, r := range []model.Result{healthy("free"), failing(), deployed()} {
		inEitherCharset(t, r, func(s *session) {
			for name, change := range map[string]string{
				"Ruby p50": "17.6%", "Ruby p90": "16.9%", "Ruby p99": "-9%", "Memory/host": "18.0%",
			} {
				b := s.band(name)
				if len(b.heights(baseline)) < 20 || len(b.heights(candidate)) < 20 || !strings.Contains(b.String(), change) {
					t.Errorf("%s lacks a line or its change:\n%s", name, s.text())
				}
			}
			s.sees("Health", "on in 18/18 workers")
		})
	}
}

func TestABandShowsTheGapAndALateRegression(t *testing.T) {
	late := func(i int) float64 { return map[bool]float64{false: 0.85, true: 1.2}[i >= points*7/8] }
	inEitherCharset(t, withP50(steady(0.1), times(steady(0.1), late)), func(s *session) {
		b := s.band("Ruby p50")
		before, after, behind := b.heights(baseline), b.heights(candidate), b.heights(baseline|dim)
		if after[5] > before[5]-0.25 || after[len(after)-1] < before[5]+0.25 || math.Abs(behind[2]-before[5]) > 0.12 {
			t.Errorf("the candidate is not first below the baseline and then above it:\n%s", b)
		}
		s.sees("120ms", "85.0ms") // the ends of the scale
	})
}

func TestNoiseIsNotDrawnAsDrama(t *testing.T) {
	noisy := times(steady(0.1), func(i int) float64 { return 1 + 0.01*float64(i/8%3-1) })
	inEitherCharset(t, withP50(noisy, noisy), func(s *session) {
		if drawn := s.band("Ruby p50").heights(baseline); slices.Max(drawn)-slices.Min(drawn) > 0.2 {
			t.Errorf("a swing of 1%% fills the picture:\n%s", s.text())
		}
	})
}

func TestALongSwingInLoadIsOnTheScaleAndASpikeIsNot(t *testing.T) {
	busyStart := times(steady(0.01), func(i int) float64 { return map[bool]float64{false: 1, true: 8}[i < points/2] })
	s := open(t, 80, 24, live(withP50(busyStart, times(busyStart, func(int) float64 { return 0.6 }))))
	b := s.band("Ruby p50")
	before, after := b.heights(baseline), b.heights(candidate)
	if busy, quiet := before[3]-after[3], before[20]-after[20]; busy <= 0 || quiet <= 0 || before[3] < before[20]+0.5 {
		t.Errorf("the swing, or the gap on either side of it, is lost:\n%s", b)
	}
	for at := range points {
		spiked := steady(0.1)
		spiked[at] = 10
		b := open(t, 80, 24, live(withP50(steady(0.12), spiked))).band("Ruby p50")
		if strings.Count(b.String(), "▲") != 1 || b.heights(baseline)[0] < median(b.heights(candidate))+0.5 {
			t.Fatalf("a spike at %d is not marked, or hides the gap:\n%s", at, b)
		}
	}
}

func TestAWarmUpIsDrawnDimmed(t *testing.T) {
	whole := times(steady(0.08), func(i int) float64 { return 1 + max(0.4-float64(i)/30, 0) })
	r := withP50(steady(0.1), append(gaps(12), whole[12:]...))
	r.Comparisons[1].Live = &model.Live{Levels: [2][]float64{steady(0.1), whole}}
	inEitherCharset(t, r, func(s *session) {
		b := s.band("Ruby p50")
		if cold := b.heights(candidate | dim); len(cold) == 0 || cold[0] < median(b.heights(candidate))+0.5 {
			t.Errorf("no dimmed line falls to the warm one:\n%s", b)
		}
	})
}

func TestTheDottedLineIsCorrectedForTheHosts(t *testing.T) {
	r := withP50(steady(0.1), steady(0.08))
	r.Comparisons[1].RawChange, r.Comparisons[1].Change = -0.2, 0.25 // so the hosts alone would give 64ms
	s := open(t, 120, 35, live(r))
	if b := s.band("Ruby p50"); b.heights(baseline | dim)[0] > b.heights(candidate)[0]-0.25 {
		t.Errorf("a candidate that is slower than its hosts were looks faster:\n%s", b)
	}
}

func TestOneErrorDoesNotFillABand(t *testing.T) {
	for errors, top := range map[float64]string{1: " 5.00%╮", 50: " 50.0%╮"} {
		r := healthy("free")
		r.Candidate.Requests = 100 * points
		c := r.Mean(figure.ErrorRate)
		c.Trend.Levels = [2][]float64{steady(0), steady(0)}
		c.Trend.Levels[1][40] = errors / 100
		s := open(t, 80, 24, live(r))
		s.press("G")
		b := s.band("5xx rate")
		if !strings.Contains(b.String(), top) || slices.Max(b.heights(candidate)) > 0.4 != (errors > 1) {
			t.Errorf("%v errors in 100 requests:\n%s", errors, b)
		}
	}
}

func TestASparklineShowsAShapeOrMakesWay(t *testing.T) {
	r := failing()
	r.Hosts[1].MemoryTrend[0] /= 2
	s := open(t, 200, 45, live(r))
	s.press("3")
	if started := s.row("web-00"); !strings.Contains(started, "steady since 08:50") {
		t.Errorf("one low reading at the start is drawn: %s", started)
	}
	if leaking := s.row("▌"); !strings.Contains(leaking, "⣀") || !strings.Contains(leaking, "⠉ 2.20GiB to 3.52GiB") {
		t.Errorf("a leak has no rising line, or no scale: %s", leaking)
	}
	if flat := s.row("web-11"); !strings.Contains(flat, "steady") || strings.ContainsFunc(flat, isBraille) {
		t.Errorf("a rise of 1%% is drawn: %s", flat)
	}
}

func TestEveryArmIsDrawnOnOneScale(t *testing.T) {
	u := threeArms()
	for i, change := range []float64{-0.4, -0.1, -0.25} {
		u.Report.Results[i].Comparisons[1].Trend.Levels = [2][]float64{steady(0.1), steady(0.1 * (1 + change))}
	}
	b := open(t, 80, 24, u).band("Ruby p50")
	arms := slices.Compact(b.heights(candidate)) // as they are ranked: -25%, -10%, -40%
	if len(arms) != 3 || !(arms[2] < arms[0] && arms[0] < arms[1] && arms[1] < b.heights(baseline)[0]) {
		t.Errorf("the arms are at %v:\n%s", arms, b)
	}
}

func TestWhatBlocksTheRolloutIsSaidOnce(t *testing.T) {
	snapshot := fleettest.Faster()
	leaking := snapshot.Candidate.Hosts["yjit-2"].Signals
	leaking[fleet.MemoryLimit] = fleettest.SeriesOf(0, 60, fleettest.Steady(1160*mib))
	leaking[fleet.HostMemory] = fleettest.SeriesOf(0, 60, func(m int64) float64 { return (800 + 2*float64(m)) * mib })
	fleettest.CrashAt(snapshot.Candidate.Hosts["yjit-1"], 15, 25, 35, 45, 50, 55, 58)
	fleettest.CrashAt(snapshot.Baseline.Hosts["web-1"], 30)
	r := model.Compare(snapshot, model.DefaultExperiment())
	for _, size := range [][2]int{{80, 24}, {200, 55}} {
		text := open(t, size[0], size[1], live(r)).flowing()
		for _, fact := range []string{"7 crashes", "yjit-1", "out of memory", "in about 2h", "1.13GiB"} {
			if n := strings.Count(text, fact); n != 1 {
				t.Errorf("%q is said %d times: %s", fact, n, text)
			}
		}
		if !strings.Contains(text, "web-1, in the baseline, crashed") { // which no check says
			t.Errorf("the baseline's crash is missing: %s", text)
		}
	}
}

func TestASilentGroupsJITIsDated(t *testing.T) {
	r := healthy("free")
	r.JIT.Candidate.AsOf = new(noon.Add(-20 * time.Minute))
	s := open(t, 120, 35, live(r))
	s.sees("was on in 18/18 workers", "no data since 11:40")
	s.lacks("70.0MiB")
	s.press("4")
	s.sees("as of 11:40")
}
