package lab

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachCandidateGetsItsOwnOptions(t *testing.T) {
	o := Options{JIT: "ZJIT, yjit,yjit --yjit-mem-size=1", JITOptions: []string{"--yjit-stats=quiet", "-W0"}}
	all, err := o.variants()
	const want = "interp [], zjit [--zjit -W0], yjit [--yjit --yjit-stats=quiet -W0], " +
		"yjit mem-size=1 [--yjit --yjit-stats=quiet -W0 --yjit-mem-size=1]"
	var got []string
	for _, v := range all {
		got = append(got, fmt.Sprint(v.name, " ", v.RubyOptions()))
	}
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestEachRubyRunsEachCandidate(t *testing.T) {
	all, err := Options{Rubies: []string{"old", "new"}, Tries: []string{"A=1"}}.variants()
	var got []string
	for _, v := range all {
		got = append(got, v.name+" on "+v.Ruby)
	}
	const want = "interp on old, ruby-1 yjit on old, ruby-1 interpreter A=1 on old, " +
		"ruby-2 yjit on new, ruby-2 interpreter A=1 on new"
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestCandidatesThatMakeNoSenseAreRefused(t *testing.T) {
	for want, o := range map[string]Options{
		`not ""`:                 {JIT: "yjit,"},
		"list yjit twice":        {JIT: "yjit, YJIT"},
		"Put commas":             {JIT: "yjit zjit"},
		"is no option of zjit":   {JIT: "zjit --yjit-mem-size=1"},
		"the lab's limit is 4":   {JIT: "yjit,zjit,yjit -W0,zjit -W0,yjit -W1"},
		"that no candidate runs": {JIT: "yjit,yjit -W0", JITOptions: []string{"--zjit-stats"}},
	} {
		if _, err := o.variants(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}
