package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"

	"jitdash/model"
)

// unprintable matches what encoding/json leaves as it is but a terminal may act
// on: DEL, the C1 controls and the direction overrides.
var unprintable = regexp.MustCompile(`[\x{7f}-\x{9f}\x{61c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

func writeJSON(w io.Writer, r model.Report) error {
	text, err := json.MarshalIndent(withLists(r), "", "  ")
	if err != nil {
		return fmt.Errorf("encode the report: %w", err)
	}
	text = unprintable.ReplaceAllFunc(text, func(char []byte) []byte {
		return fmt.Appendf(nil, `\u%04x`, []rune(string(char))[0])
	})
	_, err = w.Write(append(text, '\n'))
	return err
}

// withLists returns a copy in which an empty list encodes as [] and not as null,
// so that a script can loop over any of them.
func withLists(report model.Report) model.Report {
	report.Results = slices.Clone(report.Results)
	ensure(&report.Results)
	for i := range report.Results {
		r := &report.Results[i]
		ensure(&r.Verdict.Reasons)
		ensure(&r.Checks)
		ensure(&r.Comparisons)
		ensure(&r.Notes)
		ensure(&r.Routes)
		ensure(&r.Hosts)
		ensure(&r.Events)
		ensure(&r.JIT.Findings)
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
