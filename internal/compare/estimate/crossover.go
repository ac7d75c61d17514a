package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const (
	purePeriod   = 0.9 // of each side's warm requests must come from one set of hosts, for a step to count
	countedShare = 0.6 // of the steps that have both sides warm must count
)

// crossover compares two sets of hosts that have exchanged sides, once or many times. It averages the
// change in the steps of one arrangement and in those of the other, so that the gap between the sets cancels.
type crossover struct {
	Design  // applies until both arrangements have enough steps
	view    *fleet.View
	first   map[string]bool // the hosts that were candidates in the first period
	outside [2]stepSet      // the steps that are not of the first arrangement, and those not of the other
	periods []fleet.Span    // runs of one arrangement
}

func newCrossover(v *fleet.View, cold stepSet, otherwise Design) (*crossover, bool) {
	moved := func(m *fleet.Member) bool { return v.Baseline.Hosts[m.Name] != nil }
	if !slices.ContainsFunc(v.Sides[candidate].Members, moved) {
		return nil, false
	}
	d := &crossover{Design: otherwise, view: v, first: usualCandidates(v)}
	d.outside = [2]stepSet{newStepSet(v.Data), newStepSet(v.Data)}
	var warm, counted, uncounted, turn int
	for step := v.Data.From; step < v.Data.To; step++ {
		arrangement, bothWarm := d.arrangementAt(step)
		for half, outside := range d.outside {
			outside.set(step, half != arrangement || cold.has(step))
		}
		switch {
		case !bothWarm:
			continue
		case arrangement < 0:
			warm, uncounted = warm+1, uncounted+1
			continue
		case len(d.periods) == 0 || arrangement != turn:
			d.periods, turn = append(d.periods, fleet.Between(step, step)), arrangement
		}
		d.periods[len(d.periods)-1].To = step + 1
		warm, counted, uncounted = warm+1, counted+1, 0
	}
	// If the latest steps fit neither arrangement, hosts have come that a crossover would not see.
	return d, len(d.periods) > 1 && uncounted <= MinSteps && float64(counted) >= countedShare*float64(warm)
}

// usualCandidates returns the hosts that were most often the warm candidates together.
func usualCandidates(v *fleet.View) map[string]bool {
	members, steps, usual := v.Sides[candidate].Members, map[string]int{}, ""
	warm := make([]byte, len(members))
	for step := v.Data.From; step < v.Data.To; step++ {
		if v.Sides[baseline].Warm.At(step) > 0 && v.Sides[candidate].Warm.At(step) > 0 {
			for i, m := range members {
				warm[i] = 0
				if m.WarmAt(step) {
					warm[i] = 1
				}
			}
			steps[string(warm)]++
			if steps[string(warm)] > steps[usual] {
				usual = string(warm)
			}
		}
	}
	names := map[string]bool{}
	for i := range len(usual) {
		names[members[i].Name] = usual[i] == 1
	}
	return names
}

// arrangementAt returns 0 if the first set are the candidates in a step, 1 if they are the baseline, or -1.
func (d *crossover) arrangementAt(step int64) (arrangement int, bothWarm bool) {
	var ofFirst, swapped [2]float64 // shares of each side's warm requests
	for side, g := range d.view.Sides {
		all := g.Warm.At(step)
		if !(all > 0) {
			return -1, false
		}
		for _, m := range g.Members {
			share := m.Requests.At(step) / all
			if m.WarmAt(step) && d.first[m.Name] {
				ofFirst[side] += share
			} else if m.WarmAt(step) && d.view.Sides[1-side].Hosts[m.Name] != nil {
				swapped[side] += share
			}
		}
	}
	switch {
	case min(ofFirst[candidate], swapped[baseline]) >= purePeriod:
		return 0, true
	case min(ofFirst[baseline], swapped[candidate]) >= purePeriod:
		return 1, true
	}
	return -1, true
}

// periodsIn counts the periods that have enough steps in a span.
func (d *crossover) periodsIn(steps fleet.Span) (n int) {
	for _, period := range d.periods {
		if period.Within(steps).Steps() >= MinSteps {
			n++
		}
	}
	return n
}

func (d *crossover) Name() fleet.Design {
	if d.periodsIn(d.view.Data) < 2 {
		return d.Design.Name()
	}
	return fleet.Crossover
}

func (d *crossover) frame() lifecycle.Frame {
	frame := d.Design.frame()
	frame.Swaps = true
	return frame
}

func (d *crossover) notes(mean *method) []result.Finding {
	last := format.Clock(d.view.Time(d.periods[len(d.periods)-2].To), d.view.Zone)
	if d.Name() != fleet.Crossover {
		return append(d.Design.notes(mean), result.Newf("swap_too_young", result.Info,
			"The groups were swapped at %s; that counts once both have been warm for %d steps", last, MinSteps))
	}
	return []result.Finding{designNote("design_crossover",
		"Design: crossover. The groups were swapped (%s, last at %s), so differences between the hosts cancel out",
		format.Count(len(d.periods)-1, "swap", "swaps"), last)}
}

