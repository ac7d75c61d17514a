//go:build integration

package released

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/dev/testserver"
)

func TestProbeMetricsAndMethods(t *testing.T) {
	probe, _, _ := run(t, "probe")
	cmd := exec.CommandContext(t.Context(), testserver.Ruby(t, "3.4"))
	cmd.Stdin = strings.NewReader(probe + `
		JitdashProbe::METRICS.each do |name, (type, labels)|
		  puts "#{name} is a #{type}", labels.map { |label| "#{name} has the label #{label}" }
		end
		puts JitdashProbe.singleton_methods.map { |name| "JitdashProbe.#{name}" }
		puts JitdashProbe::Middleware.instance_methods(false).map { |name| "JitdashProbe::Middleware##{name}" }`)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	manual, err := os.ReadFile("../../../docs/probe.md")
	must(t, err)
	// Only what the manual names is promised.
	offered := slices.DeleteFunc(strings.Split(strings.TrimSpace(string(out)), "\n"), func(line string) bool {
		name, _, _ := strings.Cut(strings.TrimSuffix(line, "="), "#")
		named := regexp.MustCompile(regexp.QuoteMeta(name) + `\b`)
		return strings.HasPrefix(line, "JitdashProbe") && !named.Match(manual)
	})
	stillOffers(t, "probe.txt", offered)
}
