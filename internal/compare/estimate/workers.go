package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	sharedTraffic = 0.8  // of each side's requests must come from hosts that serve both
	unevenSplit   = 0.05 // by which the candidate's share of the requests may miss its share of the workers
)

// workers compares the workers of each host with the others of the same host.
type workers struct{ groups }

// splitsWorkers reports whether the same hosts serve both sides at once, for longer than a rolling restart does.
func splitsWorkers(v *fleet.View) bool {
	var all, shared [2]float64
	for side, g := range v.Sides {
		all[side], _ = g.Requests.Sum(v.Data)
		for _, m := range g.Members {
			twin := v.Sides[1-side].Hosts[m.Name]
			requests, first := m.Requests.Stored(v.Data)
			for i := 0; twin != nil && i < len(requests); i++ {
				if requests[i] > 0 && twin.Signals[fleet.Requests].Has(first+int64(i)) {
					shared[side] += float64(requests[i])
				}
			}
		}
	}
	if v.ByWorker && !(min(all[baseline], all[candidate]) > 0) {
		return true // it is too early to tell by the requests
	}
	lasting := v.ByWorker || v.Data.Steps() > 2*fleet.CurrentSteps
	return lasting && shared[baseline] > 0 && shared[candidate] > sharedTraffic*all[candidate]
}

func (d workers) Name() fleet.Design { return fleet.Workers }

func (d workers) notes(*method) []result.Finding {
	notes := []result.Finding{designNote("design_workers",
		"Design: workers. Each host is compared with itself. Both halves share a queue, so total time "+
			"understates a gain; confirm memory, crashes and capacity on whole hosts")}
	var requests, counts [2]float64
	for _, m := range d.hosts(candidate) {
		if twin := d.view.Sides[baseline].Index(m.Name); twin >= 0 {
			for side, half := range [2]*fleet.Member{d.view.Sides[baseline].Members[twin], m} {
				served, _ := half.Requests.Sum(d.view.Data)
				requests[side] += served
				counts[side] += half.WorkerCount(d.view.Memory, d.view.To)
			}
		}
	}
	share, fair := requests[candidate]/(requests[baseline]+requests[candidate]), 0.5
	if min(counts[baseline], counts[candidate]) > 0 {
		fair = counts[candidate] / (counts[baseline] + counts[candidate])
	}
	if math.Abs(share-fair) > unevenSplit && min(requests[baseline], requests[candidate]) >= MinRequests {
		notes = append(notes, result.Newf("uneven_split", result.Warning,
			"The candidate's workers take %s of the requests. A server that favours some workers sends the halves "+
				"unequal traffic: give them slots in the order ABBA BAAB", format.Percent(share)))
	}
	return notes
}

// allowForHosts corrects for hosts that divide their requests differently from the others, or not at all.
func (d workers) allowForHosts(e *Estimate, m *method, sides Spans) {
	if own := m.hosts.changes(sides, betweenSides); own.known {
		m.correct(e, own.gap, own.spread)
	} else {
		d.groups.allowForHosts(e, m, sides)
	}
}

func (d workers) forecast(e Estimate, mean *method, to int64) Forecast {
	return waitOr(MoreHosts, e, mean, d.view.Step, mean.hosts.changes(d.Timed(to), betweenSides).spread, restartSpread)
}
