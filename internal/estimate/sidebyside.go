package estimate

import (
	"math"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

const mostHosts = 200 // that a forecast asks for

// sideBySide compares two groups that run at the same time, so that load cancels.
type sideBySide struct{ view *fleet.View }

func (d sideBySide) Name() DesignName                     { return SideBySide }
func (d sideBySide) Window() fleet.Span                   { return d.view.Data }
func (d sideBySide) Timed(to int64) Spans                 { return d.Watched(to) }
func (d sideBySide) Running(int) bool                     { return true }
func (d sideBySide) SideAt(side int, _ int64) int         { return side }
func (d sideBySide) Deploy() fleet.Span                   { return fleet.Span{} }
func (d sideBySide) hostShare(*hostLevels, Spans) float64 { return 1 }

func (d sideBySide) Watched(to int64) Spans { return d.Latest(to, to-d.view.Data.From) }

func (d sideBySide) Latest(to, steps int64) Spans {
	latest := fleet.Between(d.view.Data.From, to).Last(steps)
	return Spans{latest, latest}
}

func (d sideBySide) Caveats() []Caveat {
	for _, g := range d.view.Sides {
		if len(g.MembersIn(d.Window())) != 1 {
			return nil
		}
	}
	return []Caveat{{Code: SpreadAssumed}}
}

func (d sideBySide) newEstimator(grain int64) estimator {
	return &paired{window: d.Window(), grain: grain}
}

func (d sideBySide) forecast(s *Study, e Estimate, to int64) Forecast {
	// The half-width at which the present estimate would be called either way.
	room := max(math.Abs(e.LogRatio)-LeastChange, NoChangeMargin-math.Abs(e.LogRatio))
	if wait, ok := d.timeToNarrow(e, room-e.HostTerm); ok {
		return Forecast{Need: MoreTime, Wait: wait}
	}
	return Forecast{Need: MoreHosts, Hosts: hostsToNarrow(s.latency.spread(d.Timed(to)), room)}
}

// timeToNarrow returns how long the time term takes to shrink to a half-width,
// if the noise goes on as it has.
func (d sideBySide) timeToNarrow(e Estimate, halfWidth float64) (time.Duration, bool) {
	multiplier := func(steps int) float64 { return stats.Multiplier(min(steps, stats.MaxBlocks), overallAlpha) }
	noise := e.TimeTerm / multiplier(e.Steps) * math.Sqrt(float64(e.Steps))
	for more := 1; more < fleet.MostSteps && d.view.Duration(int64(more)) <= LongestWait; more += 1 + more/8 {
		if steps := e.Steps + more; multiplier(steps)*noise/math.Sqrt(float64(steps)) < halfWidth {
			return d.view.Duration(int64(more)), true
		}
	}
	return 0, false
}

// hostsToNarrow returns the size of group at which the host term leaves the time
// term a third of a half-width, or 0 if none within reason does.
func hostsToNarrow(spread stats.Spread, halfWidth float64) int {
	smaller := int(min(spread.Hosts[baseline], spread.Hosts[candidate]) + 0.5)
	for hosts := smaller + 1; hosts > 0 && hosts <= mostHosts; hosts++ {
		if spread.Hosts = [2]float64{float64(hosts), float64(hosts)}; spread.Term() < halfWidth*2/3 {
			return hosts
		}
	}
	return 0
}
