package jit

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestTheManualListsEveryFinding(t *testing.T) {
	codes := func(pattern string, files ...string) (found []string) {
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
				found = append(found, string(match[1]))
			}
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	sources, _ := filepath.Glob("*.go") // the pattern is valid
	offered := codes(`Code: "(jit_\w+)"`, sources...)
	documented := codes("(?m)^\\| `(jit_\\w+)` \\|", "../../../docs/jit.md")
	if len(offered) == 0 || !slices.Equal(documented, offered) {
		t.Errorf("docs/jit.md lists\n%v\nbut the findings are\n%v", documented, offered)
	}
}
