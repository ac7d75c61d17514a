package report

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"jitdash/model"
)

// withTrends gives the sample something to draw.
func withTrends(report model.Report) model.Report {
	r := &report.Results[0]
	r.Timeline = model.Timeline{Start: r.Window.Start, Interval: time.Hour, Points: 3}
	for i := range r.Comparisons {
		r.Comparisons[i].Trend = model.Trend{
			Levels: [2][]float64{{3, 4, 3}, {2, 3, 2}},
			Change: []float64{-0.3, -0.2, -0.2}, Low: []float64{-0.9, -0.3, -0.3}, High: []float64{4, -0.1, -0.1},
		}
	}
	return report
}

// parsePage returns the elements of a page with their attributes' names, and its text.
func parsePage(t *testing.T, report model.Report) (elements []string, text string) {
	t.Helper()
	page, err := html.Parse(strings.NewReader(render(t, report, "html")))
	if err != nil {
		t.Fatal(err)
	}
	for node := range page.Descendants() {
		if node.Type == html.TextNode && node.Parent.Data != "style" {
			text += node.Data + "\n"
		} else if node.Type == html.ElementNode {
			elements = append(elements, node.Data)
			for _, attribute := range node.Attr {
				elements = append(elements, "@"+attribute.Key)
			}
		}
	}
	return elements, text
}

func TestThePageFetchesNothingAndALabelAddsNothingToIt(t *testing.T) {
	const label = `"'></title></pre><script>x()</script><img src=x onerror=y>&amp;`
	plain, _ := parsePage(t, withTrends(sampleReport("")))
	hostile, text := parsePage(t, withTrends(sampleReport(label)))
	if !slices.Equal(plain, hostile) || !strings.Contains(text, label+"topics#show") {
		t.Errorf("a label changed the page:\n%v\n%v", plain, hostile)
	}
	for _, name := range []string{"script", "link", "img", "iframe", "a", "@src", "@href", "@style"} {
		if slices.Contains(plain, name) {
			t.Errorf("the page has %s", name)
		}
	}
	if strings.Contains(styleSheet, "url(") || strings.Contains(styleSheet, "@import") {
		t.Error("the style sheet fetches something")
	}
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, want := range parts {
		_, rest, found := strings.Cut(text, want)
		if !found {
			t.Fatalf("%q is missing, or out of order, in:\n%s", want, text)
		}
		text = rest
	}
}

func TestThePageGoesFromTheAdviceToItsCauseToTheGoodNews(t *testing.T) {
	report := withTrends(sampleReport(""))
	elements, text := parsePage(t, report)
	o := opening(report)
	inOrder(t, text, "YJIT compared with the interpreter", "2 March 2026, 09:00 to 12:00 UTC (3h)", "SIMULATED",
		"KEEP WATCHING", o.advice, o.changed, o.costs, "What blocks the rollout", "1 crash (baseline 0)", "Ruby time",
		"the change so far", "confidence interval", "Memory per host", "topics#show", "-25.0%", "seen only in the baseline",
		"web-11: SEGV", "JIT budget exhausted", "the method", report.Command)
	// The mean, its p99, its change, memory and one route.
	if charts := len(slices.DeleteFunc(elements, func(name string) bool { return name != "@role" })); charts != 5 {
		t.Errorf("%d charts", charts)
	}
}

func TestNoChartPromisesAnIntervalThatItLacks(t *testing.T) {
	report := withTrends(sampleReport(""))
	report.Results[0].Comparisons[0].High = missing
	if _, text := parsePage(t, report); strings.Contains(text, "the change so far") {
		t.Errorf("got %s", text)
	}
}

func TestOldFiguresAreNotGreen(t *testing.T) {
	report := withTrends(sampleReport(""))
	const green = `better"`
	if !strings.Contains(render(t, report, "html"), green) ||
		strings.Contains(render(t, report.Withheld("down"), "html"), green) {
		t.Error("want a gain in green only while the verdict stands")
	}
}

func TestSplitsShareTheirScales(t *testing.T) {
	report, other := withTrends(sampleReport("a")), withTrends(sampleReport("b"))
	for i := range other.Results[0].Comparisons {
		c := &other.Results[0].Comparisons[i]
		c.Change, c.RawChange, c.Low = -0.6, -0.6, -0.7
		c.Trend.Levels[1], c.Trend.Change = []float64{1, 1, 1}, []float64{-0.6, -0.6, -0.6}
	}
	report.Results = append(report.Results, other.Results...)
	page, scales := render(t, report, "html"), map[string]int{}
	labels := regexp.MustCompile(`aria-label="[^"]*">(<line[^>]*><text.*?</text>)+|\d+% less`)
	for _, scale := range labels.FindAllString(page, -1) {
		scales[scale]++
	}
	for scale, uses := range scales {
		if uses != 2 {
			t.Errorf("used %d times: %s", uses, scale)
		}
	}
	if len(scales) != 5 {
		t.Errorf("%d scales", len(scales))
	}
}

func TestAPageOfNothingCannotTell(t *testing.T) {
	for _, report := range []model.Report{{}, {Results: make([]model.Result, 1)}} {
		elements, text := parsePage(t, report)
		if !strings.Contains(text, "CANNOT TELL") || slices.Contains(elements, "svg") {
			t.Errorf("got %s", text)
		}
	}
}
