package model

import (
	"iter"
	"maps"
	"time"

	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/notes"
	"jitdash/internal/compare/present"
)

// Compare works out what a snapshot shows. It never fails: what the data cannot
// support is missing from the result, and a reason or a note says why.
func Compare(s *Snapshot, e Experiment) Result {
	study := e.study(s)
	c := notes.Case{Study: study, Budget: e.budget(), Figures: study.Figures()}
	c.Judgement, c.JIT = judge.Judge(study, c.Budget), jit.Read(study.View, study.Design.Watched(study.To))
	hosts, words := notes.Diagnose(c), present.For(c)

	r := Result{
		Split:       maps.Clone(study.Split),
		Window:      windowOf(study, study.Window),
		StepSeconds: study.Step.Seconds(),
		Design:      string(study.Design.Name()),
		Baseline:    groupOf(words, baseline),
		Candidate:   groupOf(words, candidate),
		Verdict:     Verdict{State(c.Judgement.Verdict), words.Reasons(), string(study.Deciding)},
		Guardrails:  guardrailsOf(c.Judgement),
		Coverage:    numberOf(c.Figures.Coverage.Covered),
		Notes:       []Note{},
		Trade:       tradeOf(words, e.Prices),
		Hosts:       hostsOf(hosts),
		Events:      eventsOf(words),
		JIT:         jitOf(words),
	}
	points := c.Figures.Timeline
	r.Timeline = Timeline{r.Window.Start, study.Duration(points.Grain), points.Points}
	if !study.Deploy.IsZero() {
		r.Deploy = new(study.Deploy.UTC())
	}
	if !study.Switched.IsZero() {
		r.Switched = new(study.Switched.UTC())
	}
	if len(study.Arms) > 0 {
		r.Arm, r.Best = r.Candidate.Name, new(false)
		if r.Verdict.State == Better {
			*r.Best, r.Tied = rank(s, e)
		}
	}
	r.Comparisons, r.Routes = comparisonsOf(words)
	for _, check := range c.Judgement.Checks {
		standing := Guardrail(check.Standing.String())
		text, remedy := words.Check(check), words.Remedy(check)
		r.Checks = append(r.Checks, Check{string(check.Code), standing, text, remedy, words.Subjects(check), check.Lasting()})
	}
	if progress, ok := notes.ProgressOf(c); ok {
		r.Progress = new(Progress(progress))
	}
	for _, note := range notes.Gather(c, hosts) {
		r.Notes = append(r.Notes, Note{string(note.Code), Severity(note.Severity.String()), words.Note(note)})
	}
	return r
}

func guardrailsOf(j *judge.Judgement) Guardrails {
	of := func(code judge.Code) Guardrail { return Guardrail(j.Guardrail(code).String()) }
	return Guardrails{of(judge.Errors), of(judge.Crashes), of(judge.Memory), of(judge.Recent)}
}

// Look is the verdict as it stood at one moment.
type Look struct {
	Time       time.Time
	State      State
	Guardrails Guardrails

	// Outcome, Change, Low and High are those of the deciding measure's mean.
	Outcome           State
	Change, Low, High Number
}

// Replay yields the verdict at the end of each step of the window, as Compare
// would have given it then, for a small part of the cost.
func Replay(s *Snapshot, e Experiment) iter.Seq[Look] {
	return func(yield func(Look) bool) {
		study := e.study(s)
		for to, j := range judge.Replay(study, e.budget()) {
			look := Look{Time: study.Time(to), State: State(j.Verdict), Guardrails: guardrailsOf(j)}
			look.Outcome = State(j.Latency.Outcome())
			if look.Change, look.Low, look.High = changeOf(j.Latency); !yield(look) {
				return
			}
		}
	}
}

// Deploys returns the rollouts in a snapshot's candidate group, oldest first,
// each from its first host to its last. A rollout restarts or replaces most of
// the hosts, or gives them another Ruby or JIT. It needs host and process data only.
func Deploys(s *Snapshot) (deploys []Window) {
	for _, wave := range lifecycle.Deploys(s) {
		deploys = append(deploys, Window{wave.Start(), wave.End()})
	}
	return deploys
}
