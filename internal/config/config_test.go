package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"jitdash/internal/yamlfile"
)

func TestDurationsAsPeopleSpellThem(t *testing.T) {
	for want, typed := range map[time.Duration][]string{
		0:                {"0", "0s"},
		90 * time.Minute: {"90m", "1h30m", "1h 30m", "1.5h", "1 hour, 30 minutes", " 90 MIN "},
		48 * time.Hour:   {"2d", "2 days"},
	} {
		for _, text := range typed {
			if got, err := parseDuration(text); err != nil || got != want {
				t.Errorf("%q: %v, %v", text, got, err)
			}
		}
	}
	for _, text := range []string{"", "10", "-5m", "5 parsecs", "1h30", "99999999999w"} {
		if got, err := parseDuration(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestTimesAsPeopleSpellThem(t *testing.T) {
	tokyo := time.FixedZone("JST", 9*3600)
	now := time.Date(2026, 12, 25, 15, 5, 0, 0, tokyo)
	for back, typed := range map[time.Duration][]string{
		0: {"now", "15:05"},
		time.Hour: {"14:05", "14:05:00", "2:05 pm", "1h", "-1h", "now-1h", "1 hour ago", "2026-12-25T05:05:00Z",
			"2026-12-25t14:05:00.000+09:00", "2026-12-25 14:05", "2026/12/25 14:05:00 +0900", "2026-12-25 05:05 UTC",
			"1798175100", "1798175100.0", "1798175100000"},
		23 * time.Hour:               {"16:05"}, // still to come today, so yesterday's
		15*time.Hour + 5*time.Minute: {"2026-12-25"},
	} {
		for _, text := range typed {
			if got, err := parseMoment(text, now); err != nil || now.Sub(got) != back {
				t.Errorf("%q: %v, %v", text, got, err)
			}
		}
	}
	for _, text := range []string{"", "1405", "25:00", "01/02/2026", "yesterday-ish", "NaN"} {
		if got, err := parseMoment(text, now); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestSinceCountsBackFromTheWindowsEnd(t *testing.T) {
	now := time.Unix(1798200000, 0)
	o, err := Comparison{Until: "1h", Since: "30m"}.Options(now)
	if err != nil || now.Sub(o.Until) != time.Hour || now.Sub(o.Since) != 90*time.Minute {
		t.Error(o, err)
	}
}

func FuzzValues(f *testing.F) {
	for _, seed := range []string{"1h30m", "2026-12-25 14:05", "now-1h", "25%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := parseDuration(text); err == nil && d < 0 {
			t.Errorf("%q is the duration %v", text, d)
		}
		if share, err := parsePercent(text); err == nil && !(share >= 0) {
			t.Errorf("%q is the share %v", text, share)
		}
		if at, err := parseMoment(text, time.Unix(1798200000, 0)); err == nil && !time.Unix(0, at.UnixNano()).Equal(at) {
			t.Errorf("%q is the time %v, which steps cannot count", text, at)
		}
	})
}

const clean = `source: prom:9090
warmup: 0
experiments:
  shop:
    candidate: variant="カナリア"
    since: 2026-12-25T10:00:00Z
    until: 1798200000
    max_crashes: 1
`

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path, nil)
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	want := Settings{Source: "prom:9090", Budgets: Budgets{MaxCrashes: "1"}}
	want.Warmup, want.Candidate, want.Since, want.Until = "0", `variant="カナリア"`, "2026-12-25T10:00:00Z", "1798200000"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, text := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16,
		strings.TrimSpace(clean), "---\n# mine\n\n" + strings.ReplaceAll(clean, "\n", "  # why\n\n")} {
		file, err := load(t, text)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got, _ := file.Layer("shop"); !cmp.Equal(got, want) {
			t.Errorf("%q: %s", text, cmp.Diff(want, got))
		}
	}
	if _, err := load(t, "# nothing yet\n"); err != nil {
		t.Error(err)
	}
}

