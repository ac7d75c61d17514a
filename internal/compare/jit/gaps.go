package jit

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// Remedy is the step that makes something appear.
type Remedy int

// The remedies.
const (
	AddProbe      Remedy = iota + 1
	SetInRubyopt         // the probe is there, and reads the cap from RUBYOPT
	StatsOption          // start Ruby with its option for statistics
	NewerRuby            // 3.3 or later
	OptionOrBuild        // which depends on a version that is not known
	StatsBuild           // build Ruby with statistics
)

// What a Gap can lack, besides the signal of a Stat.
const (
	Everything fleet.Signal = "everything"
	Version    fleet.Signal = fleet.RubyVersion
	Cap                     = fleet.JITLimit
)

// Gap is what is not exported, and can be had by one step.
type Gap struct {
	Lacks  []fleet.Signal
	Remedy Remedy
	ZJIT   bool // the remedy's options are ZJIT's
}

// Gaps lists what is not exported about the JITs that are on, the candidate's first.
func Gaps(sides [2]*Side) []Gap {
	if sides[0].starting || sides[1].starting {
		return nil
	}
	if sides[0].State() == Unknown && sides[1].State() == Unknown {
		return []Gap{{Lacks: []fleet.Signal{Everything}, Remedy: AddProbe}}
	}
	return append(gapsOf(sides[fleet.Candidate]), gapsOf(sides[fleet.Baseline])...)
}

func gapsOf(s *Side) (gaps []Gap) {
	add := func(lack fleet.Signal, remedy Remedy) {
		if i := slices.IndexFunc(gaps, func(g Gap) bool { return g.Remedy == remedy }); i >= 0 {
			gaps[i].Lacks = append(gaps[i].Lacks, lack)
		} else if remedy != 0 {
			gaps = append(gaps, Gap{[]fleet.Signal{lack}, remedy, s.Name() == ZJIT})
		}
	}
	if s.State() == Unknown {
		add(fleet.JITEnabled, AddProbe)
	}
	if len(s.Running) == 0 {
		return gaps
	}
	rubies, forCap := s.Rubies(), SetInRubyopt // a known version suggests that the probe is there
	if len(rubies) == 0 {
		forCap = AddProbe
		add(Version, AddProbe)
	}
	if budget, _, known := s.Budget(); !known || budget.Assumed || !(budget.Limit > 0) {
		add(Cap, forCap)
	}
	for _, stat := range allStats {
		if s.worstAt(stat) == nil {
			add(stat.Signal, remedyFor(stat.Signal, s.Name() == ZJIT, rubies))
		}
	}
	return gaps
}

// remedyFor returns 0 if the JIT has no such statistic.
func remedyFor(signal fleet.Signal, zjit bool, rubies []string) Remedy {
	runs := func(series string) bool {
		return slices.ContainsFunc(rubies, func(version string) bool { return rubyIs(version, series) })
	}
	switch {
	case zjit && (signal == fleet.JITCodeGCs || signal == fleet.JITInvalidations):
		return 0
	case signal == fleet.JITSideExits,
		signal == fleet.JITRatio && (runs("3.3") || runs("3.4")),
		(signal == fleet.JITFailures || signal == fleet.JITInvalidations) && runs("3.3"):
		return StatsOption
	case signal != fleet.JITRatio && signal != fleet.JITCode && (runs("3.1") || runs("3.2")):
		return NewerRuby
	case signal != fleet.JITRatio:
		return AddProbe
	case len(rubies) == 0 && !zjit:
		return OptionOrBuild
	}
	return StatsBuild
}
