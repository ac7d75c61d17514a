package query

import (
	"context"
	"errors"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/lifecycle"
	"jitdash/query/internal/plan"
)

// loadEarlier reads the time before the switch, once for each discovery, with a poller of its own.
func (p *Poller) loadEarlier(ctx context.Context) error {
	found := p.plan.Switch
	if found == nil || p.earlierOf == found {
		return nil
	}
	var earlier *Poller
	if found.HasHistory() {
		reads := p.plan.Earlier()
		earlier = &Poller{client: p.client, plan: reads, fetcher: newFetcher(p.client.api, reads)}
		// A restart shows up to three steps late.
		until := slices.MinFunc([]time.Time{found.By.Add(fleet.CurrentSteps * p.plan.Step), p.until}, time.Time.Compare)
		earlier.setWindow(later(found.AlikeSince, found.After.Add(-plan.MostHistory)), until)
		if err := earlier.load(ctx, everything, nil); err != nil {
			return err
		}
		if faults, _ := earlier.caveats(); len(faults) > 0 {
			return errors.New(faults[0])
		}
	}
	p.earlier, p.earlierOf = earlier, found
	p.fetcher.fetches++
	return nil
}

// addHistory gives each snapshot its switch, and each of its groups the time before.
func (p *Poller) addHistory(snapshots []*fleet.Snapshot) {
	found := p.plan.Switch
	if found == nil {
		return
	}
	pasts := make([]*fleet.Snapshot, len(snapshots))
	if p.earlier != nil && p.earlierOf == found {
		pasts = p.earlier.Snapshots()
	}
	for i, s := range snapshots {
		past, shown := pasts[i], false
		if s.Switched = found.After; past != nil && found.By.After(found.After) {
			cell := fleet.Between(s.StepAt(found.After), s.StepAt(found.By)+fleet.CurrentSteps)
			if at, ok := lifecycle.FirstRenewal(past, cell); ok {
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
func (p *Poller) lookForSwitch() {
	since := fleet.Between(p.plan.StepOf(p.plan.Newest.UnixMilli())-fleet.CurrentSteps, p.loaded.To).Last(rediscoverPause)
	if len(p.plan.Sides) == 1 || since.Steps() <= fleet.CurrentSteps+1 {
		return
	}
	for _, s := range p.fetcher.table.Snapshots(fleet.Snapshot{From: since.From, To: since.To}) {
		if lifecycle.AnyUpgrade(s) {
			p.sightings.suspect(p.until, p.plan.Step)
		}
	}
}
