package present

import (
	"fmt"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/judge"
	"jitdash/internal/format"
)

// wording is what is said of one check.
type wording struct {
	name string // in a list of checks
	// says is for a check that is not ok. It returns what was found, and what would settle it or "".
	says func(w Words, c judge.Check) (finding, remedy string)
	// lacks is for a check that is not possible: what it would take.
	lacks string
}

var wordings = map[judge.Code]wording{
	judge.Queries:       {name: "queries", says: sayQueries},
	judge.BaselineData:  {name: "baseline data", says: sayData},
	judge.CandidateData: {name: "candidate data", says: sayData},
	judge.ErrorData:     {name: "error data", says: sayLapse},
	judge.MemoryData:    {name: "memory data", says: sayLapse},
	judge.CrashData:     {name: "crash data", says: sayLapse},
	judge.TimingData:    {name: "timing data", says: sayLapse},
	judge.SameCounters:  {name: "same counters", says: saySameCounters},
	judge.CountersJump:  {name: "counters jump", says: sayCountersJump},
	judge.Holes:         {name: "holes", says: sayHoles},
	judge.Coverage:      {name: "coverage", says: sayCoverage},
	judge.StatusMix:     {"statuses", sayStatusMix, "an HTTP status on the requests"},
	judge.RouteErrors:   {"route errors", sayRouteErrors, "a count of errors that names their route"},
	judge.Tail:          {"tail", sayTail, "a histogram or a summary of request time"},
	judge.MemoryLimit:   {"memory limit", sayMemoryLimit, "a memory limit, as Kubernetes and Nomad export"},
	judge.HostsGone:     {name: "hosts gone", says: sayHostsGone},
	judge.Design:        {name: "design", says: sayDesign},
	judge.JIT:           {name: "JIT on", says: sayJIT},
	judge.ColdHosts:     {name: "cold hosts", says: sayColdHosts},
	judge.Warmup:        {name: "warm-up", says: sayWarmup},
	judge.Latency:       {name: "latency", says: sayLatency},
	judge.Crashes:       {"crashes", sayCrashes, "a counter of crashes"},
	judge.Errors:        {"errors", sayErrors, "a status on the requests of both groups"},
	judge.Memory:        {"memory", sayMemory, "PSS, container memory or RSS from both groups"},
	judge.Recent:        {"last 15m", sayRecent, "timings"},
	judge.Restarts:      {name: "restarts", says: sayRestarts},
	judge.HostsDown:     {name: "hosts down", says: sayHostsDown},
	judge.BothFailing:   {name: "both failing", says: sayBothFailing},
	judge.Starved:       {name: "traffic", says: sayStarved},
	judge.Redeploy:      {name: "later deploy", says: sayRedeploy},
	judge.TotalTime:     {name: "total time", says: sayTotalTime},
	judge.JustNow:       {name: "just now", says: sayJustNow},
	judge.Required:      {name: "required", says: sayRequired},
}

// CheckName names a check in a list.
func CheckName(code string) string {
	if name := wordings[judge.Code(code)].name; name != "" {
		return name
	}
	return strings.ReplaceAll(code, "_", " ")
}

// Check says what a check found, and nothing for one that is ok.
func (w Words) Check(c judge.Check) string {
	switch c.Standing {
	case judge.OK:
		return ""
	case judge.NotExported:
		return "It takes " + wordings[c.Code].lacks
	}
	if c.Cause == judge.TooYoung && c.Code != judge.Warmup {
		return "Too early to judge " + wordings[c.Code].name
	}
	finding, _ := wordings[c.Code].says(w, c)
	return finding
}

// Remedy says what would settle a check that holds a pass back or cannot tell, if anything is known to.
func (w Words) Remedy(c judge.Check) string {
	if c.Standing < judge.Waiting || c.Standing == judge.Breached || c.Outdated || c.Cause == judge.TooYoung {
		return ""
	}
	_, remedy := wordings[c.Code].says(w, c)
	return remedy
}

func sayColdHosts(w Words, c judge.Check) (_, _ string) {
	return fmt.Sprintf("%.0f of %.0f hosts %s are warming up", c.Values[0], c.Values[1], w.roles[candidate]), ""
}

func sayWarmup(w Words, c judge.Check) (_, _ string) {
	first := format.Duration(w.Duration(estimate.LeastSteps))
	if c.Cause == judge.TooYoung {
		return "Just started: the first figures take " + format.Duration(w.Step) + " or so", ""
	}
	if c.Length == 0 {
		return "Warm-up is ending; the first verdict needs " + first + " more", ""
	}
	return fmt.Sprintf("Warming up: %s left, then %s or more to a verdict", format.Duration(c.Length), first), ""
}

