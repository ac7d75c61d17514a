package jit

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// gaps lists what is not exported about the JITs that are on, the candidate's first.
func gaps(v *fleet.View, sides [2]*side) []result.JITGap {
	if v.Baseline.Starting || v.Candidate.Starting || !sides[0].served && !sides[1].served {
		return nil // too new to have any readings
	}
	if sides[0].state() == result.JITUnknown && sides[1].state() == result.JITUnknown {
		return []result.JITGap{{Stat: "all JIT statistics", Advice: addProbe(v.Probe)}}
	}
	all := sides[fleet.Candidate].gaps()
	for _, gap := range sides[fleet.Baseline].gaps() {
		if !slices.Contains(all, gap) && !v.Alone {
			all = append(all, gap)
		}
	}
	return all
}

// gaps gathers into one entry all that the same step would bring.
func (s *side) gaps() (gaps []result.JITGap) {
	add := func(stat, advice string) {
		if i := slices.IndexFunc(gaps, func(g result.JITGap) bool { return g.Advice == advice }); i >= 0 {
			gaps[i].Stat += ", " + stat
		} else if advice != "" {
			gaps = append(gaps, result.JITGap{Stat: stat, Advice: advice})
		}
	}
	probe := addProbe(s.view.Probe)
	if s.state() == result.JITUnknown {
		add("whether the JIT is on", probe)
	}
	if len(s.Running) == 0 {
		return gaps
	}
	// A known version suggests that the probe is there.
	forCap := "Turn the JIT on, or set its cap, in RUBYOPT, where the probe can read it"
	if s.view.ByWorker {
		forCap = "Set its cap in RUBYOPT, where the probe can read it, with " + s.Running[0].disableOption()
	}
	if len(s.rubies()) == 0 {
		forCap = probe
		add("Ruby version", probe)
	}
	if budget, _, known := s.worstBudget(); !known || budget.Assumed || !(budget.Limit > 0) {
		add("memory cap", forCap)
	}
	for _, stat := range allStats {
		if s.worstAt(stat) == nil {
			add(strings.ToLower(stat.Label[:1])+stat.Label[1:], s.howToExport(stat.Signal))
		}
	}
	return gaps
}

// howToExport returns "" if the side's JIT has no such statistic.
func (s *side) howToExport(signal fleet.Signal) string {
	zjit, rubies := s.name() == ZJIT, s.rubies()
	runs := func(series string) bool {
		return slices.ContainsFunc(rubies, func(version string) bool { return rubyIs(version, series) })
	}
	name, option := "yjit", "--yjit-stats=quiet"
	if zjit {
		name, option = "zjit", "--zjit-stats-quiet"
	}
	if s.view.ByWorker {
		option += " " + s.Running[0].disableOption()
	}
	switch {
	case zjit && (signal == fleet.JITCodeGCs || signal == fleet.JITInvalidations):
		return ""
	case signal == fleet.JITSideExits,
		signal == fleet.JITRatio && (runs("3.3") || runs("3.4")),
		(signal == fleet.JITFailures || signal == fleet.JITInvalidations) && runs("3.3"):
		return "Run the probe on a host started with " + option + ", which slows it"
	case signal != fleet.JITRatio && signal != fleet.JITCode && (runs("3.1") || runs("3.2")):
		return "Ruby before 3.3 counts little without a special build: use a later one, with the probe"
	case signal != fleet.JITRatio:
		return addProbe(s.view.Probe)
	case len(rubies) == 0 && !zjit:
		return "Needs --yjit-stats on Ruby 3.3 and 3.4; other versions count it only when built with --enable-yjit=stats"
	}
	return "Ordinary builds of this Ruby do not count it: build Ruby with --enable-" + name + "=stats and start it with " +
		option
}

// addProbe says how to get the probe's metrics from every host.
func addProbe(probe fleet.Probe) string {
	if probe.Installed {
		return "The probe does not report this from every host: run jitdash probe --install, and deploy to both groups"
	}
	return cmp.Or(probe.Advice, "Add the probe: jitdash probe --install")
}
