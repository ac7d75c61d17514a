package terms

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// queueTerms add up how long each host's requests waited. A job's wait is its queue's, and says nothing of a host.
func (s side) queueTerms() []Term {
	queue := s.Timings[fleet.QueueTime]
	if !queue.Mean.Exists() || s.Kind != profile.Web {
		return nil
	}
	expr := promql.By("sum", s.hostLabels(), s.within(s.rate(queue.Mean, plan.Sum, queue.Match)))
	return []Term{{Expr: expr, Batch: timeBatch, Store: func(found promapi.Series) {
		s.Table.AddToHosts(s.index, found, fleet.QueueSeconds, queue.Mean.Scale*s.Step.Seconds())
	}}}
}