func sayLatency(w Words, c judge.Check) (finding, remedy string) {
	speed, f := w.speed(c.Change), c.Forecast
	if c.Cause == judge.FewerQuickAnswers {
		return fmt.Sprintf("%s, but status %s is on %s of requests (%s %s)",
				speed, c.Names[0], ratio(c.Values[candidate]), w.other, ratio(c.Values[baseline])),
			"Such answers are quick, and these timings cannot tell them from full ones: wait until the shares are alike"
	}
	switch f.Need {
	case estimate.CommonRoute:
		return "The groups have no route in common", ""
	case estimate.NonZeroTime:
		return timeLabels[w.Deciding] + " time is reported as zero", ""
	case estimate.MoreData:
		return "Too little data: needs about " + roughly(f.Wait) + " more", ""
	case estimate.MoreTime:
		return speed + ", but unclear: needs about " + roughly(f.Wait) + " more", ""
	case estimate.Swap, estimate.MoreHosts:
		step, remedy := w.nextStep(f)
		return speed + ", but unclear: " + step, remedy
	case estimate.MoreHistory:
		return speed + ", but too little history for a verdict", fmt.Sprintf(
			"Telling a deploy from the usual drift takes %s of data before it, and there is %s",
			format.Duration(f.Wait), format.Duration(f.History))
	case estimate.LessDrift:
		remedy = "Waiting will not settle it: run both versions side by side, so that load cancels"
		if f.Wait > 0 {
			remedy = "The comparison takes in " + format.Duration(f.Wait) + " more, which may settle it"
		}
		drift := wholePercent(c.Change.TimeTerm + c.Change.HostTerm + estimate.LeastChange)
		return speed + ", within the usual drift of " + drift, remedy
	}
	return speed, ""
}

func sayCrashes(w Words, c judge.Check) (_, _ string) {
	finding := fmt.Sprintf("%s (%s %s)", crashes(c.Values[candidate]), w.other, count(c.Values[baseline]))
	if c.Amount > 0 {
		finding += ", counting " + count(c.Amount) + " for which nothing shows which half of the workers it was"
	}
	return finding, "Too few separate crashes to blame the candidate: " + acceptCrashes(c)
}

func acceptCrashes(c judge.Check) string {
	return fmt.Sprintf("find the cause, or accept them with --max-crashes %.0f", c.Accept)
}

func sayErrors(w Words, c judge.Check) (finding, _ string) {
	if c.Standing == judge.Waiting {
		return "Too early to judge errors: needs about " + roughly(c.Length) + " more", ""
	}
	finding = fmt.Sprintf("Error rate %s (%s %s)", ratio(c.Values[candidate]), w.other, ratio(c.Values[baseline]))
	finding += lately(c)
	wait := max(w.Duration(w.Steps(judge.RecentLength)), w.Duration(estimate.LeastSteps))
	return finding, "The errors may be a burst: if they go on, about " + format.Duration(wait) + " will show it"
}

func sayMemory(w Words, c judge.Check) (_, remedy string) {
	remedy = "Memory may still be within its budget: add hosts to settle it, or raise --max-memory-increase"
	if c.Cause == judge.UnlikeAges {
		remedy = "Memory compares fairly once the workers are of like age: wait, or restart both groups together"
	}
	return "Memory " + w.againstBudget(c.Change), remedy
}

func sayRecent(w Words, c judge.Check) (_, _ string) {
	finding := w.speed(c.Change) + " in the last " + format.Duration(c.Length)
	if c.Cause == judge.Worsened {
		return finding, "The candidate has slowed since the window began: find what changed, and start anew with --since"
	}
	return finding, "If the slowdown lasts " + format.Duration(judge.RecentLength) + ", the verdict is to roll back"
}

func sayRestarts(w Words, c judge.Check) (_, _ string) {
	return fmt.Sprintf("%.0f unexplained restarts (%s %.0f): %s",
		c.Values[candidate], w.other, c.Values[baseline], acceptCrashes(c)), ""
}

func sayHostsDown(w Words, c judge.Check) (_, _ string) {
	return fmt.Sprintf("Scrapes of %s failed %s of the time lately: %s",
		w.titles[candidate], wholePercent(c.Amount), someNames(c.Names)), ""
}

func sayJustNow(w Words, c judge.Check) (_, _ string) {
	hosts := someNames(c.Names)
	if c.Cause == judge.JustDown {
		return "Hosts are down, and fail their scrapes: " + hosts, ""
	}
	if c.Amount > 0 {
		return hosts + " just crashed. " + halfUnknown, ""
	}
	return fmt.Sprintf("%s, in %s, just %s", hosts, w.titles[candidate], c.Cause), ""
}

func sayRequired(_ Words, c judge.Check) (_, _ string) {
	return "Required, and not exported: " + strings.Join(c.Names, ", "),
		"jitdash doctor says how to export what is missing; or leave it out of --require"
}

func sayBothFailing(_ Words, c judge.Check) (_, _ string) {
	return wholePercent(c.Amount) + " of requests fail, on both sides: these are the timings of failures", ""
}

func sayStarved(w Words, c judge.Check) (_, _ string) {
	return fmt.Sprintf("The traffic of %s has fallen to %s of all, from %s",
		w.titles[candidate], ratio(c.Values[1]), ratio(c.Values[0])), ""
}

func sayRedeploy(w Words, c judge.Check) (_, _ string) {
	return "No gain shown since the deploy at " + w.clock(c.Time) + ": judge it alone with --since", ""
}

func sayTotalTime(_ Words, c judge.Check) (_, _ string) {
	if c.Cause == judge.InRuby {
		return "Total time is " + higherOrLower(c.Change) + ", mostly in Ruby", ""
	}
	return "Total time is " + higherOrLower(c.Change) + ": look at the database and other waits", ""
}
