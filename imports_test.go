package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// Imports run one way: whoever shows a result cannot ask for data, and the model can do neither.
func TestImportsRunOneWay(t *testing.T) {
	for pkg, allowed := range map[string][]string{
		"model":             {"internal/fleet", "internal/format", "internal/stats"},
		"themes":            nil,
		"internal/stats":    nil,
		"internal/report":   {"model", "internal/format"},
		"tui":               {"model", "themes", "internal/feed", "internal/format", "internal/report"},
		"internal/feed":     {"model"},
		"internal/embedded": {"internal/format"},
		"query":             {"model", "internal/fleet", "internal/format", "internal/yamlfile", "query/internal/profile", "query/internal/promapi", "query/internal/promql"},
	} {
		out, err := exec.Command("go", "list", "-f", `{{join .Imports "\n"}}`, "./"+pkg).Output()
		if err != nil {
			t.Fatalf("listing %s: %v", pkg, err)
		}
		for imported := range strings.FieldsSeq(string(out)) {
			own, isOwn := strings.CutPrefix(imported, "jitdash/")
			if isOwn && !slices.Contains(allowed, own) || pkg == "model" && slices.Contains([]string{"os", "io", "net", "net/http"}, imported) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
