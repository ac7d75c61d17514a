package notes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The notes of this file say what has crashed or restarted.

// crashes raises an alarm for each side whose hosts crashed.
func crashes(c comparison) (notes []result.Finding) {
	for _, side := range candidateFirst {
		watched := c.study.Design.Watched(c.study.To)[side]
		outside := func(crash fleet.Crash) bool { return !watched.Holds(crash.Step) }
		crashes := slices.DeleteFunc(slices.Clone(c.study.Sides[side].Crashes), outside)
		if len(crashes) == 0 {
			continue
		}
		whole, detail := describeCrashes(c, side, crashes)
		f := result.Newf("crash", result.Alarm, "%s", whole)
		f.Repeats = side == candidate && !c.study.Alone && c.addToCheck("crashes", detail)
		notes = append(notes, f)
	}
	return notes
}

// causeOf names a crash's cause. The probe's "unknown" alone would read as doubt that there was a crash.
func causeOf(crash fleet.Crash) string {
	if crash.Cause == "unknown" {
		return "signal unknown"
	}
	return crash.Cause
}

// describeCrashes is given the crashes of one side, oldest first. The detail is for a reader who knows their number.
func describeCrashes(c comparison, side int, crashes []fleet.Crash) (whole, detail string) {
	count, byHost, causes := 0, map[string]int{}, map[string]bool{}
	for _, crash := range crashes {
		count += crash.Count
		byHost[crash.Host.Name] += crash.Count
		causes[causeOf(crash)] = true
	}
	hosts := slices.Sorted(maps.Keys(byHost))
	slices.SortStableFunc(hosts, func(a, b string) int { return byHost[b] - byHost[a] })
	when := "at " + format.Clock(c.study.Time(crashes[len(crashes)-1].Step), c.study.Zone)
	signals := strings.Join(slices.Sorted(maps.Keys(causes)), ", ")
	detail = signals + " on " + format.Some(hosts) + " " + when
	if count > 1 {
		detail = signals + " on " + format.Some(hosts) + ", last " + when
		when = fmt.Sprintf("%d times, last %s", count, when)
	}
	who, where, why := hosts[0], ", "+c.words.In[side]+",", ": "+signals
	if len(hosts) > 1 {
		who, where = fmt.Sprintf("%d hosts", len(hosts)), " "+c.words.In[side]
		why = " (" + signals + "): " + format.Some(hosts)
	}
	if c.study.Alone {
		where = ""
	}
	if slices.ContainsFunc(crashes, func(crash fleet.Crash) bool { return crash.HalfUnknown }) {
		return who + " crashed " + when + why + ". " + judge.HalfUnknown, detail
	}
	return who + where + " crashed " + when + why, detail
}

func restarts(c comparison) (notes []result.Finding) {
	for _, side := range candidateFirst {
		restarts, hosts := c.study.Past.Restarts[side], map[string]bool{}
		if len(restarts) == 0 {
			continue
		}
		for _, restart := range restarts {
			hosts[restart.Host.Name] = true
		}
		notes = append(notes, result.Newf("restart", result.Warning, "%s %s, last at %s: %s",
			format.Count(len(restarts), "unexplained restart", "unexplained restarts"), c.words.In[side],
			format.Clock(restarts[len(restarts)-1].Time, c.study.Zone), format.Some(slices.Sorted(maps.Keys(hosts)))))
	}
	return notes
}

func laterDeploy(c comparison) []result.Finding {
	at := c.study.Past.LastRedeploy()
	if at.IsZero() {
		return nil
	}
	return note("later_deploy", result.Warning, "The window spans a deploy at %s; to judge what runs now, pass %s %s",
		format.Clock(at, c.study.Zone), c.words.StartOver, at.In(cmp.Or(c.study.Zone, time.UTC)).Format(time.RFC3339))
}
