package estimate

import (
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

// groups compares two sets of hosts that run at the same time. Load cancels, and differences between the hosts
// do not. The designs that correct for those build on this one.
type groups struct {
	view  *fleet.View
	cold  stepSet
	prior stats.Prior // of the differences between identical hosts
}

func (d groups) Name() fleet.Design     { return fleet.Groups }
func (d groups) Window() fleet.Span     { return d.view.Data }
func (d groups) Watched(to int64) Spans { return d.Latest(to, to-d.view.Data.From) }
func (d groups) Timed(to int64) Spans   { return d.Watched(to) }
func (d groups) Running(int) bool       { return true }

func (d groups) Latest(to, steps int64) Spans {
	latest := fleet.Between(d.view.Data.From, to).Last(steps)
	return Spans{latest, latest}
}

func (d groups) Wording() result.Wording {
	return result.SideBySide(result.Group{Name: d.view.Baseline.Name}, result.Group{Name: d.view.Candidate.Name})
}

func (d groups) groupNames() [2]string { return [2]string{d.view.Baseline.Name, d.view.Candidate.Name} }

func (d groups) frame() lifecycle.Frame {
	sideAt := func(side int, _ int64) int { return side }
	return lifecycle.Frame{Window: d.Window(), Running: []int{baseline, candidate}, SideAt: sideAt}
}

func (d groups) newEstimator(grain int64) estimator {
	return &paired{window: d.view.Data, grain: grain, skip: d.cold}
}

func (d groups) allowForHosts(e *Estimate, m *method, sides Spans) {
	e.HostMargin = m.hostMargin(m.hosts.spread(sides), d.prior)
}

func (d groups) forecast(e Estimate, room float64, mean *method, to int64) Forecast {
	return waitOr(Swap, e, room, mean, d.view.Step, mean.hosts.spread(d.Timed(to)), d.prior)
}

func (d groups) hosts(side int) []*fleet.Member { return d.view.Sides[side].MembersIn(d.view.Data) }

func (d groups) notes(mean *method) []result.Finding {
	if mean.hosts.spread(d.Timed(d.view.To)).Freedom > 0 || len(d.hosts(baseline)) != 1 || len(d.hosts(candidate)) != 1 {
		return nil
	}
	return []result.Finding{result.Newf("host_spread_assumed", result.Info,
		"One host against one cannot show how much identical hosts differ, so %s is assumed (--host-spread). "+
			"Swap the groups to compare each host with itself", format.Setting(d.prior.SD))}
}
