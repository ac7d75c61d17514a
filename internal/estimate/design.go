package estimate

import (
	"time"

	"jitdash/internal/fleet"
)

// Spans holds some steps for each side.
type Spans = [2]fleet.Span

// DesignName identifies a Design.
type DesignName string

// The designs.
const (
	SideBySide  DesignName = "groups"
	BeforeAfter DesignName = "before_after"
)

// Design is a way to set up an experiment. It says which steps of each side are
// set against each other, and how. Its to is the step after the last that is known.
type Design interface {
	Name() DesignName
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
	// Caveats lists what the design cannot do, or has to assume.
	Caveats() []Caveat

	// newEstimator returns one that can tell apart spans so many steps long.
	newEstimator(grain int64) estimator
	// hostShare returns the part of the host term that applies.
	hostShare(levels *hostLevels, sides Spans) float64
	// forecast says what would narrow an interval that has enough data and no outcome.
	forecast(s *Study, e Estimate, to int64) Forecast
}

// chooseDesign is the one place that asks which design a snapshot calls for.
func chooseDesign(v *fleet.View) Design {
	if v.Deploy.IsZero() {
		return sideBySide{v}
	}
	return newBeforeAfter(v)
}

// Caveat is a limit of a design. It becomes a note with the same code.
type Caveat struct {
	Code   CaveatCode
	Length time.Duration
	Time   time.Time
}

// CaveatCode identifies a Caveat.
type CaveatCode string

// The caveats.
const (
	SpreadAssumed CaveatCode = "host_spread_assumed"
	Confounded    CaveatCode = "before_after"
	TimingsFrozen CaveatCode = "timings_frozen" // they cover Length, up to Time
	ShortHistory  CaveatCode = "short_history"  // there is only Length of it
)
