package result

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAFindingHasThreeFormsInJSON(t *testing.T) {
	f := Finding{Code: "c", Standing: Warning, Text: "t", Remedy: "r", Title: "n", Side: "candidate"}
	for _, form := range []struct {
		list any
		text string
		back Finding
	}{
		{[]Finding{f}, `[{"code":"c","standing":"warning","text":"t","remedy":"r"}]`,
			Finding{Code: "c", Standing: Warning, Text: "t", Remedy: "r"}},
		{Notes{f}, `[{"code":"c","severity":"warning","text":"t"}]`, Finding{Code: "c", Standing: Warning, Text: "t"}},
		{JITFindings{f}, `[{"code":"c","severity":"warning","side":"candidate","title":"n","evidence":"t","advice":"r"}]`, f},
	} {
		text, err := json.Marshal(form.list)
		if err != nil || string(text) != form.text {
			t.Errorf("got %s (%v), want %s", text, err, form.text)
		}
		var back []Finding
		if err := json.Unmarshal(text, &back); err != nil || !cmp.Equal(back, []Finding{form.back}) {
			t.Errorf("%s is read as %+v (%v)", text, back, err)
		}
	}
}

func TestTheMostUrgentVerdictIsTheReports(t *testing.T) {
	var report Report
	if report.State() != Unknown {
		t.Errorf("no results give %s", report.State())
	}
	for _, state := range []Standing{NoChange, Better, Undecided, Unknown, Worse} {
		report.Results = slices.Insert(report.Results, len(report.Results)/2, Result{Verdict: Verdict{State: state}})
		if report.State() != state {
			t.Errorf("%s outranks %s", report.State(), state)
		}
	}
}

func TestBlockingChecksComeMostUrgentFirst(t *testing.T) {
	var r Result
	for _, standing := range []Standing{OK, Waiting, NotExported, CannotTell, Breached, Suspect} {
		r.Checks = append(r.Checks, Finding{Standing: standing})
	}
	var got []Standing
	for _, c := range r.Blocking() {
		got = append(got, c.Standing)
	}
	if !slices.Equal(got, []Standing{Breached, CannotTell, Suspect, Waiting}) {
		t.Error(got)
	}
}

func TestAWithheldReportHasNoBreachAndLeavesTheOriginalAlone(t *testing.T) {
	checks := []Finding{{Standing: OK, Topic: AboutPolling}, {Standing: Breached}}
	report := Report{Results: []Result{{Verdict: Verdict{State: Worse}, Checks: checks}}}
	withheld := report.Withheld("no answer").Results[0]
	blocking := withheld.Blocking()
	if withheld.Verdict.State != Unknown || len(blocking) != 2 ||
		blocking[0].Standing != CannotTell || blocking[0].Text != "no answer" {
		t.Errorf("%s, by %+v", withheld.Verdict.State, blocking)
	}
	if report.State() != Worse || checks[1].Standing != Breached {
		t.Errorf("the original became %+v", report)
	}
}

func TestWorkersWithoutAJITAreCalledTheInterpreter(t *testing.T) {
	for name, want := range map[string]string{
		"jit=none": "Compared with the interpreter", "none": "Compared with none", "": "Compared with the baseline",
	} {
		if got := (Result{Baseline: Group{Name: name}}).Wording().Against; got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
