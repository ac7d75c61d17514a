package race

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/setting"
)

const (
	// asFast is how many points of the baseline's time a setting may be behind the best, and count as its equal.
	asFast = 0.03
	// withinReach is how much slower than the best a setting can measure by chance alone, as a logarithm.
	withinReach = 0.1
)

func (s *Standings) choose() {
	for _, o := range s.outcomes {
		switch {
		case o.Failure != "":
			o.Status = Failed
		case o.Processes == 0:
			o.Status = Unmeasured
		case float64(o.Memory) > s.limit:
			o.Status = TooBig
		case o.outlook > s.limit:
			o.Status = MayOutgrow
		default:
			s.eligible = append(s.eligible, o)
		}
		o.Frontier = o.Processes > 0 && !slices.ContainsFunc(s.outcomes, func(other *Outcome) bool {
			return other.Change < o.Change && other.Memory < o.Memory
		})
	}
	if !s.contested() {
		s.baseline().Status, s.eligible = Unmeasured, nil
	}
	if len(s.eligible) == 0 {
		return
	}
	slices.SortStableFunc(s.eligible, func(a, b *Outcome) int { return cmp.Compare(a.Change, b.Change) })
	s.best, s.choice = s.promising()[0], s.preferred()
	for _, o := range s.eligible {
		switch {
		case o == s.choice:
			o.Status = Chosen
		case s.tied(o, s.choice):
			o.Status = Tied
		case s.beats(s.choice, o, RubyTime) || s.beats(s.choice, o, ResponseTime):
			o.Status = Slower
		default:
			o.Status = Larger
		}
	}
}

// contested reports whether the baseline has been measured, and any other setting has a result or has failed.
func (s *Standings) contested() bool {
	ran := func(o *Outcome) bool { return o.Processes > 0 || o.Failure != "" }
	return ran(s.baseline()) && slices.ContainsFunc(s.outcomes[1:], ran)
}

// preferred returns the fastest setting that is surely faster than the baseline, or else the baseline.
// Without a limit it returns the smallest of those that is as fast.
func (s *Standings) preferred() *Outcome {
	baseline, proven := s.baseline(), s.promising()
	if slices.Contains(s.eligible, baseline) {
		proven = slices.DeleteFunc(proven, func(o *Outcome) bool { return !s.beats(o, baseline, RubyTime) })
	}
	if len(proven) == 0 {
		return baseline
	}
	fastest, choice := proven[0], proven[0]
	for _, o := range proven {
		if s.race.Limit == nil && o.Change <= fastest.Change+asFast && s.tied(o, fastest) && o.outlook < choice.outlook {
			choice = o
		}
	}
	return choice
}

// promising lists the eligible settings, the fastest first, without any that saves Ruby time
// only to keep its requests waiting for something else.
func (s *Standings) promising() []*Outcome {
	return slices.DeleteFunc(slices.Clone(s.eligible), func(o *Outcome) bool {
		return slices.ContainsFunc(s.eligible, func(other *Outcome) bool { return s.beats(other, o, ResponseTime) })
	})
}

func (s *Standings) beats(a, b *Outcome, time Time) bool {
	return s.times[time].surelyFaster(a.entry, b.entry)
}

func (s *Standings) tied(a, b *Outcome) bool {
	return !s.beats(a, b, RubyTime) && !s.beats(b, a, RubyTime) && !s.beats(a, b, ResponseTime) &&
		!s.beats(b, a, ResponseTime)
}

// Contenders lists the settings, but for the baseline, that could still be chosen: the choice and the best, those
// that could overtake the choice in a fresh process, and faster ones that may turn out to fit.
func (s *Standings) Contenders() []*Outcome {
	rivals := slices.DeleteFunc(slices.Clone(s.eligible), func(o *Outcome) bool {
		behind, _ := s.times[RubyTime].difference(o.entry, s.best.entry)
		return o != s.choice && (behind > withinReach || !s.tied(o, s.best))
	})
	rank := func(o *Outcome) int {
		switch {
		case o == s.choice || o == s.best:
			return 0
		case s.race.Limit == nil && o.outlook < s.choice.outlook:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(rivals, func(a, b *Outcome) int { return rank(a) - rank(b) })
	for _, o := range s.outcomes {
		if o.Status == MayOutgrow && (s.best == nil || o.Change < s.best.Change) {
			rivals = append(rivals, o)
		}
	}
	return slices.DeleteFunc(rivals, func(o *Outcome) bool { return o == s.baseline() })
}

// RequestsNeeded returns about how many a fresh process needs to finish compiling and be measured.
func (o *Outcome) RequestsNeeded() (requests float64) {
	for _, run := range o.runs {
		from := slices.IndexFunc(run.Readings, run.hasCompiled)
		if from < 0 {
			from = len(run.Readings) - 1
		}
		requests = max(requests, 1.5*run.Readings[from].Requests)
	}
	return requests
}

// Entry returns the setting.
func (o *Outcome) Entry() *Entry { return o.entry }

// WorthTuning lists each Ruby's JITs with their defaults, but for one that another JIT
// of that Ruby has surely beaten in no more memory.
func (s *Standings) WorthTuning() (jits []*Outcome) {
	for _, o := range s.outcomes {
		if o.entry.JIT != setting.NoJIT && o.entry.IsDefault() && o.Processes > 0 {
			jits = append(jits, o)
		}
	}
	return slices.DeleteFunc(slices.Clone(jits), func(o *Outcome) bool {
		return slices.ContainsFunc(jits, func(other *Outcome) bool {
			return other.entry.Ruby == o.entry.Ruby && other.Memory <= o.Memory && s.beats(other, o, RubyTime)
		})
	})
}

// Result returns the standings with their sentences.
func (s *Standings) Result() Result {
	r := Result{Schema: 1, Settings: slices.Clone(s.outcomes), Choice: s.choice, MemoryLimit: result.NumberOf(s.limit)}
	// The smallest first, so that the table reads as what more memory buys. What has no figures comes last.
	size := func(o *Outcome) float64 {
		if o.Processes == 0 {
			return math.Inf(1)
		}
		return float64(o.Memory)
	}
	slices.SortStableFunc(r.Settings[1:], func(a, b *Outcome) int { return cmp.Compare(size(a), size(b)) })
	for _, run := range s.race.Runs {
		if len(run.Readings) > 0 {
			r.Routes = max(r.Routes, run.Last().Routes)
		}
	}
	r.Summary, r.Notes = s.summary(), s.notes()
	r.Use, r.Confirm = s.advice()
	return r
}

// HasLost reports whether a server is no longer worth its turns. A loser is first measured well enough
// to show what its memory buys. One failed request may yet fail under the interpreter too, but several will not.
func (s *Standings) HasLost(run *Run) bool {
	const severalFailures = 5
	if run.Broken != "" || run.Failure() != "" && run.Failures >= severalFailures {
		return true
	}
	contends := slices.ContainsFunc(s.Contenders(), func(o *Outcome) bool { return o.entry == run.Entry })
	return !contends && run.steady()
}
