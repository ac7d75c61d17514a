package result

import (
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
)

// Finding is one thing that jitdash has to say: what a check found, a note, a problem
// with the JIT or a fault in the data. Its JSON form is a check's; see Notes and JITFindings for the others.
type Finding struct {
	Code     string   `json:"code"` // stable, for scripts
	Standing Standing `json:"standing"`
	Text     string   `json:"text,omitempty"`   // what was found; empty for a check that is OK
	Remedy   string   `json:"remedy,omitempty"` // what to do about it, if that is known

	Title    string `json:"-"` // a short name, for a check or a JIT finding
	LooksFor string `json:"-"` // the problem that a check is there to catch
	Detail   string `json:"-"` // adds to a check's Text, in place of a note that would repeat it

	// What it concerns. All of these are optional.
	Side     string     `json:"-"` // "baseline" or "candidate"
	Subjects []string   `json:"-"` // hosts or routes
	Figure   figure.Key `json:"-"` // the comparison that shows it best
	Judges   bool       `json:"-"` // the check tests Figure itself
	Topic    Topic      `json:"-"`

	// Wait is how long a Waiting check should take to settle, or 0 if that is not known.
	Wait time.Duration `json:"-"`
	// Lasting is set if the check blocks the rollout and waiting will not change that.
	Lasting bool `json:"-"`
	// Repeats is set if another part of the result says the same, so that a view can leave this one out.
	Repeats bool `json:"-"`
}

// Topic marks the findings that have a special place.
type Topic int

// The topics.
const (
	AboutDesign        Topic = iota + 1 // how the groups are compared
	AboutPolling                        // whether the queries were answered
	AboutMissingMetric                  // something that is not exported
)

// Newf returns a finding whose text is formatted as by fmt.Sprintf.
func Newf(code string, standing Standing, format string, args ...any) Finding {
	return Finding{Code: code, Standing: standing, Text: fmt.Sprintf(format, args...)}
}

// InFull returns the finding's text, with its detail.
func (f Finding) InFull() string {
	if f.Detail == "" {
		return f.Text
	}
	return f.Text + ": " + f.Detail
}

// WithRemedy returns the finding with a remedy, formatted as by fmt.Sprintf.
func (f Finding) WithRemedy(format string, args ...any) Finding {
	f.Remedy = fmt.Sprintf(format, args...)
	return f
}

// About returns the finding with the hosts or routes that it concerns.
func (f Finding) About(subjects []string) Finding {
	f.Subjects = subjects
	return f
}

// SettlesIn returns the finding with the time that should settle it.
func (f Finding) SettlesIn(wait time.Duration) Finding {
	f.Wait = wait
	return f
}

// SaysTheSame reports whether two findings have the same code, standing and text.
func (f Finding) SaysTheSame(other Finding) bool {
	return f.Code == other.Code && f.Standing == other.Standing && f.Text == other.Text
}

// Faults returns the findings that say why the data cannot support a verdict.
func Faults(findings []Finding) []Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool { return f.Standing != CannotTell })
}

// MostUrgentFirst returns a sorted copy, in which findings of equal standing keep their order.
func MostUrgentFirst(findings []Finding) []Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int {
		return b.Standing.Urgency() - a.Standing.Urgency()
	})
}

// WarningIf returns Warning if a condition holds, and Info otherwise.
func WarningIf(condition bool) Standing {
	if condition {
		return Warning
	}
	return Info
}
