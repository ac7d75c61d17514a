package estimate

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// Spans holds some steps for each side.
type Spans = [2]fleet.Span

// restartSpread is how much one host's speed is assumed to change by chance when its processes restart.
var restartSpread = stats.Assumed(0.02)

// Design is a way to set up an experiment. It says which steps of each side are compared, and how.
// Each has a file of its own. In its methods, to is the step after the last that is known.
type Design interface {
	Name() fleet.Design
	// Window returns the steps that are shown. History that only serves as a reference lies before it.
	Window() fleet.Span
	// Watched returns the steps in which errors and crashes count, warm-up included.
	Watched(to int64) Spans
	// Timed returns the steps whose timings are compared.
	Timed(to int64) Spans
	// Latest returns the candidate's last so many steps, and those to compare them with.
	Latest(to, steps int64) Spans
	// Running reports whether a side still serves, or lies in the past.
	Running(side int) bool
	// Wording returns the words in which sentences refer to the two sides.
	Wording() result.Wording

	groupNames() [2]string
	// frame says which deploys and changes of side are part of the design.
	frame() lifecycle.Frame
	// newEstimator returns one that can tell apart spans so many steps long.
	newEstimator(grain int64) estimator
	// allowForHosts corrects an estimate for the known differences between hosts, and sets its margin for the rest.
	allowForHosts(e *Estimate, m *method, sides Spans)
	// forecast says what would bring the margin of error of an estimate that has enough data within some room.
	forecast(e Estimate, room float64, mean *method, to int64) Forecast
	notes(mean *method) []result.Finding
}

// chooseDesign is the one place that asks which design a snapshot calls for. It goes by who served when, and
// never by a result. If the user insists on one that the data does not allow, it gives groups.
// It also returns a study of the time before the switch, if the design uses that.
func chooseDesign(v *fleet.View, cold stepSet, prior stats.Prior) (design Design, earlier *Study) {
	if v.Alone {
		return oneGroup{groups{view: v}}, nil
	} else if !v.Deploy.IsZero() {
		return newBeforeAfter(v, cold, prior), nil
	}
	allowed := func(name fleet.Design) bool { return v.Insisted == "" || v.Insisted == name }
	plain := groups{v, cold, prior}
	if allowed(fleet.Workers) && splitsWorkers(v) {
		return workers{plain}, nil
	}
	design = plain
	if allowed(fleet.History) && !v.Switched.IsZero() {
		d := newHistory(plain)
		design, earlier = d, d.earlier
	}
	if swap, ok := newCrossover(v, cold, design); ok && allowed(fleet.Crossover) {
		design = swap
	}
	return design, earlier
}

// designNote returns the note that explains how a design compares the groups.
func designNote(code, text string, args ...any) result.Finding {
	note := result.Newf(code, result.Info, text, args...)
	note.Topic = result.AboutDesign
	return note
}
