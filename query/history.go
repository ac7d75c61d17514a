package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/query/internal/plan"
)

// history is the time before a switch. It is read once for each discovery, with a poller of its own.
type history struct {
	of     *plan.Switch
	poller *Poller // nil if no hosts were there before
}

func (h *history) lacks(found *plan.Switch) bool { return found != nil && found != h.of }

func (h *history) load(ctx context.Context, p *Poller) error {
	found := p.plan.Switch
	if !h.lacks(found) {
		return nil
	}
	var earlier *Poller
	if found.HasHistory() {
		reads := p.plan.Earlier()
		earlier = &Poller{client: p.client, plan: reads, fetcher: newFetcher(p.client, reads)}
		// A restart shows up to three steps late.
		until := slices.MinFunc([]time.Time{found.By.Add(fleet.CurrentSteps * p.plan.Step), p.until}, time.Time.Compare)
		earlier.setWindow(later(found.AlikeSince, found.After.Add(-plan.MostHistory)), until)
		if err := earlier.load(ctx, everything, nil); err != nil {
			return err
		}
		if faults := result.Faults(earlier.findings()); len(faults) > 0 {
			return errors.New(faults[0].Text)
		}
	}
	h.poller, h.of = earlier, found
	p.fetcher.fetches++
	return nil
}

// addTo gives each snapshot its switch, and each of its groups the time before.
func (h *history) addTo(snapshots []*fleet.Snapshot, found *plan.Switch) {
	if found == nil {
		return
	}
	pasts := make([]*fleet.Snapshot, len(snapshots))
	if h.poller != nil && h.of == found {
		pasts = h.poller.Snapshots()
	}
	for i, s := range snapshots {
		past, shown := pasts[i], false
		s.Switched = found.After
		if past != nil && found.By.After(found.After) {
			cell := fleet.Between(s.StepAt(found.After), s.StepAt(found.By)+fleet.CurrentSteps)
			if at, ok := lifecycle.FirstRestart(past, cell); ok {
				s.Switched, shown = at, true
			}
		}
		if found.Relabelled && !shown {
			s.Switched = time.Time{} // nothing restarted: the labels were put on groups that may have differed all along
			continue
		}
		step := s.StepAt(s.Switched)
		if !found.ByLabel {
			s.From = min(max(s.From, step), s.To)
		}
		if past != nil {
			s.History = fleet.Between(past.From, min(step-1, past.To)).Last(s.Steps(plan.MostHistory))
			s.Baseline.Before, s.Candidate.Before = past.Baseline, past.Candidate
		}
	}
}

// lookForSwitch brings discovery forward if the candidate's hosts have just begun to run another Ruby or JIT.
func (s *rediscovery) lookForSwitch(f *fetcher, to int64, now time.Time) {
	since := fleet.Between(f.plan.StepOf(f.plan.Newest.UnixMilli())-fleet.CurrentSteps, to).Last(rediscoverPause)
	if !f.plan.OneSided() && since.Steps() > fleet.CurrentSteps+1 &&
		slices.ContainsFunc(f.table.Snapshots(since, nil, nil), lifecycle.AnyUpgrade) {
		s.bringForward(now, f.plan.Step)
	}
}
