package terms

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

// unreadTerms count the requests that the profile leaves out for lack of a label, and not for a label's value.
// An overflow series lacks all but its target's, so any other label that says whose it is may be absent too.
func (s side) unreadTerms() []Term {
	match := s.Workload.Match.Rename(s.ServerName)
	lenient := slices.Concat(match, s.matchers()).OrAbsent()
	var rates []string
	for _, label := range slices.Compact(s.Own().Names()) {
		ofLabel := func(m promql.Matchers) promql.Matchers {
			return m.Keep(func(name string) bool { return name == label })
		}
		if !ofLabel(s.Own()).Match(nil) && ofLabel(lenient).Match(nil) {
			others := lenient.Keep(func(name string) bool { return name != label })
			rates = append(rates, s.Total.Over("rate", plan.Count, s.RateWindow(), promql.OneOf(label, ""), others))
		}
	}
	if len(rates) == 0 {
		return nil
	}
	expr := promql.By("sum", s.hostLabels(), s.within("("+strings.Join(rates, " or ")+")")) + " > 0"
	return []Term{{Expr: expr, Batch: timeBatch, Store: func(found promapi.Series) {
		labels := plan.Labels(found.Labels)
		for _, split := range s.SplitValues {
			g := s.Table.Group(s.index, split)
			ours := !labels.Has(s.HostLabel) || g.Hosts[labels[s.HostLabel]] != nil
			if ours && (labels[s.Split] == split || !labels.Has(s.Split)) {
				if g.Unread == nil {
					g.Unread = &fleet.Series{}
				}
				s.Table.Add(g.Unread, found, s.Step.Seconds())
			}
		}
	}}}
}

// brokenTerms mark the hosts whose exporter was broken for a whole step. Its gauge may lack the requests' labels.
func (s side) brokenTerms() (terms []Term) {
	for _, w := range s.Working {
		working := promql.Over("max_over_time", promql.Series(w.Metric, s.matchers().OrAbsent()), s.RateWindow())
		expr := promql.By("max", append(s.hostLabels(), "instance"), s.onHosts(working)) + " == 0"
		terms = append(terms, Term{Expr: expr, Batch: timeBatch, Store: func(found promapi.Series) {
			found.Labels[s.HostLabel] = cmp.Or(found.Labels[s.HostLabel], found.Labels["instance"])
			s.Table.AddToHosts(s.index, found, fleet.Signal(w.Metric), 1)
		}})
	}
	return terms
}
