package tui

import (
	"flag"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/model"
)

// No label holds a digit, so every digit on the screen belongs to a figure.
var hostileLabels = []string{
	"", "web", "本番環境のウェブサーバー", "ｶﾀｶﾅ", "e\u0301le\u0300ve", "○±é", "👩‍👩‍👧 family", "☂️", "🇯🇵", "\u0301accent",
	"two\nlines\r\ttab", "\x1b[Jclear\x1b]title\a", "\u009bcsi", "\u202eright-to-left", "bad\xffbyte",
	strings.Repeat("very/long/path/", 20), strings.Repeat("漢字", 90), strings.Repeat("many words ", 40),
}

var oddFigures = []float64{
	0, 1e-9, 0.3, 0.1 + 0.2, 120.4, 1e12, -1e12, 1e300, -0.999, math.NaN(), math.Inf(1), math.Inf(-1),
}

type fuzzer struct{ *rand.Rand }

func pick[T any](c fuzzer, options ...T) T { return options[c.IntN(len(options))] }

func (c fuzzer) label(text *string) {
	if c.IntN(2) == 0 {
		*text = pick(c, hostileLabels...)
	}
}

func (c fuzzer) numbers(numbers ...*model.Number) {
	for _, n := range numbers {
		if c.IntN(4) == 0 {
			*n = model.Number(pick(c, oddFigures...))
		}
	}
}

func (c fuzzer) series(all ...*[]float64) {
	for _, values := range all {
		switch c.IntN(6) {
		case 0:
			*values = (*values)[:min(c.IntN(3), len(*values))]
		case 1:
			*values = slices.Repeat([]float64{pick(c, oddFigures...)}, points)
		case 2:
			for i := range *values {
				(*values)[i] = pick(c, (*values)[i], pick(c, oddFigures...))
			}
		}
	}
}

func some[T any](c fuzzer, all []T) []T {
	keep := pick(c, 0, 0.5, 1, 1)
	return slices.DeleteFunc(all, func(T) bool { return c.Float64() >= keep })
}

func (c fuzzer) result() model.Result {
	r := pick(c, healthy("free"), failing(), deployed(), warming())
	if c.IntN(5) == 0 {
		r.Design = "one_group"
	}
	r.Split = map[string]string{"cluster": pick(c, hostileLabels...)}
	r.Verdict.State = pick(c, model.Better, model.Worse, model.Unknown, model.Undecided, model.NoChange)
	r.Timeline.Points = pick(c, points, points, 1, 0)
	c.label(&r.Baseline.Name)
	c.label(&r.Candidate.Name)
	c.label(&r.Verdict.Reasons[0])
	c.label(&r.Notes[0].Text)
	for i := range r.Routes {
		was := r.Routes[i].Name
		c.label(&r.Routes[i].Name)
		c.numbers(&r.Routes[i].Share, &r.Routes[i].Impact)
		for j := range r.Comparisons {
			if route := r.Comparisons[j].Route; route != nil && *route == was {
				*route = r.Routes[i].Name
			}
		}
	}
	for i := range r.Comparisons {
		m := &r.Comparisons[i]
		c.label(&m.Remark)
		c.label(&m.Queries[0])
		c.numbers(&m.Baseline, &m.Candidate, &m.Change, &m.Low, &m.High)
		c.series(&m.Trend.Levels[0], &m.Trend.Levels[1], &m.Trend.Change, &m.Trend.Low, &m.Trend.High)
	}
	for i := range r.Hosts {
		h := &r.Hosts[i]
		c.label(&h.Name)
		c.numbers(&h.Latency, &h.Memory, &h.Growth, &h.UntilLimit, &h.Age, &h.Crashes, &h.VersusGroup)
		c.series(&h.MemoryTrend, &h.LatencyTrend, &h.Headroom.Used)
		h.Headroom.Limit = pick(c, h.Headroom.Limit, pick(c, oddFigures...))
	}
	for i := range r.Checks {
		c.label(&r.Checks[i].Text)
		c.label(&r.Checks[i].Remedy)
		r.Checks[i].Standing = pick(c, slices.Sorted(maps.Keys(checkMarks))...)
	}
	for i := range r.Events {
		c.label(&r.Events[i].Host)
		c.label(&r.Events[i].Text)
	}
	jit := &r.JIT.Candidate
	c.label(&jit.Each[0].Host)
	c.label(&jit.Stats[0].WorstWorker)
	c.numbers(&jit.Budget.Typical, &jit.Budget.Limit, &jit.Each[0].BudgetUsed)
	c.series(&jit.Compiling)
	r.Comparisons, r.Routes, r.Hosts = some(c, r.Comparisons), some(c, r.Routes), some(c, r.Hosts)
	r.Events, r.Notes, r.Verdict.Reasons = some(c, r.Events), some(c, r.Notes), some(c, r.Verdict.Reasons)
	return r
}

