package notes

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// declared finds a note's code where it is a field, or the first argument of a function that makes notes.
var declared = regexp.MustCompile(
	`(?:\b[cC]ode: +|\.(?:Warn|Note)\(|\b(?:Newf|note|designNote|missingMetric)\(|JobsLeftOut = )"(\w+)"(, title)?`)

// elsewhere is the code that is not read. The JIT's findings have a page of their own.
var elsewhere = regexp.MustCompile(`^internal/(compare/jit|dev)/|_test\.go$`)

func TestTheManualListsEveryNoteAndNoOther(t *testing.T) {
	project, codes := os.DirFS("../../.."), map[string]bool{}
	err := fs.WalkDir(project, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || elsewhere.MatchString(path) {
			return err
		}
		source, err := fs.ReadFile(project, path)
		for _, found := range declared.FindAllSubmatch(source, -1) {
			if isCheck := len(found[2]) > 0; !isCheck {
				codes[string(found[1])] = true
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	manual, err := fs.ReadFile(project, "docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(manual), "## Notes\n")
	for _, cell := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|").FindAllStringSubmatch(table, -1) {
		for code := range strings.SplitSeq(cell[1], "`, `") {
			if !codes[code] {
				t.Errorf("the manual lists %s twice, or no note has it", code)
			}
			delete(codes, code)
		}
	}
	for code := range codes {
		t.Errorf("docs/checks.md lacks the note %s", code)
	}
}
