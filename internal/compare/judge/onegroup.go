package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// aloneLength is how far back the checks of one group look. It is watched for good, so an alert has to end.
const aloneLength = time.Hour

// aloneChecks lists the checks of one group: those that need no baseline.
var aloneChecks = []*check{
	queries, groupData, countersJump, timingData, errorData, memoryData, crashData,
	anyCrash, memoryLimit, manyFailing, restartLoop, hostsDown, jitHealth,
	jobs,
}

// These stand in for the checks that hold the candidate against a baseline, under the same codes.
var (
	groupData = &check{
		code: candidateData.code, title: "data", looksFor: "hosts that have gone silent", shows: candidateData.shows,
		run: func(j *Judgement) result.Finding {
			if j.activity[candidate] == estimate.Idle {
				return j.jobsStopped(candidate) // a quiet application may have no requests for a while
			}
			return j.Silence(candidate)
		},
	}
	anyCrash = &check{
		code: crashes.code, title: crashes.title, looksFor: "crashes", judges: crashes.judges,
		mark: crashes.mark, guardrail: crashes.guardrail,
		run: func(j *Judgement) result.Finding {
			count, hosts := 0, map[string]bool{}
			for _, crash := range j.study.Sides[candidate].Crashes {
				if j.watched()[candidate].Holds(crash.Step) {
					count, hosts[crash.Host.Name] = count+crash.Count, true
				}
			}
			if count <= j.budget.MaxCrashes {
				if j.Crashes.Uncounted[candidate] || !j.study.Exports(fleet.CrashesKey) && count == 0 {
					return j.noFigures("crashes", "a crash counter", fleet.CrashesKey)
				}
				return ok()
			}
			return j.happened(format.Count(count, "crash", "crashes"), hosts)
		},
	}
	restartLoop = &check{
		code: restarts.code, title: restarts.title, looksFor: restarts.looksFor, judges: restarts.judges,
		run: func(j *Judgement) result.Finding {
			counts, hosts := map[string]int{}, map[string]bool{}
			total := 0
			for _, c := range j.study.Past.Restarts[candidate] {
				if j.watched()[candidate].Holds(c.Step) && isRestart(c) {
					counts[c.Host.Name]++
				}
			}
			for host, count := range counts {
				if count > 1+j.budget.MaxCrashes {
					total, hosts[host] = total+count, true
				}
			}
			if total == 0 {
				return ok()
			}
			return j.happened(fmt.Sprintf("%d unexplained restarts", total), hosts)
		},
	}
	manyFailing = &check{
		code: "errors", title: "errors", looksFor: "a fifth of the requests failing", judges: figure.ErrorRate.Mean(),
		mark: markHarm(figure.ErrorRate), guardrail: errorRate.guardrail,
		run: func(j *Judgement) result.Finding {
			if !j.study.Exports(string(fleet.Responses)) {
				return notExported("a status on the requests")
			}
			latest := j.latest(recentLength)
			if r := j.study.Responses.ErrorCounts(latest); mostlyFailing(r.Value[candidate], r.Events[candidate]) {
				return suspect("%s of requests failed%s", format.Percent(r.Value[candidate]), j.inTheLast(latest))
			}
			return ok()
		},
	}
)

// jitHealth raises the most urgent of the JIT's findings. Beside a baseline they are only notes, since the timings
// show what they cost.
var jitHealth = &check{
	code: result.JITCheck, title: "JIT health", looksFor: "a JIT that is full, or throws its code away",
	run: func(j *Judgement) result.Finding {
		found := j.describeJIT()
		if found.Candidate.State == result.JITUnknown {
			return notExported("the JIT's statistics")
		}
		if len(found.Findings) == 0 || !found.Findings[0].Standing.NeedsAttention() {
			return ok()
		}
		f := found.Findings[0]
		return suspect("%s: %s", f.Title, strings.TrimSuffix(f.Text, ".")).WithRemedy("%s", f.Remedy)
	},
}

// happened is the finding for something that has happened on some hosts in the steps that are watched.
func (j *Judgement) happened(what string, on map[string]bool) result.Finding {
	hosts := slices.Sorted(maps.Keys(on))
	return suspect("%s%s: %s", what, j.inTheLast(j.watched()), format.Some(hosts)).About(hosts)
}

// aloneVerdict never passes: nothing has been compared.
func (j *Judgement) aloneVerdict() result.Standing {
	if slices.ContainsFunc(j.Checks, standsAt(result.Suspect)) {
		return result.Warning
	}
	return result.OneGroup
}

// FillAlone says what one group runs, and how to compare it with something. The result must have its JIT.
func (j *Judgement) FillAlone(r *result.Result) {
	if !j.study.Alone {
		return
	}
	runs := describeGroup(r, &fleet.Ending{}) + "; nothing to compare"
	if ended := j.study.Ended; ended != nil {
		runs = describeGroup(r, ended) + " since " + format.Clock(ended.Since, j.study.Zone)
		r.Ended = &result.Ending{Since: ended.Since, Text: runs}
		if len(ended.Last) > 0 {
			r.Ended.Title = "Last result, as of " + format.Clock(ended.Until, j.study.Zone) + "; the comparison has ended"
		}
	}
	if j.Verdict != result.Unknown { // the figures may be stale
		r.Verdict.Reasons = append(r.Verdict.Reasons, runs)
	}
	r.HowToCompare = j.howToCompare(r)
}

// describeGroup says what one group runs, as far as that is known.
func describeGroup(r *result.Result, ended *fleet.Ending) string {
	g, hosts := r.JIT.Candidate, format.Count(r.Candidate.Hosts, "host", "hosts")
	workers := format.Count(g.Workers, "worker", "workers")
	switch {
	case g.Running():
		return fmt.Sprintf("%s is on in %d of %s", cmp.Or(g.Name, ended.JIT, "The JIT"), g.On, workers)
	case g.State == result.JITOff && g.Workers > 0:
		return fmt.Sprintf("%s is off in %d of %s", cmp.Or(ended.JIT, "The JIT"), g.Workers, workers)
	case r.Candidate.Hosts == 0:
		return "No whole step has been seen yet"
	case ended.Left != "":
		return "Only " + result.Group{Name: ended.Left}.Title() + " runs, on " + hosts + ","
	}
	return "One group of " + hosts
}
