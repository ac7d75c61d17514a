package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/lifecycle"
	"jitdash/query/internal/plan"
)

// chooseDeploy sets the deploy around which one group is compared. Unless a deploy was
// asked for, it only offers those that it finds, along with whatever groups there are.
func (p *Poller) chooseDeploy(ctx context.Context) error {
	if p.plan.Deploy.IsZero() {
		deploys, err := p.findDeploys(ctx)
		if err != nil {
			return err
		}
		last := len(p.plan.Choices) - 1
		if len(deploys) == 0 {
			p.plan.Choices = p.plan.Choices[:last]
		} else {
			p.plan.Choices[last].Deploys = deploys
		}
		if !p.plan.Options.FindDeploy || len(deploys) == 0 {
			problem := whyNoComparison(p.plan)
			return &AmbiguousError{Problem: problem, Choices: p.plan.Choices}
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

func whyNoComparison(p *plan.Plan) string {
	application, choices := p.Application, p.Choices
	switch {
	case p.Unseen != "" && !p.Options.FindDeploy:
		return "no candidate of " + application + " shows, and some of its targets cannot be read\n" + p.Unseen
	case p.Options.FindDeploy:
		return "no deploy of " + application + " shows in the last 24h\n" +
			"A deploy shows as most hosts restarting. Give its time instead: --deploy 14:05"
	case len(choices) == 0:
		return application + " has only one group, and no deploy shows in the last 24h\n" +
			`Label the two groups, as in variant="interp" and variant="yjit". ` +
			"With the probe, run the JIT on only some hosts, or split their workers with JITDASH_SPLIT=yjit. " +
			"Or give a time to compare around: --deploy 14:05"
	case len(choices[0].Groups) == 0:
		return application + " has only one group; choose a deploy to compare around:"
	}
	return "no group of " + application + " looks like a candidate; choose what to compare:"
}

// findDeploys returns the start of each deploy of the last day, newest first.
func (p *Poller) findDeploys(ctx context.Context) ([]time.Time, error) {
	defer p.reset()
	p.setWindow(later(p.plan.Began, p.plan.Newest.Add(-day)), p.plan.Newest)
	if err := p.load(ctx, hostsOnly, nil); err != nil {
		return nil, err
	}
	var starts []time.Time
	for _, snapshot := range p.Snapshots() {
		for _, deploy := range lifecycle.Deploys(snapshot) {
			starts = append(starts, deploy.Start())
		}
	}
	slices.SortFunc(starts, func(a, b time.Time) int { return b.Compare(a) })
	return slices.CompactFunc(starts, time.Time.Equal), nil
}
