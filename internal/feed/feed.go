// Package feed is the conversation between the monitor and whoever shows its results.
// It lets the screens show live data without knowing package query.
package feed

import (
	"time"

	"jitdash/internal/choice"
	"jitdash/model"
)

// Feed is a view's end of a monitor that polls in the background. Neither method blocks.
type Feed interface {
	// Updates delivers the newest state; an unread one is replaced.
	Updates() <-chan Update
	// Send asks for a change, which a later Update reflects.
	Send(Request)
}

// Update is the whole state of the feed.
type Update struct {
	Source model.Source // known from the first update; Profile once discovered

	// Report is nil until there are numbers. The pointer changes only when the
	// report does. Its verdicts may be out of date: take them from Current.
	Report *model.Report

	// Aside is set for a report on the past or on swapped groups, and Partial for one on a shortened window.
	Aside, Partial bool

	// Polled is when the server last answered in full. Past FreshUntil, the report
	// is stale even if no Fault has arrived: a request hangs, polling is paused or
	// the machine slept. FreshUntil is zero for a window that has ended.
	Polled, FreshUntil time.Time

	View     View
	Fault    *Fault
	Progress *Progress // set while a file or history loads

	// Choices lists the comparisons that the data allows, the likeliest first.
	// MustChoose is set when discovery could not pick one; Fault then says why.
	Choices    []choice.Choice
	MustChoose bool

	Notice string // the answer to the last Request, if it needs one: "saved to ..."
}

// View says which part of time is shown.
type View struct {
	Live   bool          // the window ends now; false for a recording or a fixed --until
	Paused bool          // polling is paused
	Length time.Duration // 0 for the whole experiment
	Back   time.Duration // how far the window is panned from its natural end
	Speed  float64       // at which a demo or a recording is being played; 0 if none is
}

// Fault is why there is no current data.
type Fault struct {
	Summary string // one line: "connection refused"
	Detail  string // may be several lines: what was seen, and what to do
	Err     error
	Since   time.Time
	RetryAt time.Time // zero while a retry is under way, or if none is planned
}

// Progress is how far a long load has come.
type Progress struct {
	Label string  // "reading discourse.om.gz", "loading history"
	Done  float64 // 0 to 1
}

// Request is one of the types below.
type Request interface{ request() }

// SetLength shows the last so much of the experiment, or all of it for 0.
type SetLength time.Duration

// Pan moves the window by a quarter of its length per unit; negative is earlier.
type Pan int

// GoLive returns to the natural end of the window, and resumes polling.
type GoLive struct{}

// Pause stops or resumes polling.
type Pause bool

// Swap exchanges baseline and candidate.
type Swap struct{}

// Retry polls at once. Unless there is a Fault, it discovers and reads everything again.
type Retry struct{}

// Pick starts the comparison of two groups of Update.Choices[Choice]. For a
// choice of deploys, Candidate is the deploy. Save stores it in the config file.
type Pick struct {
	Choice, Baseline, Candidate int
	Save                        bool
}

// AllArms, as a Pick's Candidate, compares every other group with the Baseline.
const AllArms = -1

func (SetLength) request() {}
func (Pan) request()       {}
func (GoLive) request()    {}
func (Pause) request()     {}
func (Swap) request()      {}
func (Retry) request()     {}
func (Pick) request()      {}
