package judge

import "jitdash/internal/compare/estimate"

// BothFailing catches an outage that the sides share, which no ratio shows. Amount is the
// share of the candidate's requests that failed lately.
const BothFailing Code = "both_failing"

const failingShare = 0.20

var failingRule = rule{code: BothFailing, check: func(m *moment) (Standing, Evidence) {
	r := m.Responses.ErrorCounts(m.Latest(m.to, RecentLength))
	failing := r.Value[candidate] >= failingShare && r.Events[candidate] >= estimate.LeastErrors
	if failing && !r.Exceeds(candidate, suspectFactor) {
		return Suspect, Evidence{Amount: r.Value[candidate]}
	}
	return pass()
}}
