package result

import (
	"cmp"
	"encoding/json"
)

// The JSON report gives the fields of a Finding other names in notes and in JIT findings than in checks.

// Notes are findings that never change the verdict.
type Notes []Finding

// MarshalJSON writes a list of {code, severity, text}.
func (notes Notes) MarshalJSON() ([]byte, error) {
	type note struct {
		Code     string   `json:"code"`
		Severity Standing `json:"severity"`
		Text     string   `json:"text"`
	}
	list := make([]note, len(notes))
	for i, f := range notes {
		list[i] = note{f.Code, f.Standing, f.Text}
	}
	return json.Marshal(list)
}

// JITFindings are findings about the JIT of one side.
type JITFindings []Finding

// MarshalJSON writes a list of {code, severity, side, title, evidence, advice}.
func (findings JITFindings) MarshalJSON() ([]byte, error) {
	type finding struct {
		Code     string   `json:"code"`
		Severity Standing `json:"severity"`
		Side     string   `json:"side"`
		Title    string   `json:"title"`
		Evidence string   `json:"evidence"`
		Advice   string   `json:"advice"`
	}
	list := make([]finding, len(findings))
	for i, f := range findings {
		list[i] = finding{f.Code, f.Standing, f.Side, f.Title, f.Text, f.Remedy}
	}
	return json.Marshal(list)
}

// UnmarshalJSON reads a finding in any of the three forms.
func (f *Finding) UnmarshalJSON(text []byte) error {
	var in struct {
		Code, Side, Title, Text, Evidence, Remedy, Advice string
		Standing, Severity                                Standing
	}
	err := json.Unmarshal(text, &in)
	*f = Finding{
		Code: in.Code, Standing: cmp.Or(in.Standing, in.Severity), Side: in.Side, Title: in.Title,
		Text: cmp.Or(in.Text, in.Evidence), Remedy: cmp.Or(in.Remedy, in.Advice),
	}
	return err
}
