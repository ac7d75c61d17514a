package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"

	"jitdash/model"
)

// unprintable matches what encoding/json leaves as it is but a terminal may act
// on: DEL, the C1 controls and the direction overrides.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// WriteVerdict prints the JSON report with what a deploy's gate needs at its head. The fault may be nil.
func WriteVerdict(w io.Writer, r model.Report, exitCode int, fault error) error {
	o := opening(r)
	sentences := []string{
		o.changed, strings.TrimSpace(o.costs + " " + o.money), strings.TrimSpace(o.advice + " " + o.next),
	}
	verdict := struct {
		State    model.Standing `json:"state"`
		ExitCode int            `json:"exit_code"`
		Error    string         `json:"error,omitempty"`
		Summary  []string       `json:"summary"`
		model.Report
	}{r.State(), exitCode, "", sentences, withLists(r)}
	verdict.Schema = 1
	if fault != nil {
		verdict.Error = fault.Error()
	}
	return encode(w, verdict, "  ")
}

// WriteLine prints any value as one line of JSON.
func WriteLine(w io.Writer, value any) error { return encode(w, value, "") }

func encode(w io.Writer, value any, indent string) error {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	text := unprintable.ReplaceAllFunc(out.Bytes(), func(char []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, []rune(string(char))[0])
	})
	_, err := w.Write(text)
	return err
}

// withLists returns a copy with the jobs among its results, in which an empty list
// encodes as [] and not as null,
// so that a script can loop over any of them.
func withLists(report model.Report) model.Report {
	report.Results = report.All()
	ensure(&report.Results)
	for i := range report.Results {
		r := &report.Results[i]
		if r.Ended != nil {
			r.Ended = new(*r.Ended)
			r.Ended.Last = withLists(model.Report{Results: r.Ended.Last}).Results
		}
		ensure(&r.Verdict.Reasons)
		ensure(&r.Checks)
		ensure(&r.Comparisons)
		ensure((*[]model.Finding)(&r.Notes))
		ensure(&r.Routes)
		ensure(&r.Hosts)
		ensure(&r.Events)
		ensure((*[]model.Finding)(&r.JIT.Findings))
		ensure(&r.JIT.Missing)
		for _, side := range []*model.JITGroup{&r.JIT.Baseline, &r.JIT.Candidate} {
			ensure(&side.Ruby)
			ensure(&side.Stats)
			ensure(&side.Each)
		}
	}
	return report
}

func ensure[T any](list *[]T) {
	if *list == nil {
		*list = []T{}
	}
}
