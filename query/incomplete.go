package query

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// incompleteRead is some steps that were read with something missing.
type incompleteRead struct {
	fleet.Span
	reason   string
	optional bool // the verdict can do without what is missing
}

// incompleteReads are in the order in which they were last tried.
type incompleteReads []incompleteRead

// replace forgets what was missing from the steps just read, and adds what the new replies missed.
// Neighbours are merged up to a slice's length, so that a long fault does not leave one for each refresh.
func (reads incompleteReads) replace(read fleet.Span, missed incompleteReads, slice int64) incompleteReads {
	var kept, merged incompleteReads
	for _, r := range reads {
		for _, rest := range []fleet.Span{fleet.Between(r.From, read.From), fleet.Between(read.To, r.To)} {
			rest = rest.Within(r.Span)
			if rest.Steps() > 0 {
				kept = append(kept, incompleteRead{rest, r.reason, r.optional})
			}
		}
	}
	for _, r := range append(kept, missed...) {
		i := slices.IndexFunc(merged, func(q incompleteRead) bool {
			touches := q.To >= r.From && r.To >= q.From
			return q.optional == r.optional && touches && hull(r.Span, q.Span).Steps() <= max(slice, r.Steps(), q.Steps())
		})
		if i < 0 {
			merged = append(merged, r)
		} else {
			merged[i].Span = hull(r.Span, merged[i].Span)
		}
	}
	return merged
}

// reach reports whether any of them ends at a step or later.
func (reads incompleteReads) reach(end int64) bool {
	return slices.ContainsFunc(reads, func(r incompleteRead) bool { return r.To >= end })
}

// toRetry returns the steps whose turn it is to be read again, once the steps before end
// are whole. Rereading more would load a server most when it is in trouble.
func (reads incompleteReads) toRetry(end int64) (fleet.Span, bool) {
	if reads.reach(end) {
		reads = slices.DeleteFunc(slices.Clone(reads), func(r incompleteRead) bool { return r.optional })
	}
	if len(reads) == 0 || reads.reach(end) {
		return fleet.Span{}, false
	}
	return reads[0].Span, true
}
