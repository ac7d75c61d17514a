package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const (
	purePeriod    = 0.9 // of each side's warm requests must come from one set of hosts, for a step to count
	countedShare  = 0.6 // of the steps that have both sides warm must count
	averagedAfter = 4   // periods, from which the hosts' luck and the noise are independent
)

// crossover compares two sets of hosts that have exchanged sides, once or many times. It averages the
// change in the steps of one arrangement and in those of the other, so that the gap between the sets cancels.
// Until both have enough steps, the design that it embeds applies.
type crossover struct {
	Design
	*fleet.View
	study   *Study
	first   map[string]bool // the hosts that were candidates in the first period
	outside [2]stepSet      // the steps that are not of the first arrangement, and those not of the other
	periods []fleet.Span    // runs of one arrangement
}

func newCrossover(s *Study, otherwise Design) (*crossover, bool) {
	moved := func(m *fleet.Member) bool { return s.Baseline.Hosts[m.Name] != nil }
	if !slices.ContainsFunc(s.Sides[candidate].Members, moved) {
		return nil, false
	}
	d := &crossover{Design: otherwise, View: s.View, study: s, first: usualCandidates(s.View)}
	d.outside = [2]stepSet{newStepSet(s.Data), newStepSet(s.Data)}
	var warm, counted, uncounted, turn int
	for step := s.Data.From; step < s.Data.To; step++ {
		arrangement, bothWarm := d.arrangementAt(step)
		for half, outside := range d.outside {
			outside.set(step, half != arrangement || s.cold.has(step))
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
	// Hosts that came since would go unseen.
	return d, len(d.periods) > 1 && uncounted <= LeastSteps && float64(counted) >= countedShare*float64(warm)
}

// usualCandidates returns the hosts that were most often the warm candidates together.
func usualCandidates(v *fleet.View) map[string]bool {
	members, steps, usual := v.Sides[candidate].Members, map[string]int{}, ""
	warm := make([]byte, len(members))
	for step := v.Data.From; step < v.Data.To; step++ {
		if v.Sides[baseline].Warm.At(step) > 0 && v.Sides[candidate].Warm.At(step) > 0 {
			for i, m := range members {
				if warm[i] = 0; m.WarmAt(step) {
					warm[i] = 1
				}
			}
			if steps[string(warm)]++; steps[string(warm)] > steps[usual] {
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
	for side, g := range d.Sides {
		all := g.Warm.At(step)
		if !(all > 0) {
			return -1, false
		}
		for _, m := range g.Members {
			if share := m.Requests.At(step) / all; m.WarmAt(step) && d.first[m.Name] {
				ofFirst[side] += share
			} else if m.WarmAt(step) && d.Sides[1-side].Hosts[m.Name] != nil {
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
		if period.Within(steps).Steps() >= LeastSteps {
			n++
		}
	}
	return n
}

func (d *crossover) Name() fleet.Design {
	if d.periodsIn(d.Data) < 2 {
		return d.Design.Name()
	}
	return fleet.Crossover
}

func (d *crossover) Notes() []result.Finding {
	last := format.Clock(d.Time(d.periods[len(d.periods)-2].To), d.Zone)
	if d.Name() != fleet.Crossover {
		return append(d.Design.Notes(), result.Newf("swap_too_young", result.Info,
			"The groups were swapped at %s; that counts once both have been warm for %d steps", last, LeastSteps))
	}
	return []result.Finding{designNote("design_crossover",
		"Design: crossover. The groups were swapped (%s, last at %s), so differences between the hosts cancel out",
		format.Count(len(d.periods)-1, "swap", "swaps"), last)}
}

func (d *crossover) newEstimator(grain int64) estimator {
	e := &exchanged{}
	for half := range e.halves {
		e.halves[half] = paired{window: d.Data, grain: grain, skip: d.outside[half]}
	}
	return e
}

func (d *crossover) control(e *Estimate, m *method, sides Spans) {
	if !e.exchanged {
		d.Design.control(e, m, sides)
		return
	}
	whole := fleet.Between(d.Data.From, sides[candidate].To)
	periods, prior := d.periodsIn(sides[candidate]), ownControl
	prior.SD /= math.Sqrt(float64(max(periods/2, 1)))
	// One period alone has all the luck of its fresh processes. Two halve it.
	e.HostTerm = d.changes(m.hosts, whole).Term(prior, m.alpha, d.study.student) / float64(min(max(periods, 1), 2))
	if shrink := math.Hypot(e.TimeTerm, e.HostTerm) / (e.TimeTerm + e.HostTerm); periods >= averagedAfter && shrink > 0 {
		e.TimeTerm, e.HostTerm = e.TimeTerm*shrink, e.HostTerm*shrink
	}
}

// changes returns the spread of the hosts' own changes, within each set.
func (d *crossover) changes(h *hostLevels, steps fleet.Span) stats.Spread {
	sets := map[bool][]stats.Host{}
	h.eachChange(Spans{steps, steps}, func(m *fleet.Member, change stats.Host) {
		sets[d.first[m.Name]] = append(sets[d.first[m.Name]], change)
	})
	return stats.HostSpread(sets[true], sets[false])
}

func (d *crossover) forecast(e Estimate, to int64) Forecast {
	if !e.exchanged {
		young := d.periods[len(d.periods)-1].Steps()
		return Forecast{Need: MoreTime, Wait: d.Duration(max(LeastSteps-young, 1))}
	}
	spread := d.changes(d.study.latency, fleet.Between(d.Data.From, to))
	f := groups{d.study}.timeOr(e, Forecast{Need: Swap}, spread, ownControl)
	return Forecast{Need: f.Need, Wait: f.Wait}
}
