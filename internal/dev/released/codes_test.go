package released

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Scripts match on the codes of checks, notes and JIT findings. Other tests hold the manual's tables to the code.
func TestCodes(t *testing.T) {
	firstCell := regexp.MustCompile("(?m)^\\| `([a-z_]+(?:`, `[a-z_]+)*)` \\|")
	var offered []string
	for page, prefix := range map[string]string{"checks.md": "", "jit.md": "jit_"} {
		text, err := os.ReadFile("../../../docs/" + page)
		must(t, err)
		for _, cell := range firstCell.FindAllStringSubmatch(string(text), -1) {
			for code := range strings.SplitSeq(cell[1], "`, `") {
				if strings.HasPrefix(code, prefix) {
					offered = append(offered, code)
				}
			}
		}
	}
	stillOffers(t, "codes.txt", offered)
}
