package report

import (
	"cmp"
	"slices"

	"jitdash/model"
)

const maxEvents = 12

// events lists what happened.
func (s *section) events() {
	// Both halves of a host's workers may have the same event.
	events := slices.CompactFunc(slices.Clone(s.result.Events), func(a, b model.Event) bool {
		return a.Time.Equal(b.Time) && a.Text == b.Text && a.Side != b.Side
	})
	dropped := leftOut(events)
	var items []string
	for i, e := range events {
		if !dropped[i] {
			items = append(items, e.Time.UTC().Format("Jan 2 15:04:05 ")+flagged(e.Severity, e.Text))
		}
	}
	s.listUnder("Events (UTC)", items)
	s.omitted(len(dropped), "more event between these", "more events between these")
}

// leftOut picks the events that give way in a long list: routine ones first, and from the middle outwards.
// The first of each kind stays, since it dates the trouble, and so does the last.
func leftOut(events []model.Event) map[int]bool {
	var order []int
	for i, e := range events {
		alike := func(other model.Event) bool {
			return other.Kind == e.Kind && other.Side == e.Side && other.Verdict == e.Verdict
		}
		if slices.ContainsFunc(events[:i], alike) && slices.ContainsFunc(events[i+1:], alike) {
			order = append(order, i)
		}
	}
	fromMiddle := func(i int) int { return max(2*i-len(events), len(events)-2*i) }
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(events[a].Severity.Urgency()-events[b].Severity.Urgency(), fromMiddle(a)-fromMiddle(b))
	})
	dropped := map[int]bool{}
	for _, i := range order[:min(len(order), max(len(events)-maxEvents, 0))] {
		dropped[i] = true
	}
	return dropped
}
