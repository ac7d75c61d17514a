package estimate

import (
	"math"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

const (
	similarAge   = 1.2              // older ÷ younger, up to which memory compares fairly
	differentAge = 2.0              // and from which the gap could explain much
	youngAge     = 30 * time.Minute // of a side's hosts, until which its memory proves no harm
	grownAge     = time.Hour        // and until which it is expected to grow
	ageGrowth    = 0.2              // memory grows at most as this power of age: 15% for each doubling
)

// Ages is how long the median worker of each side has run.
type Ages struct {
	Seconds [2]float64
	AtLeast [2]bool // its start is unknown: it has been seen for so long
}

// Ages returns the ages before step to.
func (s *Study) Ages(to int64) Ages { return s.agesAt(s.Design.Watched(to)) }

func (s *Study) agesAt(sides Spans) (ages Ages) {
	for side, steps := range sides {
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
	growing := !a.AtLeast[a.younger()] && young < fleet.PlateauAge.Seconds()
	return growing && old > factor*young && old-young > fleet.TrivialAge.Seconds()
}

// untilSeen returns the watched steps of each side, up to its last sample before step to.
func (s *Study) untilSeen(to int64) Spans {
	sides := s.Design.Watched(to)
	for side, g := range s.Sides {
		sides[side].To = g.LastSeen(sides[side])
	}
	return sides
}

// atEqualAge returns the steps at whose ends the memory of each side is read: the latest at which its workers had
// the greatest age that both sides have reached. That is now, unless a side has restarted or recycles its workers.
//
// The candidate is not read from before its hosts last started, since it may have been another build.
func (s *Study) atEqualAge(to int64) Spans {
	now := s.untilSeen(to)
	age := func(side int, steps fleet.Span) float64 { return s.maturityOf(side, steps.To) }
	if !(age(baseline, now[baseline])+age(candidate, now[candidate]) < 0) {
		return now
	}
	started := s.lastStart(candidate, now[candidate])
	from := [2]int64{min(started, s.lastStart(baseline, now[baseline])), started}
	oldest := age(candidate, now[candidate])
	for step := started; step < now[candidate].To; step++ {
		if then := s.maturityOf(candidate, step+1); then > oldest {
			oldest = then
		}
	}
	var read Spans
	read[baseline] = s.nearestAge(baseline, now[baseline], from[baseline], oldest)
	read[candidate] = s.nearestAge(candidate, now[candidate], started, age(baseline, read[baseline]))

	// An earlier reading must not hide what the candidate has gained since, beyond what its age explains.
	aged := max(age(candidate, now[candidate])-age(candidate, read[candidate]), 0)
	if read[candidate] != now[candidate] &&
		!(s.meanMemory(candidate, now[candidate]) <= s.meanMemory(candidate, read[candidate])*math.Exp(ageGrowth*aged)) {
		read = Spans{s.nearestAge(baseline, now[baseline], from[baseline], age(candidate, now[candidate])), now[candidate]}
	}
	if read[baseline] != now[baseline] && !(s.meanMemory(baseline, read[baseline]) > 0) {
		return now
	}
	return read
}

// lastStart returns the first step since a side's hosts last restarted. It looks no further back than they can grow.
func (s *Study) lastStart(side int, steps fleet.Span) int64 {
	hosts, first := s.Sides[side].Maturity.Hosts, steps.Last(s.Steps(fleet.PlateauAge)).From
	youngest, similar := hosts.At(steps.To-1), math.Log(similarAge)
	for step := steps.To - 1; step >= first; step-- {
		if age := hosts.At(step); age > youngest+similar {
			return step + 1
		} else if age < youngest {
			youngest = age
		}
	}
	return first
}

// maturityOf returns that of a side's workers in the reading at the end of some steps. A reading is a median, and so
// tells of its middle step, unless it begins at a restart since then.
func (s *Study) maturityOf(side int, to int64) float64 {
	m, middle := s.Sides[side].Maturity, to-1-memorySteps/2
	if m.Hosts.At(middle) <= m.Hosts.At(to-1)+math.Log(similarAge) {
		return m.Workers.At(middle)
	}
	return m.Workers.At(to - 1)
}

// nearestAge ends a span with its last step, from a given one on, in which a side's workers had about some maturity.
// If they never had, it takes the nearest.
func (s *Study) nearestAge(side int, steps fleet.Span, from int64, maturity float64) fleet.Span {
	least, similar := math.Inf(1), math.Log(similarAge)
	from = max(from, steps.From)
	for step := steps.To - 1; step >= from && least > similar; step-- {
		if gap := math.Abs(s.maturityOf(side, step+1) - maturity); gap < least {
			least, steps.To = gap, step+1
		}
	}
	return steps
}

// MemoryAtUnequalAge reports whether, before step to, the sides have not been seen at ages that are near enough.
func (s *Study) MemoryAtUnequalAge(to int64) bool {
	read := s.atEqualAge(to)
	older := s.maturityOf(candidate, read[candidate].To) - s.maturityOf(baseline, read[baseline].To)
	return older > math.Log(differentAge) || s.agesAt(read).FarApart()
}

// MemoryIsSettled reports whether memory before step to can prove a harm: neither side is young,
// neither is read from before a restart, and their ages are not far apart.
func (s *Study) MemoryIsSettled(to int64) bool {
	now, read := s.untilSeen(to), s.atEqualAge(to)
	for side, g := range s.Sides {
		young := g.Maturity.Hosts.At(now[side].To-1) < fleet.MaturityAt(youngAge)
		if young || read[side].To <= s.lastStart(side, now[side]) {
			return false
		}
	}
	return !s.MemoryAtUnequalAge(to)
}
