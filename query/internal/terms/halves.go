package terms

import (
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/table"
)

// When a host's workers are split, a counter of crashes may have some series that name their half and others that
// do not, such as those of a master. So each side reads all of a host's series, and sorts them here.

// half says which half of a host's workers a series describes.
type half int

const (
	thisHalf   half = iota // or the whole host, if that is in one group
	otherHalf              // the series is none of this side's
	eitherHalf             // the series does not say
)

// halfLabelsOf returns the labels by which a signal's series are sorted here, and not by the server.
func (w Writer) halfLabelsOf(signal plan.Signal) []string {
	if signal.IsEvent() {
		return w.HalfLabels
	}
	return nil
}

// halfOf sorts a series of the application's own, as a side sees it.
func (w Writer) halfOf(s side, signal plan.Signal, labels plan.Labels) half {
	names := w.halfLabelsOf(signal)
	switch {
	case len(names) > 0 && !slices.ContainsFunc(names, labels.Has):
		return eitherHalf
	case s.selector.Matchers.Keep(func(label string) bool { return slices.Contains(names, label) }).Match(labels):
		return thisHalf
	}
	return otherHalf
}

// keeps reports whether a side stores a series. Both sides store the crashes of either half, for the View to count
// once. But the baseline's crashes do not count as watched for that, and restarts are the candidate's alone.
func (h half) keeps(side int, signal plan.Signal) bool {
	if h == eitherHalf {
		return side > 0 || !signal.Key.Is(fleet.CrashesCounted, fleet.Restarts)
	}
	return h == thisHalf
}

// externalOwners returns the hosts that another exporter's series describes in a step.
func externalOwners(signal plan.Signal, aliases []*table.Alias, step int64) ([]*fleet.Host, half) {
	if !signal.WholeHost {
		if host := table.Owner(aliases, step); host != nil {
			return []*fleet.Host{host}, thisHalf
		}
		return nil, thisHalf
	}
	var hosts []*fleet.Host
	for _, alias := range table.Halves(aliases, step) {
		if eitherHalf.keeps(alias.Side, signal) {
			hosts = append(hosts, alias.Host)
		}
	}
	return hosts, eitherHalf
}
