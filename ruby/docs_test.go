package ruby

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../docs/probe.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// captures returns the first group of each match, sorted and without repeats.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func checkSame(t *testing.T, documented, offered []string) {
	t.Helper()
	if len(offered) == 0 {
		t.Error("found nothing in the probe")
	}
	for _, name := range documented {
		if !slices.Contains(offered, name) {
			t.Errorf("docs/probe.md has %s, which the probe lacks", name)
		}
	}
	for _, name := range offered {
		if !slices.Contains(documented, name) {
			t.Errorf("docs/probe.md lacks %s", name)
		}
	}
}

func TestTheManualListsEveryMetricWithItsLabels(t *testing.T) {
	series := func(name, labels string) string {
		return name + "{" + strings.Join(captures(`([a-z_]+)`, labels), ",") + "}"
	}
	var offered, documented []string
	declaration := regexp.MustCompile(`jitdash_(\w+): \[:(?:gauge|counter|histogram), (?:%i)?(.*?), "`)
	for _, metric := range declaration.FindAllStringSubmatch(Probe, -1) {
		offered = append(offered, series(metric[1], strings.Replace(metric[2], "PROCESS", "worker role", 1)))
	}
	_, section, _ := strings.Cut(manual(t), "\n## Metrics\n")
	section, _, _ = strings.Cut(section, "\n## ")
	ofHost, ofProcess, _ := strings.Cut(section, "| Other labels |")
	for table, common := range map[string]string{ofHost: "", ofProcess: " worker role"} {
		for _, row := range regexp.MustCompile(`(?m)^\|(.*?)\|(.*?)\|`).FindAllStringSubmatch(table, -1) {
			for _, name := range captures("`(\\w+)`", row[1]) {
				documented = append(documented, series(name, row[2]+common))
			}
		}
	}
	checkSame(t, documented, offered)
}

func TestTheManualListsEverySettingAndVariable(t *testing.T) {
	text := manual(t)
	source, err := probeFiles.ReadFile("jitdash_probe/settings.rb")
	if err != nil {
		t.Fatal(err)
	}
	settings := slices.DeleteFunc(captures(`attr_(?:accessor|writer) :(\w+)`, string(source)), func(name string) bool {
		return name == "sink" // only for the lab and the tests
	})
	checkSame(t, captures("(?m)^\\| `JitdashProbe\\.(\\w+)` \\|", text), settings)
	checkSame(t, captures(`(JITDASH_\w+)`, text), captures(`"(JITDASH_\w+)"`, Probe))
}
