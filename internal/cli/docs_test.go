package cli

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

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

// tableNames returns the names in the first column of the tables between a heading and the next.
func tableNames(t *testing.T, name, heading string) (names []string) {
	t.Helper()
	_, section, found := strings.Cut(page(t, name), "# "+heading+"\n")
	if !found {
		t.Fatalf("%s has no heading %q", name, heading)
	}
	section, _, _ = strings.Cut(section, "\n##")
	for _, cell := range regexp.MustCompile(`(?m)^\| (.*?) \|`).FindAllStringSubmatch(section, -1) {
		for _, quoted := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(cell[1], -1) {
			names = append(names, quoted[1])
		}
	}
	return names
}

func wantSameNames(t *testing.T, inCode, inDocs []string) {
	t.Helper()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(inCode))) {
		if !slices.Contains(inDocs, name) {
			t.Errorf("%s is not in the docs", name)
		}
	}
	for _, name := range inDocs {
		if !slices.Contains(inCode, name) {
			t.Errorf("%s is in the docs, and not in the code", name)
		}
	}
}

// completions returns what a shell would offer for the last argument, so that no new command or flag is missed.
func completions(t *testing.T, args ...string) (offered []string) {
	t.Helper()
	var out bytes.Buffer
	streams := Streams{Out: &out, Err: io.Discard}
	if code := Run(t.Context(), append([]string{"__complete"}, args...), streams); code != 0 {
		t.Fatalf("completing %q exits %d", args, code)
	}
	for line := range strings.Lines(out.String()) {
		word := strings.Fields(line)[0]
		if !slices.Contains([]string{"help", "--help", "-h", "-v"}, word) && !strings.HasPrefix(word, ":") {
			offered = append(offered, word)
		}
	}
	return offered
}

func commandNames(t *testing.T) []string {
	return slices.DeleteFunc(completions(t, ""), func(word string) bool { return strings.HasPrefix(word, "demo:") })
}

func TestEveryCommandIsDocumented(t *testing.T) {
	var documented []string
	for _, usage := range tableNames(t, "reference.md", "Commands") {
		if command := strings.Fields(usage)[1]; command != "[SOURCE]" {
			documented = append(documented, command)
		}
	}
	wantSameNames(t, commandNames(t), documented)
}

func TestEveryDemoIsDocumented(t *testing.T) {
	documented := regexp.MustCompile(`demo:[a-z-]+`).FindAllString(page(t, "reference.md"), -1)
	wantSameNames(t, completions(t, "demo:"), documented)
}

const flagsWithKeys = "Flags that are also config keys"

func TestEveryFlagIsDocumented(t *testing.T) {
	onTheirOwnPage := []string{"lab", "tune"}
	flags := completions(t, "-")
	for _, command := range commandNames(t) {
		if !slices.Contains(onTheirOwnPage, command) {
			flags = append(flags, completions(t, command, "-")...)
		}
	}
	documented := tableNames(t, "reference.md", flagsWithKeys)
	wantSameNames(t, flags, append(documented, tableNames(t, "reference.md", "Command-line flags")...))
}

func TestEveryFlagOfTheLabAndOfTuneIsDocumented(t *testing.T) {
	shared := tableNames(t, "lab.md", "Your own application")
	wantSameNames(t, completions(t, "tune", "-"), append(tableNames(t, "tune.md", "Flags"), shared...))
	// The lab's budgets and themes are those of the reference.
	common := tableNames(t, "reference.md", flagsWithKeys)
	own := slices.DeleteFunc(completions(t, "lab", "-"), func(flag string) bool {
		return flag != "--record" && slices.Contains(common, flag)
	})
	wantSameNames(t, own, append(tableNames(t, "lab.md", "Flags"), shared...))
}

// configKeys returns the YAML keys of a struct, and those of its lists' elements as in measures[].name.
func configKeys(of reflect.Type, prefix string) (keys []string) {
	for field := range of.Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case field.Anonymous:
			keys = append(keys, configKeys(field.Type, prefix)...)
		case field.IsExported() && key != "-":
			keys = append(keys, prefix+key)
			if field.Type.Kind() == reflect.Slice && field.Type.Elem().Kind() == reflect.Struct {
				keys = append(keys, configKeys(field.Type.Elem(), prefix+key+"[].")...)
			}
		}
	}
	return keys
}

func TestEveryConfigKeyIsDocumented(t *testing.T) {
	documented := tableNames(t, "reference.md", "Config file")
	for _, flag := range tableNames(t, "reference.md", flagsWithKeys) {
		documented = append(documented, strings.NewReplacer("--", "", "-", "_", ".", "_").Replace(flag))
	}
	wantSameNames(t, configKeys(reflect.TypeFor[config.File](), ""), documented)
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
