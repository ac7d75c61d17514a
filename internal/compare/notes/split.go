package notes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The notes of this file pass on what the probe says of a split.

// splitProblemTexts has the cause and the fix for each of the probe's codes.
var splitProblemTexts = map[string]string{
	"jit_on_at_boot": "the JIT was on at boot, and a running JIT cannot be turned off. Set config.yjit = false, " +
		"drop RUBY_YJIT_ENABLE and --yjit, put --yjit-disable beside any JIT option in RUBYOPT, and restart",
	"no_workers":     "the server has no workers. Set WEB_CONCURRENCY=2 or more, and restart",
	"one_worker":     "the only worker can neither be split nor retire. Set WEB_CONCURRENCY=2 or more, and restart",
	"unknown_server": "only the workers of Puma, Unicorn and pitchfork can retire. Restart the workers",
	"old_ruby":       "this Ruby cannot turn that JIT on while it runs. YJIT needs Ruby 3.3, and ZJIT 4.0",
	"bad_setting": "its setting cannot be understood, so nothing has changed. " +
		"Write yjit, yjit:25% or off in tmp/jitdash-split.txt or JITDASH_SPLIT",
	"bad_option": "its setting has a JIT option that this Ruby takes only at boot, so nothing has changed. " +
		"Put the option in RUBYOPT with --yjit-disable, and restart",
	"callable_failed":   "JitdashProbe.split raises or hangs, so nothing has changed. The application's log has the error",
	"callable_unsteady": "JitdashProbe.split keeps changing its answer, so for some minutes only off is followed",
	"no_successor": "a worker retired and none has come up in its place, so no more will retire. " +
		"Look in the server's log for a failing boot",
}

// splitProblems says why the probe cannot do as the split's setting asks.
func splitProblems(c comparison) (notes []result.Finding) {
	hosts := map[string][]string{}
	for _, m := range slices.Concat(c.study.Sides[baseline].Members, c.study.Sides[candidate].Members) {
		for _, code := range m.FactsAt(fleet.SplitProblem, c.study.To-1) {
			hosts[code] = append(hosts[code], m.Name)
		}
	}
	for _, code := range slices.Sorted(maps.Keys(hosts)) {
		names := slices.Compact(slices.Sorted(slices.Values(hosts[code])))
		why := cmp.Or(splitProblemTexts[code], "the application's log says why")
		notes = append(notes, result.Newf("split_problem", result.Warning,
			"The split cannot work on %s: %s", format.Some(names), why).About(names))
	}
	return notes
}

// splitShare says what each setting has come to.
func splitShare(c comparison) []result.Finding {
	type tally struct{ candidates, workers int }
	tallies, step := map[string]tally{}, c.study.To-1
	for side, g := range c.study.Sides {
		if side == baseline && g == c.study.Sides[candidate] {
			continue
		}
		for _, m := range g.Members {
			setting := m.SettingAt(step)
			for _, p := range m.Workers {
				if on := p.Signals[fleet.JITEnabled].At(step); setting != "" && on >= 0 {
					t := tallies[setting]
					if on > 0 || side == candidate && c.study.ByWorker {
						t.candidates++
					}
					tallies[setting] = tally{t.candidates, t.workers + 1}
				}
			}
		}
	}
	var parts []string
	for _, setting := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[setting]
		parts = append(parts, fmt.Sprintf("%s, which comes to %d of %s",
			setting, t.candidates, format.Count(t.workers, "worker", "workers")))
	}
	if parts == nil {
		return nil
	}
	return note("split_share", result.Info, "The split is set to %s", strings.Join(parts, "; and to "))
}
