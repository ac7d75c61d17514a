package notes

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// declared finds a note's code where it is a constant, or is written into the note.
var declared = regexp.MustCompile(`(?:\b(?:Note|Caveat)?Code = |\.Warn\(|Newf\(|Finding\{+Code: )"(\w+)"`)

// elsewhere is the code that is not read: checks have codes too, and the JIT's findings a page of their own.
var elsewhere = regexp.MustCompile(`^internal/(compare/judge|compare/jit|dev)/|_test\.go$`)

func TestTheManualListsEveryNoteAndNoOther(t *testing.T) {
	project, codes := os.DirFS("../../.."), map[string]bool{}
	err := fs.WalkDir(project, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || elsewhere.MatchString(path) {
			return err
		}
		source, err := fs.ReadFile(project, path)
		for _, found := range declared.FindAllSubmatch(source, -1) {
			codes[string(found[1])] = true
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
