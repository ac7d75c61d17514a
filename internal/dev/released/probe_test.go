//go:build integration

package released

import (
	"os/exec"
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
	stillOffers(t, "probe.txt", strings.Split(strings.TrimSpace(string(out)), "\n"))
}
