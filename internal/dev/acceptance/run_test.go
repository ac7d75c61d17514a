// Package acceptance runs the whole program on data with known answers: from
// files always, and from real servers under the integration tag.
package acceptance

import (
	"bytes"
	"encoding/json"
	"math"
	"testing"

	"jitdash/internal/cli"
	"jitdash/model"
)

func run(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	var out, errs bytes.Buffer
	code = cli.Run(t.Context(), append(args, "--timeout", "2m"), cli.Streams{Out: &out, Err: &errs})
	return out.String(), errs.String(), code
}

func report(t *testing.T, args ...string) model.Report {
	t.Helper()
	out, errs, code := run(t, append([]string{"report", "--format", "json"}, args...)...)
	var r model.Report
	if err := json.Unmarshal([]byte(out), &r); err != nil || code != 0 {
		t.Fatalf("report %v exited %d: %s%v", args, code, errs, err)
	}
	return r
}

func find(t *testing.T, r model.Result, measure, stat, route string) model.Comparison {
	t.Helper()
	c := r.Find(measure, stat, route)
	if c == nil {
		t.Fatalf("no comparison of %s %s %q; verdict %v, notes %v", measure, stat, route, r.Verdict, r.Notes)
	}
	return *c
}

func near(got model.Number, want, tolerance float64) bool {
	return math.Abs(float64(got)-want) <= tolerance
}

// agree checks that two reports have the same verdicts, and the same changes within a tolerance.
func agree(t *testing.T, a, b model.Report, tolerance float64, which func(model.Comparison) bool) {
	t.Helper()
	if len(a.Results) != len(b.Results) {
		t.Fatalf("%d results against %d", len(a.Results), len(b.Results))
	}
	for i, r := range a.Results {
		other := b.Results[i]
		if r.Verdict.State != other.Verdict.State || r.Guardrails != other.Guardrails {
			t.Errorf("%v %v against %v %v", r.Verdict, r.Guardrails, other.Verdict, other.Guardrails)
		}
		compared := 0
		for _, c := range r.Comparisons {
			if which != nil && !which(c) {
				continue
			}
			route := ""
			if c.Route != nil {
				route = *c.Route
			}
			o := find(t, other, string(c.Measure), string(c.Stat), route)
			if c.Change.Known() != o.Change.Known() || c.Change.Known() && !near(c.Change, float64(o.Change), tolerance) {
				t.Errorf("%s %s %q: change %v against %v", c.Measure, c.Stat, route, c.Change, o.Change)
			}
			compared++
		}
		if compared == 0 {
			t.Error("nothing was compared")
		}
	}
}
