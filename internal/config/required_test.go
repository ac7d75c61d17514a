package config

import (
	"slices"
	"testing"

	"jitdash/model"
	"jitdash/query"
)

func TestAGateRequiresErrorsUnlessToldNone(t *testing.T) {
	for _, c := range []struct {
		gate bool
		list Required
		want model.Required
	}{
		{false, "", model.Required{}},
		{false, "crashes", model.Required{Crashes: true}},
		{true, "", model.Required{Errors: true}},
		{true, "crashes", model.Required{Errors: true, Crashes: true}},
		{true, "none", model.Required{}},
		{true, "crashes, None", model.Required{Crashes: true}},
		{true, "none,errors", model.Required{Errors: true}},
	} {
		s := Settings{Gate: c.gate}.Over(Settings{Budgets: Budgets{Require: c.list}})
		if got := s.Experiment().Require; got != c.want {
			t.Errorf("gate %v, %q: %+v", c.gate, c.list, got)
		}
	}
	if flags := Flags(Settings{Gate: true}, query.Options{}); !slices.Equal(flags, []string{"--require", "errors"}) {
		t.Errorf("a report would repeat a gate's verdict with %q", flags)
	}
}
