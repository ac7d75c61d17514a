package ruby

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestProbeAndProfileNameTheSameMetrics(t *testing.T) {
	profile, err := os.ReadFile("../query/profiles/probe.yaml")
	if err != nil {
		t.Fatal(err)
	}
	names := func(pattern, text string) []string {
		var found []string
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found = append(found, match[1])
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	exported := names(`(jitdash_\w+): \[:(?:gauge|counter|histogram)`, Probe)
	read := names(`(jitdash_\w+)`, string(profile))
	if len(read) == 0 || !slices.Equal(exported, read) {
		t.Errorf("the probe exports\n%v\nbut its profile reads\n%v", exported, read)
	}
}