func TestMistakesAreLocated(t *testing.T) {
	for text, want := range map[string]string{
		"theme: dark\nmax-crashes: 1":            `:2:1: unknown key "max-crashes"; the nearest valid key is "max_crashes"`,
		"warmup: 10":                             `:1:9: "10" is not a duration`,
		"max_memory_increase: 0.25":              ":1:22: \"0.25\" is not a percentage",
		`baseline: {variant="a"}`:                ":1:11: expected a single value; put it in quotes",
		"headers: 'Authorization: s3cret'":       ":1:10: expected a list",
		"headers: ['Key: s3cret'\nstep: 1m":      ":2:",
		"experiments:\n\tshop: {}":               "Line 2 is indented with a tab",
		"step: 1m\ntheme:\u00a0dark\na: 0":       "Line 2 has a no-break space",
		"step: 1m\nstep: 2m":                     ":2:1:",
		"measures: [{better: more}]":             "must be higher or lower",
		"{password:s3cret}":                      ":1:2: unknown key",
		"source:http://me:s3cret@prom\nstep: 1m": "Line 1 needs a space after its colon",
		"headers:Key: s3cret":                    "a key needs a space",
		"s3cret: 1":                              ":1:1: unknown key",
		"headers: [*s3cret]":                     "alias",
		"source: >s3cret":                        ":1:10:",
		"ascii: !!bool s3cret":                   "expected true or false",
		"ascii: s3cret":                          ":1:8: expected true or false",
		"experiments: s3cret":                    ":1:14: expected keys with values",
		"s3cret: 1\ns3cret: 2":                   ":2:1: this key is already on line 1",
		"experiments: {? [s3cret]: {}}":          "expected a single value",
		strings.Repeat("#", 2<<20):               "larger than 1 MiB",
	} {
		_, err := load(t, text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestCostlyFilesAreRefused(t *testing.T) {
	// numbered repeats a line, in which %[1]d counts from 1 and %[2]d from 0.
	numbered := func(n int, line string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, line, i+1, i)
		}
		return "experiments:\n  e0: &e0 {step: 1m}\n" + text.String()
	}
	const merging = "  e%[1]d: &e%[1]d {<<: [*e%[2]d, *e%[2]d]}\n"
	for _, c := range []struct{ text, want string }{
		{strings.Repeat("[", 400_000), "nested too deeply"},
		{strings.Repeat("[", 40), "nested too deeply"},
		{strings.Repeat("{a: ", 40), "nested too deeply"},
		{strings.Repeat("- ", 40), "nested too deeply"},
		{"warmup: &a " + strings.Repeat("1s", 100_000) + "\n" + numbered(100, "  e%d: {step: *a} # %d\n"), "aliases"},
		{numbered(6000, "  e%d: # %d\n"), "more than 5000 keys"},
		{numbered(30, merging), "aliases"},
		{"experiments: &e {a: *e}", "aliases"},
		// These are large, and harmless.
		{numbered(500, "  e%d:\n    <<: *e0\n    measures:\n    - {name: m%d, query: 'a[1m]'}\n    - name: b\n"), ""},
		{strings.Repeat("# "+strings.Repeat("-", 99)+"\n", 2000) + "source: '" + strings.Repeat("[", 99) + "'", ""},
	} {
		if _, err := load(t, c.text); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(clean)
	f.Add("experiments: {a: &x {step: 1m}, b: {<<: *x}}")
	f.Fuzz(func(t *testing.T, text string) {
		err := yamlfile.Decode("config.yaml", []byte(text), &File{})
		if err != nil && !strings.HasPrefix(err.Error(), "config.yaml:") {
			t.Errorf("%q: %v does not name the file", text, err)
		}
	})
}

func TestSavingKeepsOtherChoices(t *testing.T) {
	dir := t.TempDir()
	file, err := Load("", func(name string) string { return map[string]string{"XDG_CONFIG_HOME": dir}[name] })
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]Comparison{
		"http://a:9090": {Baseline: `v="1: #x"`, Candidate: "on == 1"},
		"http://b":      {Deploy: "2026-12-25T10:00:00Z"},
	}
	for source, choice := range want {
		if err := file.Save(source, choice); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := file.Saved(); err != nil || !cmp.Equal(got, want) {
		t.Error(got, err)
	}
}

func TestALaterRecordingFormatAsksForAnUpgrade(t *testing.T) {
	if _, err := FromRecording(map[string]string{"format": "2"}); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Error(err)
	}
}
