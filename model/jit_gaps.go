package model

import (
	"slices"
	"strings"

	"jitdash/internal/fleet"
)

const jitAddProbe = "Add the probe: jitdash probe > config/initializers/jitdash_probe.rb"

// jitGaps lists what is not exported about the JITs that are on.
func jitGaps(baseline, candidate JITGroup) []JITGap {
	if baseline.State == jitUnknown && candidate.State == jitUnknown {
		return []JITGap{{Stat: "all JIT statistics", Advice: jitAddProbe}}
	}
	gaps := []JITGap{}
	for _, group := range []JITGroup{candidate, baseline} {
		for _, gap := range jitGapsOf(group) {
			if !slices.Contains(gaps, gap) {
				gaps = append(gaps, gap)
			}
		}
	}
	return gaps
}

func jitGapsOf(group JITGroup) []JITGap {
	if group.State == jitUnknown {
		return []JITGap{{Stat: "whether the JIT is on", Advice: jitAddProbe}}
	}
	if group.On == 0 {
		return nil
	}
	// Stats that need the same step share a gap.
	var gaps []JITGap
	add := func(stat, advice string) {
		if i := slices.IndexFunc(gaps, func(g JITGap) bool { return g.Advice == advice }); i >= 0 {
			gaps[i].Stat += ", " + stat
		} else if advice != "" {
			gaps = append(gaps, JITGap{Stat: stat, Advice: advice})
		}
	}
	if len(group.Ruby) == 0 {
		add("Ruby version", jitAddProbe)
	}
	if group.Budget == nil || group.Budget.Assumed || !group.Budget.Limit.Known() {
		add("memory cap", jitHowToGetCap(group.Ruby))
	}
	for _, stat := range jitStatistics {
		if !slices.ContainsFunc(group.Stats, func(s JITStat) bool { return s.Name == stat.name }) {
			add(strings.ToLower(stat.label[:1])+stat.label[1:], jitHowToGet(stat.signal, group))
		}
	}
	return gaps
}

// jitHowToGet returns the step that makes a statistic appear, or "" if the JIT has no such thing.
func jitHowToGet(signal fleet.Signal, group JITGroup) string {
	runs := func(series string) bool {
		return slices.ContainsFunc(group.Ruby, func(version string) bool { return jitRubyIs(version, series) })
	}
	zjit, jit, option := group.Name == jitZJIT, "yjit", "--yjit-stats=quiet"
	if zjit {
		jit, option = "zjit", "--zjit-stats-quiet"
	}
	withOption := "Run the probe on a host started with " + option + ", which slows it"
	switch {
	case zjit && (signal == fleet.JITCodeGCs || signal == fleet.JITInvalidations):
		return ""
	case signal == fleet.JITSideExits,
		signal == fleet.JITRatio && (runs("3.3") || runs("3.4")),
		(signal == fleet.JITFailures || signal == fleet.JITInvalidations) && runs("3.3"):
		return withOption
	case signal != fleet.JITRatio && signal != fleet.JITCode && (runs("3.1") || runs("3.2")):
		return "Ruby before 3.3 counts little without a special build: use a later one, with the probe"
	case signal != fleet.JITRatio:
		return jitAddProbe
	case len(group.Ruby) == 0 && !zjit:
		return "Needs --yjit-stats on Ruby 3.3 and 3.4; other versions count it only when built with --enable-yjit=stats"
	}
	return "Ordinary builds of this Ruby do not count it: build Ruby with --enable-" + jit + "=stats and start it with " + option
}

// jitHowToGetCap allows for the probe being there already, which a known Ruby version suggests.
func jitHowToGetCap(ruby []string) string {
	if len(ruby) == 0 {
		return jitAddProbe
	}
	return "Turn the JIT on, or set its cap, in RUBYOPT, where the probe (jitdash probe) can read it"
}
