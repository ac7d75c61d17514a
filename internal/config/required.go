package config

import (
	"fmt"
	"strings"

	"jitdash/model"
)

// Required lists the guardrails without which there is no verdict: "crashes,memory", or "none".
type Required string

func parseRequired(text string) (r model.Required, err error) {
	names := strings.FieldsFunc(strings.ToLower(text), func(c rune) bool { return c == ',' || c == ' ' })
	known := map[string]*bool{"errors": &r.Errors, "crashes": &r.Crashes, "memory": &r.Memory, "none": new(bool)}
	const advice = "write some of errors, crashes and memory, with commas between them"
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
	*r = Required(strings.TrimPrefix(string(*r)+","+string(text), ","))
	return nil
}
