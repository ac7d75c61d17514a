package judge

import (
	"cmp"
	"math"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// mostUnread is the share of a group's requests that may go unread, if the other group's do too.
const mostUnread = 0.02

// queries withholds the verdict while anything that is exported could not be read. A breach in
// the data that did arrive still stands.
var queries = &check{
	code: "queries", title: "queries", looksFor: "a failed query, a partial reply or unread requests",
	run: func(j *Judgement) result.Finding {
		var texts []string
		for _, fault := range result.Faults(j.study.Findings) {
			texts = append(texts, fault.Text)
		}
		f := ok()
		if texts != nil {
			f = cannotTell("%s", strings.Join(texts, "; "))
		} else if text := cmp.Or(j.unread(j.watched()), j.unread(j.latest(15*time.Minute))); text != "" {
			f = cannotTell("%s", text).WithRemedy("Their series lack the labels of a request, as an overflow series " +
				"does, so they may have failed. Raise the exporter's cardinality limit, or give it fewer label values")
		}
		f.Topic = result.AboutPolling
		return f
	},
}

// unread describes the requests that could not be read, if they are many, or if the
// candidate has so many more that its error rate would be higher had they failed.
func (j *Judgement) unread(steps estimate.Spans) string {
	if j.study.Baseline.Unread.Empty() && j.study.Candidate.Unread.Empty() {
		return ""
	}
	var unread, all [2]float64
	for i, side := range j.study.Sides {
		read, _ := side.Requests.Sum(steps[i])
		unread[i], _ = side.Unread.Sum(steps[i])
		all[i] = max(read+unread[i], 1)
	}
	// surelyAbove allows for three standard deviations of a count whose usual value is itself a count.
	surelyAbove := func(side int, share float64) bool {
		usual := share * all[side]
		return unread[side] > usual+3*math.Sqrt(1+usual*(1+all[side]/all[1-side]))
	}
	for _, side := range []int{candidate, baseline} {
		share, theirs := unread[side]/all[side], unread[1-side]/all[1-side]
		if share > mostUnread && surelyAbove(side, 0) ||
			side == candidate && share > theirs+estimate.ErrorGap && surelyAbove(side, theirs) {
			return format.Rate(share) + " of the requests of " + j.words.Hosts[side] + " could not be read"
		}
	}
	return ""
}
