package config

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/model"
)

// Required lists the guardrails without which there is no verdict: "crashes,memory", or "none".
type Required string

func requiredNames(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return c == ',' || c == ' ' })
}

func parseRequired(text string) (r model.Required, err error) {
	names := requiredNames(text)
	known := map[string]*bool{"errors": &r.Errors, "crashes": &r.Crashes, "memory": &r.Memory, "none": new(bool)}
	const advice = "write some of errors, crashes and memory, with commas between them, or none"
	if len(names) == 0 {
		return r, fmt.Errorf("it is empty: %s", advice)
	}
	for _, name := range names {
		if known[name] == nil {
			return r, fmt.Errorf("%q is not a guardrail: %s", name, advice)
		}
		*known[name] = true
	}
	return r, nil
}

// UnmarshalText checks the text and adds it to the list, so that a repeated flag drops nothing.
func (r *Required) UnmarshalText(text []byte) error {
	if _, err := parseRequired(string(text)); err != nil {
		return err
	}
	*r = r.with(string(text))
	return nil
}

func (r Required) with(names string) Required {
	return Required(strings.TrimPrefix(string(r)+","+names, ","))
}

// required returns the list in force. A gate adds errors to it, unless it has none.
func (s Settings) required() Required {
	names := requiredNames(string(s.Require))
	if s.Gate && !slices.Contains(names, "none") && !slices.Contains(names, "errors") {
		return s.Require.with("errors")
	}
	return s.Require
}
