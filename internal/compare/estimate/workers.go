package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const (
	sharedTraffic = 0.8  // of each side's requests must come from hosts that serve both
	unevenSplit   = 0.05 // by which the candidate's share of the requests may miss its share of the workers
	unevenOdds    = 100  // against such a miss being chance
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
	lasting := v.ByWorker || v.Data.Steps() > 2*fleet.CurrentSteps
	if !(min(all[baseline], all[candidate]) > 0) { // an idle half still has its counters
		return v.ByWorker || lasting && shared[baseline]+shared[candidate] > sharedTraffic*(all[baseline]+all[candidate])
	}
	return lasting && shared[baseline] > 0 && shared[candidate] > sharedTraffic*all[candidate]
}

func (d workers) Name() fleet.Design { return fleet.Workers }

func (d workers) notes(*method) []result.Finding {
	notes := []result.Finding{designNote("design_workers",
		"Design: workers. Each host is compared with itself. Both halves share a queue, so total time "+
			"understates a gain; confirm memory, crashes and capacity on whole hosts")}
	t := d.view.SplitTraffic(MinRequests)
	before, after := t.Requests[baseline], t.Requests[candidate]
	share := after / (before + after)
	fair := min(max(share, t.FairLow), t.FairHigh)
	if math.Abs(share-fair) > unevenSplit && stats.OddsOfDifferentRates(before, after, fair) > unevenOdds {
		notes = append(notes, result.Newf("uneven_split", result.Warning,
			"The groups get unequal traffic: the candidate's workers served %s of the requests, where %s would be even. "+
				"At light load a server may favour its first workers: send more requests at once, or compare whole hosts",
			format.Percent(share), format.Percent(fair)))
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

func (d workers) forecast(e Estimate, room float64, mean *method, to int64) Forecast {
	own := mean.hosts.changes(d.Timed(to), betweenSides)
	return waitOr(MoreHosts, e, room, mean, d.view.Step, own.spread, restartSpread)
}
