package model

import (
	"math"
	"slices"
	"strings"
	"testing"
)

func judged(s *Snapshot) Result { return Compare(s, DefaultExperiment()) }

func wantVerdict(t *testing.T, r Result, state Standing, headline string) {
	t.Helper()
	if r.Verdict.State != state || !strings.HasPrefix(r.Verdict.Reasons[0], headline) {
		t.Errorf("verdict %s %q, want %s %q", r.Verdict.State, r.Verdict.Reasons, state, headline)
	}
}

func wantChange(t *testing.T, c *Comparison, change, tolerance float64, outcome Standing) {
	t.Helper()
	if c == nil {
		t.Fatal("no such comparison")
	}
	if !(math.Abs(float64(c.Change)-change) <= tolerance) || c.Outcome != outcome {
		t.Errorf("%s: %+.4f %s (%s), want %+.4f %s", c.Label, c.Change, c.Outcome, c.Remark, change, outcome)
	}
}

func noteOf(r Result, code string) Finding {
	if i := slices.IndexFunc(r.Notes, func(n Finding) bool { return n.Code == code }); i >= 0 {
		return r.Notes[i]
	}
	return Finding{}
}

func wantNote(t *testing.T, r Result, code string, severity Standing, text string) {
	t.Helper()
	if note := noteOf(r, code); note.Standing != severity || !strings.Contains(note.Text, text) {
		t.Errorf("want a %s note %s with %q in %v", severity, code, text, r.Notes)
	}
}
