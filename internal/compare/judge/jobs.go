package judge

import (
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

const (
	steadyLength = 15 * time.Minute // for which both sides must have run jobs in every step, or they are few
	chancePause  = 1e-4             // a pause less likely than this is a stop
)

// jobs runs every check on the jobs of the same groups. They need not be proved, but they can object.
var jobs = &check{code: result.JobsCheck, title: "jobs", looksFor: "harm to the jobs"}

func init() { jobs.run = judgeJobs } // it runs the checks, of which it is one

// ForJobs returns the experiment under which the jobs beside the requests are judged. Nothing is required of them.
func (e Experiment) ForJobs() Experiment {
	e.Require = Required{}
	return e
}

func judgeJobs(web *Judgement) result.Finding {
	sets := web.study.Candidate.Jobs
	if len(sets) == 0 {
		if web.study.Alone {
			return notExported("job metrics, without --workload web")
		}
		return notExported("job metrics from both groups, without --workload web")
	}
	for _, snapshot := range sets[len(web.jobSets):] {
		study := web.budget.Study(snapshot)
		web.jobSets = append(web.jobSets,
			&Judgement{study: study, budget: web.budget.ForJobs(), words: study.Design.Wording(), replay: web.replay})
	}
	worst := ok()
	web.jobs = web.jobSets[0]
	for _, j := range web.jobSets {
		if f := j.objectionTo(web); f.Standing.Urgency() > worst.Standing.Urgency() {
			worst, web.jobs = f, j
		}
	}
	return worst
}

// objectionTo judges a set of jobs up to the time that the requests are judged to.
func (j *Judgement) objectionTo(web *Judgement) result.Finding {
	to := j.study.To
	if web.to < web.study.To {
		to = min(to, j.study.StepAt(web.study.Time(web.to)))
		if to <= j.study.Design.Watched(j.study.To)[candidate].From {
			return ok()
		}
	}
	j.judge(to)
	for _, f := range j.objections() {
		// The requests may have said it already, of a host or a container that both share.
		if !slices.ContainsFunc(web.Checks, f.SaysTheSame) {
			f.Text, f.Subjects, f.Topic, f.Repeats = j.jobsName()+": "+f.Text, nil, 0, false
			return f
		}
	}
	return ok()
}

func (j *Judgement) jobsName() string {
	if j.study.JobsOf == "" {
		return "Jobs"
	}
	return "Jobs of " + j.study.JobsOf
}

// Jobs returns the set of jobs to show beside the requests, or nil.
func (j *Judgement) Jobs() *fleet.Snapshot {
	if j.jobs == nil {
		return nil
	}
	return j.study.Candidate.Jobs[slices.Index(j.jobSets, j.jobs)]
}

// objections returns what the checks hold against some jobs, the most urgent first.
func (j *Judgement) objections() (objections []result.Finding) {
	stopped := []result.Finding{j.jobsStopped(candidate), j.jobsStopped(baseline)}
	steady := j.steady()
	for i, f := range j.Checks {
		// Few jobs leave gaps in every figure, and come and go by chance.
		gap := j.found[i] == result.CannotTell && f.Topic != result.AboutPolling
		needsMany := gap || f.Figure.Measure == figure.Throughput
		switch {
		case j.found[i] == result.Breached && j.onlyPaused(stopped):
			f.Standing = result.Breached // it was set aside for a pause, of which jobs have many
		case !f.Standing.NeedsAttention(), needsMany && !steady:
			continue
		case f.Code == "jit", f.Code == "coverage":
			continue // the JIT may be meant for the web alone, and a batch of jobs goes to whichever side takes it
		}
		objections = append(objections, f)
	}
	objections = append(objections, slices.DeleteFunc(stopped, standsAt(result.OK))...)
	return result.MostUrgentFirst(objections)
}

// onlyPaused reports whether a side is idle, and neither has stopped or fallen silent.
func (j *Judgement) onlyPaused(stopped []result.Finding) bool {
	return slices.Contains(j.activity[:], estimate.Idle) && !slices.Contains(j.activity[:], estimate.Silent) &&
		!slices.ContainsFunc(stopped, standsAt(result.CannotTell))
}

// steady reports whether there have lately been enough jobs for their traffic to mean something.
func (j *Judgement) steady() bool {
	for side, latest := range j.latest(steadyLength) {
		for step := latest.From; step < latest.To; step++ {
			if !(j.study.Sides[side].Requests.At(step) > 0) {
				return false
			}
		}
	}
	return true
}

// jobsStopped tells a side whose jobs have stopped from one that has none to do. It counts the steps in which
// there was work, as far as the other side shows, and asks how likely the side was to miss so many in a row.
func (j *Judgement) jobsStopped(side int) result.Finding {
	s := j.study
	if !j.activity[side].Lost() || !s.Design.Running(side) {
		return ok()
	}
	own, other := s.Sides[side].Requests, s.Sides[1-side].Requests
	unwitnessed := !s.Design.Running(1-side) || j.activity == [2]estimate.Activity{estimate.Silent, estimate.Silent}
	var ran, missed, pause float64
	for _, span := range j.before(side) {
		for step := span.From; step < span.To; step++ {
			if own.At(step) > 0 {
				ran, missed, pause = ran+1, missed+pause, 0
			} else if unwitnessed || other.At(step) > 0 {
				pause++
			}
		}
	}
	if ran == 0 && !unwitnessed { // it has run none in the window, so it is held to its share of the hosts
		hosts := float64(len(s.Sides[side].Members))
		ran, missed = hosts, float64(len(s.Sides[1-side].Members))
	}
	if pause < fleet.CurrentSteps || ran == 0 || math.Pow((missed+1)/(ran+missed+2), pause) > chancePause {
		return ok()
	}
	return j.Silence(side)
}

// before returns the steps that show how often a side runs jobs: its own, and before them those before a deploy.
func (j *Judgement) before(side int) []fleet.Span {
	watched := j.watched()
	if j.study.Design.Running(baseline) {
		return watched[side : side+1]
	}
	return watched[:]
}

// FillJobs names a result's workload, and has its reasons say how its jobs stand unless they object.
func (j *Judgement) FillJobs(r *result.Result) {
	r.Workload = "web"
	check := slices.IndexFunc(r.Checks, result.Finding.IsOfJobs)
	leftOut := slices.ContainsFunc(j.study.Findings, func(f result.Finding) bool { return f.Code == result.JobsLeftOut })
	switch jobs := j.jobs; {
	case j.study.Jobs:
		r.Workload, r.Checks = "jobs", slices.Delete(slices.Clone(r.Checks), check, check+1)
	case r.Checks[check].Standing.Blocks():
		if speed, follows := strings.CutPrefix(r.Verdict.Reasons[0], r.Checks[check].Text+"; "); follows {
			r.Verdict.Reasons[0] = r.Checks[check].Text + ". Web: " + speed
		}
	case j.Verdict == result.Unknown, j.study.Alone:
	case jobs == nil && leftOut:
		r.JobsUnproved = "jobs are not compared"
	case jobs == nil:
	case jobs.Verdict.Passes() && jobs.Of(figure.ErrorRate).Standing == result.NotExported:
		r.JobsUnproved = "jobs are not watched for errors"
	case jobs.Verdict.Passes():
		r.Verdict.Reasons = append(r.Verdict.Reasons, jobs.jobsName()+": "+jobs.summary())
	case jobs.warmingUp() && jobs.steady():
		r.JobsUnproved = "jobs are still warming up"
	case jobs.steady():
		r.JobsUnproved = "jobs are not settled yet"
	default:
		r.JobsUnproved = "jobs are too few to judge"
	}
	if r.JobsUnproved != "" && j.Verdict.Passes() {
		r.Verdict.Reasons[0] += "; " + r.JobsUnproved
	}
	if r.JobsUnproved != "" && j.jobs != nil {
		r.Checks[check].Text = "No sign of harm, but " + strings.Replace(r.JobsUnproved, "jobs", "they", 1)
	}
}
