package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"jitdash/internal/config"
	"jitdash/internal/dev/fixture"
)

func page(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("../../docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// example saves the first YAML block of a page, and returns its path.
func example(t *testing.T, name string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "example.yaml")
	text := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(page(t, name))[1]
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEveryFlagIsDocumented(t *testing.T) {
	p, text := &program{}, page(t, "reference.md")
	documented := func(f *pflag.Flag) {
		if !strings.Contains(text, "`--"+f.Name) {
			t.Errorf("--%s is not in the docs", f.Name)
		}
	}
	p.reportCommand().Flags().VisitAll(documented)
	p.checkCommand().Flags().VisitAll(documented)
	p.watchCommand().Flags().VisitAll(documented)
	p.recordCommand().Flags().VisitAll(documented)
}

func TestTheDocumentedConfigFileLoads(t *testing.T) {
	file, err := config.Load(example(t, "reference.md"), nil)
	if err != nil || len(file.Experiments) != 2 {
		t.Fatal(err)
	}
	for name := range file.Experiments {
		settings, _ := file.Layer(name)
		if err := checkSettings(settings); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheDocumentedProfileWorksAndTravelsInARecording(t *testing.T) {
	world := fixture.New(time.Unix(1798200000, 0))
	source := fixture.File(t, world.Store(fixture.Parse(t, `target job="site",instance="$host"
		histogram django_http_requests_latency_seconds_by_view_method{view="$controller",method="GET"} total
		counter django_http_responses_total_by_status_total{status="$status"} requests
		gauge process_resident_memory_bytes memory
		gauge python_jit_enabled jit`)))
	saved := filepath.Join(t.TempDir(), "saved.om.gz")
	var out bytes.Buffer
	streams := Streams{Out: &out, Err: &out}
	profile := example(t, "profiles.md")
	code := Run(t.Context(), []string{"record", source, "--profile", profile, "--output", saved}, streams)
	code += Run(t.Context(), []string{"check", saved}, streams)
	if code != 0 || !strings.Contains(out.String(), "18% lower, memory 10% higher") {
		t.Errorf("exit %d: %s", code, &out)
	}
}
