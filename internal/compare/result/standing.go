package result

import (
	"slices"
	"strings"
)

// Standing says how something stands: a verdict, a figure, a check or a note.
// The values are those of the JSON report, and never change.
type Standing string

// The standings of a verdict, and the outcomes of a confidence interval.
const (
	Better    Standing = "better"
	NoChange  Standing = "no_change"
	Undecided Standing = "undecided"
	Unknown   Standing = "unknown"
	Worse     Standing = "worse"
)

// OneGroup is the verdict on a group that has nothing to be compared with. It is no pass.
// If a check of that group is suspect, the verdict is Warning.
const OneGroup Standing = "one_group"

// The standings of a check.
const (
	OK          Standing = "ok"
	NotExported Standing = "not_exported" // the check lacks its metric
	Waiting     Standing = "waiting"      // it needs more data
	Suspect     Standing = "suspect"      // there is a sign of harm, but no proof
	CannotTell  Standing = "cannot_tell"  // the data cannot support a verdict
	Breached    Standing = "breached"
)

// The standings that a figure can have besides Better, NoChange, Worse and Suspect.
const (
	InBudget   Standing = "in_budget"
	OverBudget Standing = "over_budget"
	Unclear    Standing = "unclear"
	NotJudged  Standing = "not_judged"
	NoData     Standing = "no_data"
)

// The standings of a note, an event or a host. They never change the verdict.
const (
	Info    Standing = "info"
	Warning Standing = "warning"
	Alarm   Standing = "alarm"
)

// byUrgency lists every standing, from the least urgent to the most.
var byUrgency = []Standing{
	NotExported, NoData, NotJudged, Info,
	OK, InBudget, NoChange, Better,
	OneGroup, Waiting, Unclear, Undecided,
	Warning, Suspect, CannotTell, Unknown,
	Alarm, OverBudget, Breached, Worse,
}

// Urgency ranks a standing among the others. A higher one is more urgent.
func (s Standing) Urgency() int { return slices.Index(byUrgency, s) }

// Passes reports whether a verdict lets the rollout go on, or a figure is clearly no worse.
func (s Standing) Passes() bool { return s == Better || s == NoChange }

// Blocks reports whether a check with this standing blocks the rollout.
func (s Standing) Blocks() bool {
	return s == Waiting || s == Suspect || s == CannotTell || s == Breached
}

// NeedsAttention reports whether a person should take a look.
func (s Standing) NeedsAttention() bool { return s.Urgency() >= Warning.Urgency() }

// Word returns the standing as screens and reports print it.
func (s Standing) Word() string { return strings.ReplaceAll(string(s), "_", " ") }

// Headline returns the words in which a verdict is shown.
func (s Standing) Headline() string {
	switch s {
	case Better:
		return "FASTER"
	case NoChange:
		return "NOT SLOWER"
	case Undecided:
		return "KEEP WATCHING"
	case Worse:
		return "ROLL BACK"
	case OneGroup:
		return "ONE GROUP"
	case Warning:
		return "WARNING"
	}
	return "CANNOT TELL"
}
