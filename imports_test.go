package main

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Imports run one way: whoever shows a result cannot ask for data, and the model can do neither.
func TestImportsRunOneWay(t *testing.T) {
	for pkg, allowed := range map[string][]string{
		"internal/compare/figure": nil,
		"internal/compare/stats":  nil,
		"internal/compare/result": {"internal/format"},
		"internal/compare/fleet":  nil,
		"internal/compare/estimate": {
			"internal/compare/fleet", "internal/compare/stats", "internal/compare/lifecycle", "internal/format",
		},
		"internal/compare/jit": {"internal/compare/fleet", "internal/format"},
		"internal/compare/judge": {
			"internal/compare/fleet", "internal/compare/stats", "internal/compare/lifecycle", "internal/compare/estimate",
			"internal/compare/jit", "internal/format",
		},
		"internal/compare/notes": {
			"internal/compare/fleet", "internal/compare/lifecycle", "internal/compare/estimate", "internal/compare/judge",
			"internal/format",
		},
		"model": {
			"internal/compare/fleet", "internal/compare/jit", "internal/compare/judge", "internal/compare/notes",
		},
		"internal/compare/race": {"internal/compare/stats", "internal/setting", "internal/format"},
		"internal/setting":      {"internal/format"},
		"themes":                nil,
		"internal/show/report":  {"model", "internal/compare/race", "internal/show/chart", "internal/format"},
		"internal/show/alert":   {"model", "internal/format"},
		"tui": {
			"model", "themes", "query", "internal/choice", "internal/feed", "internal/format", "internal/show/report",
			"internal/watch", "internal/compare/race",
		},
		"internal/feed":          {"model", "internal/choice", "internal/format"},
		"internal/read/embedded": {"internal/format", "internal/wholefile"},
		"query": {
			"model", "internal/choice", "internal/compare/fleet", "internal/compare/lifecycle", "internal/format",
			"internal/read/promapi", "internal/yamlfile", "query/internal/batch", "query/internal/discovery",
			"query/internal/plan", "query/internal/profile", "query/internal/promql", "query/internal/table",
			"query/internal/terms",
		},
		"query/internal/table": {
			"internal/compare/fleet", "internal/read/promapi", "query/internal/plan", "query/internal/profile",
			"internal/format",
		},
		"query/internal/terms": {
			"internal/compare/fleet", "internal/read/promapi", "query/internal/batch", "query/internal/plan",
			"query/internal/profile", "query/internal/promql", "query/internal/table",
		},
	} {
		out, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`, "./"+pkg).Output()
		if err != nil {
			t.Fatalf("listing %s: %v", pkg, err)
		}
		for imported := range strings.FieldsSeq(string(out)) {
			own, isOwn := strings.CutPrefix(imported, "jitdash/")
			// Every stage may name figures and findings.
			isOwn = isOwn && own != "internal/compare/result" && own != "internal/compare/figure"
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

func TestTheGuideNamesFilesThatExist(t *testing.T) {
	guide, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	var files []string
	err = filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		files = append(files, "/"+path)
		return err
	})
	named := regexp.MustCompile("`([\\w/]+\\.go)`").FindAllStringSubmatch(string(guide), -1)
	if err != nil || len(named) == 0 {
		t.Fatalf("the guide names %d files: %v", len(named), err)
	}
	for _, name := range named {
		if !slices.ContainsFunc(files, func(path string) bool { return strings.HasSuffix(path, "/"+name[1]) }) {
			t.Errorf("docs/architecture.md names %s, which does not exist", name[1])
		}
	}
}
