package config

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// MemoryBudget is how much more memory the candidate may use: "25%", or a size such as "300MiB".
type MemoryBudget string

// allowance is a MemoryBudget, parsed. One of its fields is set.
type allowance struct{ share, bytes float64 }

func parseMemoryBudget(text string) (allowance, error) {
	if share, err := parsePercent(text); err == nil {
		return allowance{share: share}, nil
	}
	// A comma could be a decimal point or stand between thousands, and a bare number could be either kind.
	bytes, err := humanize.ParseBytes(strings.TrimSpace(text))
	if err != nil || !strings.ContainsFunc(text, unicode.IsLetter) || strings.Contains(text, ",") {
		return allowance{}, fmt.Errorf("%q is not a percentage or a size: write it with its sign or unit, "+
			"such as 25%% or 300MiB", text)
	}
	return allowance{bytes: float64(bytes)}, nil
}

// UnmarshalText checks and keeps the text.
func (b *MemoryBudget) UnmarshalText(text []byte) error { return keep(b, text, parseMemoryBudget) }

// Amount returns the share or the size in bytes. The other is 0.
func (b MemoryBudget) Amount() (share, bytes float64) {
	a, _ := parseMemoryBudget(string(b)) // it was checked on the way in
	return a.share, a.bytes
}
