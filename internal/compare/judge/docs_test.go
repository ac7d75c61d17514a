package judge

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEveryCheckAndNoOther(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/checks.md")
	if err != nil {
		t.Fatal(err)
	}
	twoGroups, oneGroup, _ := strings.Cut(string(manual), "## One group\n")
	for _, part := range []struct {
		name, text string
		checks     []*check
	}{{"two groups", twoGroups, checks}, {"one group", oneGroup, aloneChecks}} {
		listed := listedChecks(part.text)
		for _, c := range append([]*check{fuse}, part.checks...) {
			if i := slices.Index(listed, c.code); i >= 0 {
				listed = slices.Delete(listed, i, i+1)
			} else {
				t.Errorf("docs/checks.md lacks the check %s for %s", c.code, part.name)
			}
		}
		for _, code := range listed {
			t.Errorf("docs/checks.md lists %s twice for %s, or no such check runs", code, part.name)
		}
	}
}

// listedChecks returns the codes in the first column of each table that is headed Check.
func listedChecks(text string) (codes []string) {
	firstCell := regexp.MustCompile("(?m)^\\| `(.+?)` \\|")
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if strings.HasPrefix(paragraph, "| Check |") {
			for _, cell := range firstCell.FindAllStringSubmatch(paragraph, -1) {
				codes = append(codes, strings.Split(cell[1], "`, `")...)
			}
		}
	}
	return codes
}
