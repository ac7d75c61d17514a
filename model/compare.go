// Package model says what is compared and what it means. Compare turns a
// Snapshot into a Result, which every screen and report shows as it is.
// The package does no I/O and reads no clock.
package model

import (
	"iter"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/notes"
)

type (
	// Snapshot is what was observed of one comparison. Package query makes it and
	// Compare reads it, so a program has no need of its fields.
	Snapshot = fleet.Snapshot
	// Experiment holds the budgets and assumptions under which a Snapshot is judged.
	Experiment = judge.Experiment
	// Required picks the metrics without which the verdict is Unknown.
	Required = judge.Required
)

// DefaultExperiment returns the budgets that apply when none is given.
func DefaultExperiment() Experiment { return Experiment{} }

// Compare works out what a snapshot shows. It never fails: what the data cannot
// support is missing from the result, and a reason or a note says why.
func Compare(s *Snapshot, e Experiment) Result {
	r := compare(s, e)
	if r.Arm != "" {
		r.Best = new(false)
		if r.Verdict.State == Better {
			*r.Best, r.Tied = rank(s, e)
		}
	}
	if r.Ended != nil {
		for _, last := range s.Ended.Last {
			r.Ended.Last = append(r.Ended.Last, Compare(last, e))
		}
	}
	return r
}

func compare(s *Snapshot, e Experiment) Result {
	study := e.Study(s)
	r := study.Result(e.Prices)
	r.JIT = jit.Describe(study.View, study.Design.Watched(study.To), study.Timeline().Spans())
	judgement := judge.Judge(study, e)
	judgement.Fill(&r)
	judgement.FillAlone(&r)
	notes.Fill(&r, study, judgement, e)
	if len(study.Arms) > 0 {
		r.Arm = r.Candidate.Name
	}
	judgement.FillJobs(&r)
	if jobs := judgement.Jobs(); jobs != nil {
		r.Jobs = new(compare(jobs, e.ForJobs()))
		r.Jobs.Beside = true
	}
	return r
}

// Replay yields the end of each step of the window with the verdict that
// Compare would have given then, for a small part of the cost.
func Replay(s *Snapshot, e Experiment) iter.Seq2[time.Time, Standing] {
	return func(yield func(time.Time, Standing) bool) {
		study := e.Study(s)
		for to, j := range judge.Replay(study, e) {
			if !yield(study.Time(to), j.Verdict) {
				return
			}
		}
	}
}
