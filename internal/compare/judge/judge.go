// Package judge gives the verdict. Each check has a file of its own, which holds
// its name, its logic and its sentences. The verdict is the most urgent of their standings.
//
// A cost must be proved within its budget over the whole window (budget.go). A slice of it, which is one route, one
// host or the last minutes, need not be proved but can object. A host that hangs reports no slow request, so further
// checks require the candidate to keep its share of the work. docs/checks.md lists them all for users.
package judge

import (
	"iter"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// checks lists every check. Among checks of one standing, the earlier is told first.
var checks = []*check{
	// Is the data sound?
	queries, baselineData, candidateData, sameCounters, countersJump,
	timingData, errorData, memoryData, crashData, jitOff, revisions, coverage, design,
	// Is every cost within its budget, on the whole and on each slice?
	coldHosts, warmup, holes, latency, crashes, errorRate, routeErrors, memory, totalTime, cpu, tail,
	recent, redeploy, routeLatency, hostLatency, hostErrors, memoryLimit, justNow, restarts, bothFailing,
	// Does the candidate do its share of the work?
	statusMix, hostsDown, hostsGone, starved,
	jobs,
	required, // last, since it reads the others
}

const baseline, candidate = fleet.Baseline, fleet.Candidate

// Judgement is the verdict at one moment. The checks read its figures, and add their findings to it.
type Judgement struct {
	Verdict result.Standing
	Checks  []result.Finding // in the order of the list above

	Latency estimate.Estimate // the deciding measure's mean
	Memory  estimate.Estimate
	Crashes estimate.Counts

	study     *estimate.Study
	budget    Experiment
	words     result.Wording
	to        int64                // the checks see the steps before this one
	activity  [2]estimate.Activity // of each side
	replay    bool                 // skips forecasts, which cost more than all the checks
	found     []result.Standing    // by each check, before any breach was set aside
	worstCost result.Standing      // of those that have been judged over the whole window
	jobSets   []*Judgement         // of each set of jobs beside the requests, once they have been looked at
	jobs      *Judgement           // of the set that has the most urgent objection, or else the busiest
	breach    pastBreach
}

// Judge gives the verdict at the end of the window.
func Judge(s *estimate.Study, e Experiment) *Judgement {
	j := &Judgement{study: s, budget: e, words: s.Design.Wording()}
	j.judge(s.To)
	return j
}

// Replay yields the verdict as it stood at the end of each step, by the same checks.
// Each Judgement lasts until the next.
func Replay(s *estimate.Study, e Experiment) iter.Seq2[int64, *Judgement] {
	return ReplaySome(s, e, func(int64) bool { return true })
}

// ReplaySome is Replay for only the steps that are wanted.
func ReplaySome(s *estimate.Study, e Experiment, wanted func(to int64) bool) iter.Seq2[int64, *Judgement] {
	return func(yield func(int64, *Judgement) bool) {
		j := &Judgement{study: s, budget: e, words: s.Design.Wording(), replay: true}
		for to := s.Design.Watched(s.To)[candidate].From + 1; to <= s.To; to++ {
			if !wanted(to) {
				continue
			}
			j.judge(to)
			if !yield(to, j) {
				return
			}
		}
	}
}

// judge runs every check on the steps before to.
func (j *Judgement) judge(to int64) {
	s := j.study
	j.to, j.activity = to, [2]estimate.Activity{s.Activity(baseline, to), s.Activity(candidate, to)}
	j.Latency, j.Memory, j.Crashes = s.Mean(s.Deciding, j.timed()), s.MemoryAt(to), s.Crashes(to)
	j.Checks, j.found, j.worstCost = j.Checks[:0], j.found[:0], result.OK
	for _, c := range j.list() {
		f := c.find(j)
		j.Checks, j.found = append(j.Checks, f), append(j.found, f.Standing)
	}
	j.setAsideUnsoundBreaches()
	switch {
	case slices.ContainsFunc(j.Checks, standsAt(result.Breached)):
		j.Verdict = result.Worse
	case slices.ContainsFunc(j.Checks, standsAt(result.CannotTell)):
		j.Verdict = result.Unknown
	case s.Alone:
		j.Verdict = j.aloneVerdict()
	case slices.ContainsFunc(j.found, result.Standing.Blocks):
		j.Verdict = result.Undecided
	case j.Latency.Outcome() == result.Better:
		j.Verdict = result.Better
	default:
		j.Verdict = result.NoChange
	}
}

// list returns the checks that apply.
func (j *Judgement) list() []*check {
	list := checks
	if j.study.Alone {
		list = aloneChecks
	}
	if j.study.Exports(fleet.FuseBlown) { // only the probe's split has one
		return append([]*check{fuse}, list...)
	}
	return list
}

func standsAt(standing result.Standing) func(result.Finding) bool {
	return func(f result.Finding) bool { return f.Standing == standing }
}

// setAsideUnsoundBreaches keeps old or meaningless data from giving ROLL BACK.
func (j *Judgement) setAsideUnsoundBreaches() {
	unsound, noBaseline := j.activity[candidate].Lost(), j.activity[baseline].Lost() && !j.study.Alone
	for i, c := range j.list() {
		f := &j.Checks[i]
		unsound = unsound || c.voidsBreaches && f.Standing != result.OK
		if f.Standing == result.Breached && !c.certain && (noBaseline || unsound && !c.outlastsCandidate) {
			f.Standing = result.CannotTell
		}
	}
}

// Fill adds the verdict and the checks to a result that has its figures.
func (j *Judgement) Fill(r *result.Result) {
	r.Verdict = result.Verdict{State: j.Verdict, Reasons: j.reasons(), Measure: string(j.study.Deciding)}
	r.Checks, r.Progress = j.Checks, j.progress()
	r.Guardrails.Memory, r.Guardrails.Recent = result.NotJudged, result.NotJudged // without a baseline, they stay so
	for i, c := range j.list() {
		if c.guardrail != nil {
			*c.guardrail(&r.Guardrails) = guardrailStanding(j.found[i], j.Checks[i].Wait)
		}
		if row := r.Figure(j.Checks[i].Figure, ""); c.isCost && row != nil {
			markCost(j.found[i], row)
		}
		for k := 0; c.mark != nil && k < len(r.Comparisons); k++ {
			c.mark(j.found[i], &r.Comparisons[k])
		}
	}
	// Memory still grows during warm-up, so it is too early to call it fine.
	if c := r.Mean(figure.Memory); c != nil && r.Progress != nil && r.Progress.WarmingUp {
		c.WarmingUp = !c.Standing.NeedsAttention()
	}
}

// guardrailStanding is what the JSON report's guardrails say of a check. They wait only for their first figures.
func guardrailStanding(found result.Standing, wait time.Duration) result.Standing {
	if found == result.Waiting && wait > 0 {
		return result.OK
	}
	return found
}

// Of returns the finding of the check that tests a measure.
func (j *Judgement) Of(measure figure.Measure) result.Finding {
	tests := func(f result.Finding) bool { return f.Judges && f.Figure.Measure == measure }
	if i := slices.IndexFunc(j.Checks, tests); i >= 0 {
		return j.Checks[i]
	}
	return result.Finding{Standing: result.NotJudged}
}

// watched returns the steps in which errors and crashes count, warm-up included.
func (j *Judgement) watched() estimate.Spans {
	if j.study.Alone {
		return j.latest(aloneLength)
	}
	return j.study.Design.Watched(j.to)
}

// timed returns the steps whose timings are compared.
func (j *Judgement) timed() estimate.Spans { return j.study.Design.Timed(j.to) }

// latest returns the steps of the last so much time.
func (j *Judgement) latest(length time.Duration) estimate.Spans { return j.study.Latest(j.to, length) }

// latestTimed is latest, without the candidate's warm-up after a deploy.
func (j *Judgement) latestTimed(length time.Duration) estimate.Spans {
	sides := j.latest(length)
	sides[candidate].From = max(sides[candidate].From, j.timed()[candidate].From)
	return sides
}
