package model

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

// mostNamed is how many hosts or routes a note lists by name.
const mostNamed = 3

func (s Severity) rank() int { return slices.Index([]Severity{Info, Warning, Alarm}, s) }

// notes gathers every caveat and finding, the most severe first.
func (a *analysis) notes(r *Result, j *judgement, h *history, ofHosts []Note) []Note {
	notes := slices.Concat([]Note{}, a.crashNotes(), a.lossNotes(j), ofHosts, a.fairnessNotes(r, j),
		jitNotes(r.JIT), a.restartNotes(h), a.redeployNotes(h), a.methodNotes(r, j))
	for _, note := range a.Notes {
		severity := Info
		if note.Warning {
			severity = Warning
		}
		notes = append(notes, Note{note.Code, severity, note.Text})
	}
	slices.SortStableFunc(notes, func(x, y Note) int { return y.Severity.rank() - x.Severity.rank() })
	return append([]Note{}, notes...)
}

// crashNotes raises an alarm for each host that crashed, the candidate's first.
func (a *analysis) crashNotes() (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		g, steps := a.groups[side], a.watched(a.window.to)[side]
		for _, m := range g.hosts {
			count, last, causes := 0, int64(0), map[string]bool{}
			for _, c := range g.crashes {
				if c.host == m && steps.holds(c.step) {
					count, last, causes[c.cause] = count+c.count, c.step, true
				}
			}
			if count == 0 {
				continue
			}
			when := "at"
			if count > 1 {
				when = fmt.Sprintf("%d times, last at", count)
			}
			notes = append(notes, Note{"crash", Alarm, fmt.Sprintf("%s, %s, crashed %s %s: %s",
				m.Name, a.role(side), when, clockTime(a.Time(last)), strings.Join(slices.Sorted(maps.Keys(causes)), ", "))})
		}
	}
	return notes
}

func (a *analysis) lossNotes(j *judgement) (notes []Note) {
	for side, p := range j.pulse {
		if p.lost() {
			notes = append(notes, Note{"group_silent", Alarm, a.describeLoss(side, p)})
		}
	}
	return notes
}

func (a *analysis) restartNotes(h *history) (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		restarts := h.restarts[side]
		if len(restarts) == 0 {
			continue
		}
		var hosts []string
		for _, c := range restarts {
			hosts = append(hosts, c.host.Name)
		}
		slices.Sort(hosts)
		notes = append(notes, Note{"restart", Warning, fmt.Sprintf("%s %s, last at %s: %s",
			format.Count(len(restarts), "unexplained restart", "unexplained restarts"), a.role(side),
			clockTime(restarts[len(restarts)-1].time), someNames(slices.Compact(hosts)))})
	}
	return notes
}

func (a *analysis) redeployNotes(h *history) []Note {
	if h.redeploy.IsZero() {
		return nil
	}
	flag := "--since"
	if a.rollout != nil {
		flag = "--deploy"
	}
	return []Note{{"later_deploy", Warning, fmt.Sprintf("The window spans a deploy at %s; to judge what runs now, pass %s %s",
		clockTime(h.redeploy), flag, h.redeploy.Format(time.RFC3339))}}
}

func someNames(names []string) string {
	if len(names) > mostNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNamed], ", "), len(names)-mostNamed)
	}
	return strings.Join(names, ", ")
}

func jitNotes(jit JIT) (notes []Note) {
	for _, f := range jit.Findings {
		if f.Severity != Info {
			notes = append(notes, Note{f.Code, f.Severity, fmt.Sprintf("%s in the %s: %s", f.Title, f.Side, f.Evidence)})
		}
	}
	if len(jit.Missing) > 0 {
		text := "Some JIT statistics are not exported; the JIT section says how to get them"
		if jit.Baseline.State == jitUnknown && jit.Candidate.State == jitUnknown {
			text = "JIT statistics are not exported. " + jit.Missing[0].Advice
		}
		notes = append(notes, Note{"jit_stats_missing", Info, text})
	}
	return notes
}

// methodNotes says what the verdict had to do without, or had to assume.
func (a *analysis) methodNotes(r *Result, j *judgement) (notes []Note) {
	add := func(applies bool, code string, severity Severity, text string) {
		if applies {
			notes = append(notes, Note{code, severity, text})
		}
	}
	current := !j.pulse[baseline].lost() && !j.pulse[candidate].lost()
	add(current && j.guardrails.Errors == NotExported, "errors_missing", Warning,
		"Errors are not watched: that takes a status on the requests of both groups")
	add(current && j.guardrails.Memory == NotExported, "memory_missing", Info,
		"Memory is not watched: that takes PSS, container memory or RSS from both groups")
	add(j.guardrails.Crashes == NotExported, "crashes_missing", Info,
		"Nothing counts crashes, so one would show only as a restart. The probe counts them: see jitdash probe")
	add(a.deciding == fleet.TotalTime, "ruby_time_missing", Info,
		"Without Ruby-only time the verdict rests on total time, which includes waits that no JIT shortens")
	add(a.rollout == nil && r.Baseline.Hosts == 1 && r.Candidate.Hosts == 1, "host_spread_assumed", Info,
		"One host against one cannot show how much like hosts differ: "+percentSetting(a.budget.HostSpread)+" is assumed (--host-spread)")
	add(j.warming(), "warming_up", Info, a.describeWarmup())
	if rollout := a.rollout; rollout != nil {
		timed, history := a.timed(a.window.to)[candidate], a.duration(rollout.start-a.data.from)
		add(true, "before_after", Info, "Before against after cannot tell the deploy from anything else that changed at that time")
		add(timed.to < a.window.to, "timings_frozen", Info, fmt.Sprintf("Timings after the deploy cover the %s up to %s; the guardrails keep watching",
			format.Duration(a.duration(timed.steps())), clockTime(a.Time(timed.to))))
		add(history < fullHistory, "short_history", Info,
			"The usual drift is measured on "+format.Duration(history)+" of history; the method is calibrated on 24h")
	}
	return notes
}
