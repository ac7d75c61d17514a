package report

import (
	"encoding/json"
	"strings"
	"testing"

	"jitdash/internal/compare/race"
	"jitdash/internal/compare/result"
)

// simulatedRace has a setting whose name tries to be markup and an escape sequence.
func simulatedRace() race.Result {
	const mib, unruly = 1 << 20, "yjit A=<script>|@here\x1b[2J"
	none := result.Missing
	choice := &race.Outcome{
		Name: "yjit exec-mem-size=4", Status: race.Chosen, Change: -0.34, Low: -0.39, High: -0.28, Memory: 181 * mib,
		RepaidAfter: 64, Processes: 3, Frontier: true,
	}
	return race.Result{
		Summary: []string{"Use yjit exec-mem-size=4."}, Choice: choice, MemoryLimit: 190 * mib,
		Settings: []*race.Outcome{
			{Name: "interpreter", Status: race.Slower, Memory: 165 * mib, RepaidAfter: none, Processes: 4, Frontier: true},
			choice,
			{Name: unruly, Status: race.Tied, Change: -0.3, Low: -0.4, High: -0.2, Memory: 185 * mib, Processes: 1},
			{Name: "zjit", Status: race.Failed, Change: none, Low: none, High: none, Memory: none, RepaidAfter: none},
		},
		Use:   race.Advice{Text: "Add this:", Lines: []string{"RUBYOPT='--yjit --yjit-exec-mem-size=4'"}},
		Notes: []string{unruly + " is noted."},
	}
}

func TestARaceReadsTheSameInEveryFormat(t *testing.T) {
	for format, wants := range map[string][]string{
		"text": {
			"yjit exec-mem-size=4 * -34% -39% to -28% 181MiB 64 3 chosen", "zjit - - - - 0 failed",
			"Add this: RUBYOPT='--yjit --yjit-exec-mem-size=4'",
		},
		"markdown": {
			`| yjit exec-mem-size=4 \* | -34% | -39% to -28% | 181MiB | 64 | 3 | chosen |`, `\<script\>\|@&#8203;here`,
		},
		"html": {
			`<circle class="dot better"`, ">-39% to -28%<", "&lt;script&gt;", "<pre>RUBYOPT=&#39;--yjit --yjit-exec",
		},
	} {
		var out strings.Builder
		if err := WriteRace(&out, simulatedRace(), format); err != nil {
			t.Fatal(err)
		}
		text := strings.Join(strings.Fields(out.String()), " ")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q:\n%s", format, want, &out)
			}
		}
		if strings.Contains(text, "\x1b") || strings.Contains(text, "NaN") ||
			format != "text" && strings.Contains(text, "<script>") {
			t.Errorf("%s lets a name act, or shows a missing number:\n%s", format, &out)
		}
	}
}

func TestARacesJSONHasItsPromisedFields(t *testing.T) {
	var out strings.Builder
	var got struct {
		Choice   map[string]any
		Settings []map[string]any
	}
	if err := WriteRace(&out, simulatedRace(), "json"); err != nil || json.Unmarshal([]byte(out.String()), &got) != nil {
		t.Fatal(err, &out)
	}
	for field, want := range map[string]any{
		"name": "yjit exec-mem-size=4", "change": -0.34, "low": -0.39, "high": -0.28, "memory_bytes": float64(181 << 20),
	} {
		failed, present := got.Settings[3][field]
		if got.Choice[field] != want || got.Settings[1][field] != want || !present || field != "name" && failed != nil {
			t.Errorf("%s is %v, and for a setting that failed %v", field, got.Choice[field], failed)
		}
	}
}
