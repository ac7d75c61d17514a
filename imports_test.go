package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Imports run one way: whoever shows a result cannot ask for data, and the model can do neither.
func TestImportsRunOneWay(t *testing.T) {
	for pkg, allowed := range map[string][]string{
		"model": {"internal/fleet", "internal/lifecycle", "internal/estimate", "internal/jit", "internal/judge",
			"internal/notes", "internal/present", "internal/format", "internal/stats"},
		"internal/fleet":    nil,
		"internal/estimate": {"internal/fleet", "internal/figure", "internal/stats", "internal/lifecycle"},
		"internal/judge": {"internal/fleet", "internal/figure", "internal/stats", "internal/lifecycle",
			"internal/estimate", "internal/jit"},
		"internal/notes": {"internal/fleet", "internal/figure", "internal/estimate", "internal/jit", "internal/judge"},
		"themes":         nil,
		"internal/stats": nil,
		"internal/report": {"model", "internal/chart", "internal/estimate", "internal/figure", "internal/format",
			"internal/present"},
		"tui": {"model", "themes", "query", "internal/feed", "internal/format",
			"internal/figure", "internal/present", "internal/report", "internal/watch"},
		"internal/alert":    {"model", "internal/format", "internal/present"},
		"internal/feed":     {"model", "internal/format"},
		"internal/embedded": {"internal/format"},
		"query": {"model", "internal/fleet", "internal/format", "internal/yamlfile", "query/internal/batch",
			"query/internal/discovery", "query/internal/plan", "query/internal/profile", "internal/promapi",
			"query/internal/promql", "query/internal/table", "query/internal/terms", "internal/figure",
			"internal/lifecycle"},
		"query/internal/table": {"internal/fleet", "query/internal/plan", "query/internal/profile", "internal/promapi"},
		"query/internal/terms": {"internal/fleet", "query/internal/batch", "query/internal/plan", "internal/promapi",
			"query/internal/promql", "query/internal/table"},
	} {
		out, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`, "./"+pkg).Output()
		if err != nil {
			t.Fatalf("listing %s: %v", pkg, err)
		}
		for imported := range strings.FieldsSeq(string(out)) {
			own, isOwn := strings.CutPrefix(imported, "jitdash/")
			isIO := slices.Contains([]string{"os", "io", "net", "net/http"}, imported)
			if isOwn && !slices.Contains(allowed, own) || pkg == "model" && isIO {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

// tui.Watch wires a monitor to the dashboard, for other modules. No screen may reach one.
func TestScreensCannotAskForData(t *testing.T) {
	files, _ := filepath.Glob("tui/*.go")
	for _, name := range files {
		text, err := os.ReadFile(name)
		asks := strings.Contains(string(text), `"jitdash/query"`) || strings.Contains(string(text), `/internal/watch"`)
		if err != nil || asks != (name == "tui/watch.go") && !strings.HasSuffix(name, "_test.go") {
			t.Errorf("%s: imports query or watch: %t, %v", name, asks, err)
		}
	}
}

func TestTheProductImportsNoDevelopmentTool(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".", "./model", "./query", "./tui", "./themes").Output()
	if err != nil {
		t.Fatal(err)
	}
	for pkg := range strings.FieldsSeq(string(out)) {
		if strings.HasPrefix(pkg, "jitdash/internal/dev/") {
			t.Errorf("the product imports %s", pkg)
		}
	}
}
