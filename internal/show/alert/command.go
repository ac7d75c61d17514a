package alert

import "jitdash/model"

// Outcome says what has become of the command of --on-rollback. The values are those of jitdash watch's JSON.
type Outcome string

// The outcomes.
const (
	Started     Outcome = "started"
	Skipped     Outcome = "skipped"
	Succeeded   Outcome = "succeeded"
	Failed      Outcome = "failed"
	TimedOut    Outcome = "timed_out"
	Interrupted Outcome = "interrupted"
)

// IsNewRollBack reports whether an event announces a ROLL BACK that no earlier run has posted.
func (e Event) IsNewRollBack() bool { return e.Kind == Verdict && e.State == model.Worse && !e.repeat }

// At returns an event of the command, with the time, source and verdict of a look.
func (e Event) At(look Look) Event {
	e.stamp(look)
	e.State = look.Report.State()
	return e
}
