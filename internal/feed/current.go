package feed

import (
	"time"

	"jitdash/internal/format"
	"jitdash/model"
)

// Expired reports whether the time that the monitor gave the report has run out.
func (u Update) Expired(now time.Time) bool { return !u.FreshUntil.IsZero() && now.After(u.FreshUntil) }

// Stale reports whether there are numbers that are no longer current.
func (u Update) Stale(now time.Time) bool {
	return u.Report != nil && (u.Fault != nil || u.Expired(now))
}

// Current returns what may be shown, saved or acted on now: no verdict outlives
// its data, not even ROLL BACK. It has no results while there are no numbers.
func (u Update) Current(now time.Time) model.Report {
	switch {
	case u.Report == nil:
		return model.Report{}
	case u.Stale(now):
		return u.Report.Withheld(u.Trouble(now))
	}
	return *u.Report
}

// Trouble says why there is no current data, and since when, in now's time zone.
func (u Update) Trouble(now time.Time) string {
	since := func(t time.Time) string {
		length := max(now.Sub(t), 0)
		if length >= 10*time.Minute {
			length = length.Truncate(time.Minute)
		}
		return "for " + format.Duration(length) + ", since " + t.In(now.Location()).Format(time.TimeOnly)
	}
	switch {
	case u.Fault != nil && (u.MustChoose || u.Fault.Since.IsZero() || now.Sub(u.Fault.Since) < time.Second):
		return u.Fault.Summary
	case u.Fault != nil:
		return "failing " + since(u.Fault.Since) + ": " + u.Fault.Summary
	case u.View.Paused:
		return "paused: no new data " + since(u.Polled) + "; space resumes"
	}
	return "no answer " + since(u.Polled)
}
