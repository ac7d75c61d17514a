package model

import (
	"slices"
	"strings"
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
		add("memory cap", jitAddProbe)
	}
	for _, stat := range jitStatistics {
		if !slices.ContainsFunc(group.Stats, func(s JITStat) bool { return s.Name == stat.name }) {
			add(strings.ToLower(stat.label[:1])+stat.label[1:], jitHowToGet(stat.name, group))
		}
	}
	return gaps
}

// jitHowToGet returns the step that makes a statistic appear, or "" if the JIT has no such thing.
func jitHowToGet(stat string, group JITGroup) string {
	ruby := func(series ...string) bool {
		return slices.ContainsFunc(group.Ruby, func(version string) bool {
			return slices.ContainsFunc(series, func(s string) bool { return jitRubyIs(version, s) })
		})
	}
	jit := "yjit"
	if group.Name == jitZJIT {
		jit = "zjit"
	}
	statsFlag := "Start one host with --" + jit + "-stats=quiet, which slows it, and export it with the probe"
	switch stat {
	case "code_gcs":
		if jit == "zjit" {
			return ""
		}
	case "failures", "invalidations":
		if jit == "zjit" && stat == "invalidations" {
			return ""
		}
		if ruby("3.2", "3.3") {
			return statsFlag
		}
	case "side_exits":
		return statsFlag
	case "ratio":
		switch {
		case ruby("3.3", "3.4"):
			return statsFlag
		case len(group.Ruby) == 0 && jit == "yjit":
			return "Needs --yjit-stats on Ruby 3.3 and 3.4; other versions have it only when built with --enable-yjit=stats"
		}
		return "Ordinary builds of this Ruby do not count it: build Ruby with --enable-" + jit + "=stats and start it with --" + jit + "-stats"
	}
	return jitAddProbe
}
