package report

import (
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

func TestThePageGoesFromSentencesToChartsToTheCommand(t *testing.T) {
	report := withTrends(sampleReport(""))
	elements, rest := parsePage(t, report)
	sentences := opening(report)
	for _, want := range []string{
		"SIMULATED", "KEEP WATCHING", sentences[0], sentences[1], sentences[2], "Ruby mean", "The change so far",
		"topics#show", "-25.0% better", "seen only in the baseline", "Memory/host", "JIT budget exhausted",
		"web-11: SEGV", "Method", report.Command,
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing, or out of order", want)
		}
	}
	// Both groups' time, the change, one route and memory.
	if charts := len(slices.DeleteFunc(elements, func(name string) bool { return name != "svg" })); charts != 4 {
		t.Errorf("%d charts", charts)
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
