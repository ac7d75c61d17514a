package report

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"

	"jitdash/model"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func render(t *testing.T, r model.Report, format string) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, r, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, format := range Formats {
		got, path := render(t, sampleReport(""), format), filepath.Join("testdata", "sample."+format)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", format, diff)
		}
	}
}

func TestNoFormatCarriesTerminalControls(t *testing.T) {
	const name = "\x1b[2J\u009b\u202e\x7f\r\a"
	for _, format := range Formats {
		for _, r := range render(t, sampleReport(name), format) {
			if r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
				t.Fatalf("%s holds %U", format, r)
			}
		}
	}
	var read model.Report
	if err := json.Unmarshal(
		[]byte(render(t, sampleReport(name), "json")),
		&read,
	); err != nil ||
		read.Source.Name != name+"sample" {
		t.Errorf("JSON read back %q, %v", read.Source.Name, err)
	}
}

func TestCSVHasNoFormulas(t *testing.T) {
	for _, name := range []string{"=1+", "+", "-", "@", " =", `=",`} {
		lines, err := csv.NewReader(strings.NewReader(render(t, sampleReport(name), "csv"))).ReadAll()
		if err != nil {
			t.Fatal(err)
		}
		if route, change := lines[4][3], lines[4][7]; route != "'"+name+"topics#show" || change != "-0.25" {
			t.Errorf("%q: got the route %q and the change %q", name, route, change)
		}
	}
}

func TestMarkdownKeepsLabelValuesAsText(t *testing.T) {
	for text, want := range map[string]string{
		"task_group topics#show": "- task_group topics#show",
		"_a_ *b* `c` ~d~ $e$":    "- \\_a\\_ \\*b\\* \\`c\\` \\~d\\~ \\$e\\$",
		`![x](y) <b> &lt; a|b \`: `- !\[x\](y) \<b\> \&lt; a\|b \\`,
		"# title #12":            `- \# title \#12`,
		"1. item":                `- 1\. item`,
		"- item":                 `- \- item`,
		"http://a.b WWW.c.d":     `- http\://a.b WWW\.c.d`,
		"---":                    `- \---`,
		"-17.2% at 1.5s":         "- -17.2% at 1.5s",
		"    code":               "- code",
		"@here me@host":          "- @&#8203;here me@host",
	} {
		p := &markdownPage{}
		p.list([]string{text})
		if p.blocks[0] != want {
			t.Errorf("%q became %q, want %q", text, p.blocks[0], want)
		}
	}
	text := render(t, sampleReport("<b>|"), "markdown")
	prose, _, _ := strings.Cut(text, "\n    jitdash report") // an indented block is shown as it is
	if strings.Contains(strings.ReplaceAll(prose, `\<b\>\|`, ""), "<b") {
		t.Errorf("a label value is not escaped:\n%s", text)
	}
}

func TestTextFitsEightyColumnsWithWideCharacters(t *testing.T) {
	for line := range strings.Lines(render(t, sampleReport("日本語"), "text")) {
		if ansi.StringWidth(line) > textWidth {
			t.Errorf("too wide: %s", line)
		}
	}
}

// The walk by reflection also catches a list that is added to the model later.
func TestJSONListsAreNeverNull(t *testing.T) {
	var walk func(path string, v reflect.Value)
	walk = func(path string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Slice:
			if v.IsNil() {
				t.Errorf("%s is null", path)
			}
			for i := range v.Len() {
				walk(path, v.Index(i))
			}
		case reflect.Struct:
			for field, value := range v.Fields() {
				if tag := field.Tag.Get("json"); field.IsExported() && tag != "-" && !strings.Contains(tag, ",omit") {
					walk(path+"."+field.Name, value)
				}
			}
		}
	}
	for _, r := range []model.Report{{}, {Results: make([]model.Result, 1)}, sampleReport("")} {
		walk("Report", reflect.ValueOf(withLists(r)))
	}
}

func TestLongReportsKeepWhatMatters(t *testing.T) {
	report := sampleReport("")
	r := &report.Results[0]
	for i := range 30 {
		c := r.Comparisons[0]
		c.Route = new(fmt.Sprint("route", i))
		if i == 29 {
			c.Outcome = model.Worse
		}
		r.Routes, r.Comparisons = append(r.Routes, model.Route{Name: *c.Route}), append(r.Comparisons, c)
		r.Events = append(r.Events, model.Event{Time: noon, Severity: model.Info, Text: "refork"})
		r.Hosts = append(r.Hosts, r.Hosts[0])
	}
	text := render(t, report, "text")
	for _, want := range []string{"route29", "23 quieter routes", "ALARM: web-11: SEGV", "19 more events",
		"21 more such hosts"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestALongListOfEventsKeepsTheFirstCrashAndTheLast(t *testing.T) {
	report := sampleReport("")
	r := &report.Results[0]
	r.Events = nil
	for i := range 60 {
		e := model.Event{Time: noon.Add(time.Duration(i-60) * time.Minute), Kind: "refork", Severity: model.Info}
		if i >= 25 && i < 50 {
			e.Kind, e.Severity = "crash", model.Alarm
		}
		e.Text = fmt.Sprintf("%s %d.", e.Kind, i)
		r.Events = append(r.Events, e)
	}
	for _, format := range []string{"text", "markdown", "html"} {
		inOrder(t, render(t, report, format), "crash 25.", "crash 49.", "48 more events")
	}
}

func TestBeforeAndAfterGivesBothWindows(t *testing.T) {
	report := sampleReport("")
	r := &report.Results[0]
	r.Deploy = new(noon.Add(-70 * time.Minute))
	r.Baseline.Window.End, r.Candidate.Window.Start = *r.Deploy, noon.Add(-time.Hour)
	text := render(t, report, "markdown")
	for _, want := range []string{"**Deploy** 2026-03-02 10:50:00 UTC", "UTC (1h50m)", "**After** 2026-03-02 11:00:00"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}

func TestEmptyReportsCannotTell(t *testing.T) {
	for _, r := range []model.Report{{}, {Results: make([]model.Result, 1)}} {
		if text := render(t, r, "text"); !strings.Contains(text, "CANNOT TELL") || strings.Contains(text, "SIMULATED") {
			t.Errorf("got:\n%s", text)
		}
	}
}

func TestUnknownFormatListsTheKnownOnes(t *testing.T) {
	if err := Write(
		&strings.Builder{},
		model.Report{},
		"xml",
	); err == nil ||
		!strings.Contains(err.Error(), "text, markdown, json, csv") {
		t.Errorf("got %v", err)
	}
}

func TestEveryFormatNamesTheDesignAndShowsTheRawChange(t *testing.T) {
	report := withTrends(sampleReport(""))
	if text := render(t, report, "text"); strings.Contains(text, "Uncorrected") {
		t.Errorf("nothing was adjusted in:\n%s", text)
	}
	report.Results[0].Design, report.Results[0].Comparisons[0].RawChange = "history", -0.375
	for _, format := range Formats {
		want := []string{"history: ", "-37.5% as measured, and -18.8% after", "Uncorrected"}
		if format == "json" || format == "csv" {
			want = []string{"history", "raw_change", "-0.375"}
		}
		for _, part := range want {
			if text := render(t, report, format); !strings.Contains(text, part) {
				t.Errorf("%q is missing from:\n%s", part, text)
			}
		}
	}
}