func (d *crossover) newEstimator(grain int64) estimator {
	e := &arrangements{}
	for half := range e.halves {
		e.halves[half] = paired{window: d.view.Data, grain: grain, skip: d.outside[half]}
	}
	return e
}

func (d *crossover) allowForHosts(e *Estimate, m *method, sides Spans) {
	if !e.swapped {
		d.Design.allowForHosts(e, m, sides)
		return
	}
	whole := fleet.Between(d.view.Data.From, sides[candidate].To)
	periods, prior := d.periodsIn(sides[candidate]), restartSpread
	prior.SD /= math.Sqrt(float64(max(periods/2, 1)))
	// A single period carries the whole effect of its restarts. The mean of two halves it.
	e.HostMargin = m.hostMargin(d.changes(m.hosts, whole), prior) / float64(min(max(periods, 1), 2))
}

// changes returns the spread of the hosts' own changes, within each set.
func (d *crossover) changes(h *hostLevels, steps fleet.Span) stats.Spread {
	sets := map[bool][]stats.Host{}
	h.eachChange(Spans{steps, steps}, func(m *fleet.Member, change stats.Host) {
		sets[d.first[m.Name]] = append(sets[d.first[m.Name]], change)
	})
	return stats.HostSpread(sets[true], sets[false])
}

func (d *crossover) forecast(e Estimate, room float64, mean *method, to int64) Forecast {
	if !e.swapped {
		young := d.periods[len(d.periods)-1].Steps()
		return Forecast{Need: MoreTime, Wait: d.view.Duration(max(MinSteps-young, 1))}
	}
	spread := d.changes(mean.hosts, fleet.Between(d.view.Data.From, to))
	f := waitOr(Swap, e, room, mean, d.view.Step, spread, restartSpread)
	f.Hosts = 0 // another swap is the cheaper remedy
	return f
}

// arrangements is the estimator for a crossover. It has a paired one for each arrangement of the hosts.
type arrangements struct {
	halves [2]paired
	means  [2][]float64
}

func (x *arrangements) load(pairs []pair) {
	for half := range x.halves {
		x.halves[half].load(pairs)
	}
}

func (x *arrangements) change(sides Spans, of statistic) Estimate {
	return x.combine(sides, func(p *paired, steps Spans) Estimate { return p.change(steps, of) })
}

func (x *arrangements) estimate(sides Spans, of statistic, alpha float64) Estimate {
	return x.combine(sides, func(p *paired, steps Spans) Estimate { return p.estimate(steps, of, alpha) })
}

// combine averages the two arrangements. A span that has only one of them is
// corrected by the gap between the sets of hosts, if the window so far shows it.
func (x *arrangements) combine(sides Spans, measure func(*paired, Spans) Estimate) Estimate {
	both := func(steps Spans) (a, b Estimate, enough bool) {
		a, b = measure(&x.halves[0], steps), measure(&x.halves[1], steps)
		return a, b, min(a.Steps, b.Steps) >= MinSteps && finite(a.LogRatio+b.LogRatio)
	}
	a, b, enough := both(sides)
	if enough {
		return x.average(a, b)
	}
	half, whole := 0, fleet.Between(x.halves[0].window.From, sides[candidate].To)
	if b.Steps > a.Steps {
		half = 1
	}
	a, b, enough = both(Spans{whole, whole})
	e := measure(&x.halves[half], sides)
	if enough {
		e.Correction, e.swapped = [2]float64{1, -1}[half]*(a.LogRatio-b.LogRatio)/2, true
		e.LogRatio -= e.Correction
		e.NoiseMargin = math.Hypot(e.NoiseMargin, math.Hypot(a.NoiseMargin, b.NoiseMargin)/2)
	}
	return e
}

// average gives both arrangements the same weight. Its correction is what their different lengths add.
func (x *arrangements) average(a, b Estimate) Estimate {
	e := Estimate{Steps: a.Steps + b.Steps, weight: a.weight + b.weight, swapped: true}
	e.LogRatio, e.NoiseMargin = (a.LogRatio+b.LogRatio)/2, math.Hypot(a.NoiseMargin, b.NoiseMargin)/2
	e.standardError = math.Hypot(a.standardError, b.standardError) / 2
	for side := range e.Value {
		e.Value[side] = (a.weight*a.Value[side] + b.weight*b.Value[side]) / e.weight
		e.Count[side] = a.Count[side] + b.Count[side]
		x.means[side] = zeroed(x.means[side], len(a.means[side]))
		for i := range x.means[side] {
			x.means[side][i] = (a.weight*a.means[side][i] + b.weight*b.means[side][i]) / e.weight
		}
	}
	e.Correction, e.means = logRatio(e.Value)-e.LogRatio, x.means
	return e
}
