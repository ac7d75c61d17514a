package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const mostHosts = 200 // that a forecast asks for

// groups compares two sets of hosts that run at the same time. Load cancels, and the luck of the hosts
// does not. The designs that take it out embed this one.
type groups struct{ *Study }

func (d groups) Name() fleet.Design           { return fleet.Groups }
func (d groups) Window() fleet.Span           { return d.Data }
func (d groups) Timed(to int64) Spans         { return d.Watched(to) }
func (d groups) Running(int) bool             { return true }
func (d groups) SideAt(side int, _ int64) int { return side }
func (d groups) Deploy() fleet.Span           { return fleet.Span{} }
func (d groups) Watched(to int64) Spans       { return d.Latest(to, to-d.Data.From) }

func (d groups) Latest(to, steps int64) Spans {
	latest := fleet.Between(d.Data.From, to).Last(steps)
	return Spans{latest, latest}
}

func (d groups) Notes() []result.Finding {
	if d.latency.spread(d.Timed(d.To)).Freedom > 0 || d.hostCount(baseline) != 1 || d.hostCount(candidate) != 1 {
		return nil
	}
	return []result.Finding{result.Newf("host_spread_assumed", result.Info,
		"One host against one cannot show how much identical hosts differ, so %s is assumed (--host-spread). "+
			"Swap the groups to compare each host with itself", format.Setting(d.prior.SD))}
}

func (d groups) hostCount(side int) int { return len(d.Sides[side].MembersIn(d.Data)) }

func (d groups) newEstimator(grain int64) estimator {
	return &paired{window: d.Data, grain: grain, skip: d.cold}
}

func (d groups) control(e *Estimate, m *method, sides Spans) {
	e.HostTerm = m.hosts.spread(sides).Term(d.prior, m.alpha, d.student)
}

func (d groups) forecast(e Estimate, to int64) Forecast {
	return d.timeOr(e, Forecast{Need: Swap}, d.latency.spread(d.Timed(to)), d.prior)
}

// timeOr returns the wait that would settle an estimate. If none would, it returns
// another step, with the number of hosts that would do instead, at a spread.
func (d groups) timeOr(e Estimate, step Forecast, spread stats.Spread, prior stats.Prior) Forecast {
	// The half-width at which the present estimate would be called either way.
	room := max(math.Abs(e.LogRatio)-LeastChange, NoChangeMargin-math.Abs(e.LogRatio))
	if wait, ok := d.timeToNarrow(e, room-e.HostTerm); ok {
		return Forecast{Need: MoreTime, Wait: wait}
	}
	// The host term must leave the time term a third of the room. More hosts tell the spread better, too.
	variance := (prior.Weight*prior.SD*prior.SD + spread.Squares) / (prior.Weight + spread.Freedom)
	sets := 2.0
	if math.IsInf(spread.Hosts[1], 0) {
		sets = 1
	}
	smaller := math.Round(min(spread.Hosts[0], spread.Hosts[1]))
	for hosts := smaller + 1; hosts <= mostHosts; hosts += 1 + math.Floor(hosts/10) {
		student := d.student.Quantile(prior.Weight+sets*(hosts-1), d.alpha)
		if student*math.Sqrt(variance*sets/hosts) < room*2/3 {
			step.Hosts = int(hosts)
			break
		}
	}
	return step
}

// timeToNarrow returns how long the time term takes to shrink to a half-width,
// if the noise goes on as it has.
func (d groups) timeToNarrow(e Estimate, halfWidth float64) (time.Duration, bool) {
	multiplier := func(steps int) float64 { return stats.Multiplier(min(steps, stats.MaxBlocks), d.alpha) }
	noise := e.TimeTerm / multiplier(e.Steps) * math.Sqrt(float64(e.Steps))
	for more := 1; more < fleet.MostSteps && d.Duration(int64(more)) <= LongestWait; more += 1 + more/8 {
		if steps := e.Steps + more; math.Hypot(multiplier(steps)*noise/math.Sqrt(float64(steps)), e.fixedNoise) < halfWidth {
			return d.Duration(int64(more)), true
		}
	}
	return 0, false
}