func (c fuzzer) update() feed.Update {
	u := live(c.result(), c.result())
	if c.IntN(4) == 0 {
		for i := range u.Report.Results {
			r := &u.Report.Results[i]
			r.Split, r.Arm, r.Best, r.Tied = nil, pick(c, hostileLabels[1:]...), new(c.IntN(2) == 0), c.IntN(2) == 0
		}
	}
	u.Choices, u.Source.Simulated = some(c, mustChoose().Choices), c.IntN(2) == 0
	c.label(&u.Source.Name)
	c.label(&u.Notice)
	for i := range u.Choices {
		c.label(&u.Choices[i].Label)
		for j := range u.Choices[i].Groups {
			c.label(&u.Choices[i].Groups[j].Name)
		}
	}
	switch c.IntN(12) {
	case 0:
		u.Report = nil
	case 1:
		u.Report = nil
		fallthrough
	case 2:
		u.Fault = &feed.Fault{
			Summary: pick(c, hostileLabels...), Detail: pick(c, hostileLabels...),
			Since: noon, RetryAt: noon.Add(time.Second),
		}
	case 3:
		u.Progress = &feed.Progress{Label: pick(c, hostileLabels...), Done: pick(c, oddFigures...)}
	case 4:
		u.Report.Results = nil
	}
	return u
}

func (c fuzzer) size() tea.WindowSizeMsg {
	if c.IntN(6) == 0 {
		return tea.WindowSizeMsg{Width: 1 + c.IntN(minWidth+2), Height: 1 + c.IntN(minHeight+2)}
	}
	return tea.WindowSizeMsg{Width: minWidth + c.IntN(pick(c, 25, 160)), Height: minHeight + c.IntN(pick(c, 10, 50))}
}

var seeds = flag.Int("seeds", 60, "random sessions to lay out")

var styleEscape = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestAnyResultFitsAnySize(t *testing.T) {
	keys := strings.Fields("1 2 3 4 5 6 enter enter enter esc j j G pgdown left right p t c s S e ? o / x w v H a")
	for seed := range uint64(*seeds) {
		c := fuzzer{rand.New(rand.NewPCG(seed, 0))}
		s := open(t, 80, 24, c.update())
		s.app.display.charset = pick(c, unicodeSet, unicodeSet, asciiDrawing, asciiOnly)
		s.app.display.console = c.IntN(4) == 0
		s.app.repaint()
		for step := range 12 {
			if step%4 == 0 {
				s.tell(c.size())
			}
			if step == 9 {
				s.tell(c.update())
			}
			s.press(pick(c, keys...))
			if problem := misfit(s); problem != "" {
				t.Fatalf("seed %d, step %d, %dx%d: %s:\n%s", seed, step, s.app.width, s.app.height, problem, s.text())
			}
		}
	}
}

func misfit(s *session) string {
	rows := strings.Split(styleEscape.ReplaceAllString(s.painted(), ""), "\n")
	if len(rows) != s.app.height {
		return "the frame is not as high as the terminal"
	}
	for _, row := range rows {
		switch {
		case max(ansi.StringWidth(row), ansi.StringWidthWc(row)) > s.app.width:
			return "a row overflows: " + row
		case ansi.StringWidth(row) != ansi.StringWidthWc(row):
			return "terminals would disagree on a row's width: " + row
		case strings.ContainsFunc(row, unicode.IsControl):
			return "a control character got through: " + row
		case s.app.display.charset == asciiOnly && strings.ContainsFunc(row, func(r rune) bool { return r > '~' }):
			return "a row is not ASCII: " + row
		}
	}
	return ""
}

