package config

import (
	"strings"
	"testing"
)

func TestMemoryBudgetsAsPeopleSpellThem(t *testing.T) {
	for text, want := range map[string]allowance{
		"25%": {share: 0.25}, "0%": {}, "300MiB": {bytes: 300 << 20}, " 300 mib ": {bytes: 300 << 20},
		"300Mi": {bytes: 300 << 20}, "300MB": {bytes: 300e6}, "1.5GiB": {bytes: 3 << 29},
	} {
		if got, err := parseMemoryBudget(text); got != want || err != nil {
			t.Errorf("%q is %+v (%v), want %+v", text, got, err, want)
		}
	}
	for _, text := range []string{"", "300", "0.25", "1,5GiB", "-300MiB", "300 megs", "MiB", "99999999EiB"} {
		if got, err := parseMemoryBudget(text); err == nil || !strings.Contains(err.Error(), "25% or 300MiB") {
			t.Errorf("%q is %+v (%v)", text, got, err)
		}
	}
}
