package estimate

import (
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	PlateauAge = 6 * time.Hour // by which a Ruby process has mostly stopped growing

	trivialAge   = 5 * time.Minute // a gap in age that never matters
	similarAge   = 1.2             // older ÷ younger, up to which memory compares fairly
	differentAge = 2.0             // and from which the gap could explain much
)

// Ages is how long the median worker of each side has run.
type Ages struct {
	Seconds [2]float64
	AtLeast [2]bool // its start is unknown: it has been seen for so long
}

// Ages returns the ages before step to.
func (s *Study) Ages(to int64) (ages Ages) {
	for side, steps := range s.Design.Watched(to) {
		g := s.Sides[side]
		steps.To = g.LastSeen(steps)
		var all []float64
		unknown := 0
		for _, m := range g.MembersIn(steps) {
			own := workerAges(s.View, m, steps.To)
			if len(own) == 0 {
				own, unknown = []float64{s.Duration(steps.To - m.Requests.First).Seconds()}, unknown+1
			}
			all = append(all, own...)
		}
		ages.Seconds[side], ages.AtLeast[side] = stats.Median(all), 2*unknown >= len(all)
	}
	return ages
}

// workerAges returns the ages of a host's workers, else its own, else none. A
// reforked worker inherits its memory and its JIT, and so the age of its host.
func workerAges(v *fleet.View, m *fleet.Member, to int64) (seconds []float64) {
	for _, p := range m.Workers {
		if age := p.Signals[fleet.Age].At(to - 1); age >= 0 && !(p.Signals[fleet.Generation].At(to-1) > 0) {
			seconds = append(seconds, age)
		}
	}
	if start, ok := m.LastStart(v.Time(to)); ok && len(seconds) == 0 {
		return []float64{v.Time(to).Sub(start).Seconds()}
	}
	return seconds
}

func (a Ages) younger() int {
	if a.Seconds[baseline] < a.Seconds[candidate] {
		return baseline
	}
	return candidate
}

// FarApart reports whether one side is far older, while the other may be growing still.
func (a Ages) FarApart() bool { return a.differ(differentAge) }

func (a Ages) differ(factor float64) bool {
	young, old := a.Seconds[a.younger()], a.Seconds[1-a.younger()]
	growing := !a.AtLeast[a.younger()] && young < PlateauAge.Seconds()
	return growing && old > factor*young && old-young > trivialAge.Seconds()
}