// Every change, time and size in the fixture ends in a unit, so a number that has
// lost its end or its sign is a word that no wider screen shows.
func TestNoNumberIsCutAtAnyWidth(t *testing.T) {
	number := regexp.MustCompile(`[-+]?[0-9][0-9.:]*[%a-zA-Z/]*`)
	for _, keys := range []string{"1", "2", "3", "4", "5", "6", "3 enter", "j enter G", "v"} {
		whole := map[string]bool{}
		for _, c := range failing().Comparisons { // a narrow panel has the margin, in place of the interval
			whole[format.Margin(float64(c.Change), float64(c.Low), float64(c.High))] = true
			whole[strings.TrimLeft(c.ChangeText(), "+-")] = true // it follows an arrow
		}
		for _, size := range [][2]int{{300, 150}, {300, 24}, {widthForIntervals - 1, 150}} {
			s := open(t, size[0], size[1], live(failing()))
			s.press(keys)
			for _, word := range number.FindAllString(s.text(), -1) {
				whole[word] = true
			}
		}
		s := open(t, minWidth, 24, live(failing()))
		s.press(keys)
		for width := minWidth; width <= 130; width++ {
			s.tell(tea.WindowSizeMsg{Width: width, Height: 24 + width%2*20})
			for row := range strings.Lines(s.text()) {
				// Axis labels and counts of hidden rows vary with the size.
				row = varying.ReplaceAllString(row, "")
				for _, word := range number.FindAllString(row, -1) {
					if !whole[word] {
						t.Fatalf("after %q at width %d, %q is not a whole figure:\n%s", keys, width, word, s.text())
					}
				}
			}
		}
	}
}

var varying = regexp.MustCompile(`\S+ ┤|\S+[╮╯]|\+\d more|[↑↓] \d+|\+\d in notes|\b\d\d:\d[05]\b`)

func TestExtremeFiguresAreWholeOrAbsent(t *testing.T) {
	for _, v := range oddFigures {
		r := healthy("free")
		c := r.Find("ruby_time", "p50", "topics#show")
		c.Baseline, c.Candidate, c.Change = model.Number(v), model.Number(v), model.Number(v)
		for _, width := range []int{minWidth, 80, 160} {
			s := open(t, width, 24, live(r))
			s.press("2")
			row := s.row("▌")
			fields := strings.Fields(row)
			if value := format.Value(v, "seconds"); !slices.Contains(fields, value) || !slices.Contains(fields, c.ChangeText()) {
				t.Errorf("at width %d the row lacks %s or %s: %s", width, value, c.ChangeText(), row)
			}
		}
	}
}

func TestTinyTerminalShowsVerdictAndSizeNeeded(t *testing.T) {
	open(t, 40, 5, live(failing())).sees("ROLL BACK", "needs 60x16")
	open(t, 160, 1, live(failing())).sees("ROLL BACK", "needs 60x16")
	open(t, 9, 2, live(failing())).sees("ROLL BACK", "60x16")
	open(t, 1, 1, live(failing())).sees("R")
	open(t, minWidth, minHeight, live(failing())).sees("ROLL BACK", "Ruby p50", "web-10 crashed")

	s := open(t, 40, 5, live(healthy("free")))
	s.wait(time.Hour)
	s.sees("CANNOT TELL")
}

func TestShortenedText(t *testing.T) {
	for _, c := range []struct {
		got  line
		want string
	}{
		{plain.text("memory is 18.25% higher").fit(14), "memory is…"},
		{plain.text("change=-19.6%").fit(11), "change=…"},
		{plain.text("shop-web-7d9f8c6b5-abcde").elide(13), "shop-w…-abcde"},
		{plain.text("本番環境のウェブ").elide(8), "本…ェブ"},
	} {
		if c.got.String() != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
}

func TestMergedBandsKeepEveryRequest(t *testing.T) {
	for n := 1; n < 150; n++ {
		var bands []model.Band
		for i := range n {
			bands = append(bands, model.Band{
				Lower: float64(i), Upper: float64(i + 1), Baseline: float64(i*(n-i)) / 4000, Candidate: 1 / float64(n),
			})
		}
		merged := mergeBands(bands, 14)
		if len(merged) == 0 || len(merged) > 14 {
			t.Fatalf("%d bands became %d", n, len(merged))
		}
		if math.Abs(sumBands(merged).Baseline-sumBands(bands).Baseline) > 1e-9 {
			t.Fatalf("merging %d bands lost requests", n)
		}
	}
}

func BenchmarkKeyToFrame(b *testing.B) {
	screens := map[string]string{"overview": "1", "routes": "2 s s", "hosts": "3", "jit": "4", "detail": "j enter"}
	for name, keys := range screens {
		b.Run(name, func(b *testing.B) {
			s := open(b, 160, 45, live(large()))
			s.press(keys)
			for b.Loop() {
				s.press("j")
			}
		})
	}
}
