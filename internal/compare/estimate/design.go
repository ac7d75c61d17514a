package estimate

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// Spans holds some steps for each side.
type Spans = [2]fleet.Span

// ownControl is the spread that is assumed of one host's change when nothing has changed: the luck of a fresh process.
var ownControl = stats.Assumed(0.02)

// Design is a way to set up an experiment. It says which steps of each side are
// set against each other, and how. Its to is the step after the last that is known.
type Design interface {
	Name() fleet.Design
	// Window returns the steps that are shown. History that is only learnt from lies before it.
	Window() fleet.Span
	// Watched returns the steps in which errors and crashes count, warm-up included.
	Watched(to int64) Spans
	// Timed returns the steps whose timings are compared.
	Timed(to int64) Spans
	// Latest returns the candidate's last so many steps, and those to compare them with.
	Latest(to, steps int64) Spans
	// Running reports whether a side still serves, or lies in the past.
	Running(side int) bool
	// SideAt returns the side to which a step of a running side's hosts belongs.
	SideAt(side int, step int64) int
	// Deploy returns the steps in which the sides changed over, if they did.
	Deploy() fleet.Span
	// Notes says what the design does, cannot do, or has to assume.
	Notes() []result.Finding

	// newEstimator returns one that can tell apart spans so many steps long.
	newEstimator(grain int64) estimator
	// control takes what is known of the hosts' luck out of an estimate, and sets the host term for the rest.
	control(e *Estimate, m *method, sides Spans)
	// forecast says what would narrow an interval that has enough data and no outcome.
	forecast(e Estimate, to int64) Forecast
}

// chooseDesign is the one place that asks which design a snapshot calls for. It goes by who served
// when, and never by a result. If the user insists on one that the data does not allow, it gives groups.
func chooseDesign(s *Study) Design {
	if !s.Deploy.IsZero() {
		return newBeforeAfter(s)
	}
	allowed := func(name fleet.Design) bool { return s.Insisted == "" || s.Insisted == name }
	var design Design = groups{s}
	if allowed(fleet.Workers) && splitsWorkers(s.View) {
		asWholeHosts(s.View)
		return workers{groups{s}}
	}
	if allowed(fleet.History) && !s.Switched.IsZero() {
		design = newHistory(s)
	}
	if swap, ok := newCrossover(s, design); ok && allowed(fleet.Crossover) {
		return swap
	}
	return design
}

// designNote returns the note that explains how a design compares the groups.
func designNote(code, text string, args ...any) result.Finding {
	note := result.Newf(code, result.Info, text, args...)
	note.Topic = result.AboutDesign
	return note
}
