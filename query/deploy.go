package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/choice"
	"jitdash/internal/compare/lifecycle"
	"jitdash/query/internal/plan"
)

// chooseDeploy sets the deploy around which one group is compared.
func (p *Poller) chooseDeploy(ctx context.Context) error {
	if p.plan.Deploy.IsZero() {
		deploys, err := p.findDeploys(ctx)
		if err != nil {
			return err
		}
		p.plan.Choices = withDeploys(p.plan.Choices, deploys)
		if len(deploys) == 0 {
			return &AmbiguousError{Choices: p.plan.Choices, Problem: "no deploy of " + p.plan.Application +
				" shows in the last 24h\nA deploy shows as most hosts restarting. Give its time instead: --deploy 14:05"}
		}
		p.plan.Deploy = deploys[0]
	}
	if p.plan.Began.After(p.plan.Deploy) {
		return fmt.Errorf("there is no data before the deploy at %s: it begins at about %s\n"+
			"Give a later --deploy, or an earlier --since",
			p.plan.Deploy.Format(time.RFC3339), p.plan.Began.Format(time.RFC3339))
	}
	if earliest := p.plan.Deploy.Add(-plan.DeployHistory); p.plan.Began.Before(earliest) || p.plan.BeganUnknown {
		p.plan.Began = earliest
	}
	return nil
}

// withDeploys returns the choices with the deploys in the last of them, or without that one if there are none.
func withDeploys(choices []choice.Choice, deploys []time.Time) []choice.Choice {
	choices, last := slices.Clone(choices), len(choices)-1
	if len(deploys) == 0 {
		return choices[:last]
	}
	choices[last].Deploys = deploys
	return choices
}

// findDeploys returns the start of each deploy of the last day, newest first.
func (p *Poller) findDeploys(ctx context.Context) ([]time.Time, error) {
	defer p.reset()
	p.setWindow(later(p.plan.Began, p.plan.Newest.Add(-day)), p.plan.Newest)
	if err := p.load(ctx, hostsOnly, nil); err != nil {
		return nil, err
	}
	return p.deploys(), nil
}

// deploys returns the start of each deploy in what is loaded of the window, newest first.
func (p *Poller) deploys() (starts []time.Time) {
	for _, snapshot := range p.fetcher.table.Snapshots(p.window(), nil, nil) {
		for _, deploy := range lifecycle.Deploys(snapshot) {
			starts = append(starts, deploy.Start())
		}
	}
	slices.SortFunc(starts, func(a, b time.Time) int { return b.Compare(a) })
	return slices.CompactFunc(starts, time.Time.Equal)
}
