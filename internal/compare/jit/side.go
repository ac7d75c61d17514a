package jit

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// grace is how many steps a host may lag its group, or a worker's readings its
// host, and still count as present.
const grace = 3

// side is the workers of one side within its steps.
type side struct {
	Current  []*worker // those still there at the end, by host and ID
	Running  []*worker // those of them with the JIT on
	Inferred bool      // some count as off only because they export no compiled code while others do
	Curve    statistic // the best exported measure of compiling
	AsOf     *time.Time

	view   *fleet.View
	steps  fleet.Span
	served bool      // some host served in those steps
	all    []*worker // those that left too
}

// read describes both sides at the end of their steps.
func read(v *fleet.View, steps [2]fleet.Span) (sides [2]*side) {
	for i, g := range v.Sides {
		sides[i] = readSide(v, g, steps[i])
	}
	if slices.ContainsFunc(slices.Concat(sides[0].Running, sides[1].Running), (*worker).shownByCodeAlone) {
		sides[0].inferOff()
		sides[1].inferOff()
	}
	return sides
}

// OffOnBothSides reports whether neither side runs a JIT. It is quick when the candidate does.
func OffOnBothSides(v *fleet.View, steps [2]fleet.Span) bool {
	for _, m := range v.Sides[fleet.Candidate].Members {
		for _, p := range m.Workers {
			w := worker{Process: p, last: steps[fleet.Candidate].To - 1}
			if m.Requests.Has(w.last) && w.state() == result.JITOn {
				return false
			}
		}
	}
	sides := read(v, steps)
	return sides[0].state() == result.JITOff && sides[1].state() == result.JITOff
}

// MostlyInCandidate reports whether most of the candidate's workers run a JIT, and most of the baseline's do not.
func MostlyInCandidate(v *fleet.View, steps [2]fleet.Span) bool {
	sides := read(v, steps)
	mostlyOn := func(s *side) bool { return 2*len(s.Running) > len(s.Current) }
	return mostlyOn(sides[fleet.Candidate]) && !mostlyOn(sides[fleet.Baseline])
}

func readSide(v *fleet.View, g *fleet.Side, steps fleet.Span) *side {
	s := &side{view: v, steps: steps}
	newest := g.LastSeen(steps)
	for _, m := range g.Members {
		if _, last, ok := m.Requests.Last(steps.From, steps.To); ok {
			s.served = true
			s.addHost(m, last+1, last+1 > newest-grace)
		}
	}
	if s.served && newest <= steps.To-fleet.CurrentSteps {
		s.AsOf = new(v.Time(newest).UTC())
	}
	forgetRaisedCaps(s.Running)
	s.Curve = curveOf(s.Running)
	return s
}

// addHost adds the workers of a host that served until the step before end.
func (s *side) addHost(m *fleet.Member, end int64, present bool) {
	first, newest := len(s.all), s.steps.From
	for _, p := range m.Workers {
		if last, ok := lastSeen(p, s.steps.From, end); ok {
			s.all = append(s.all, &worker{Process: p, Host: m, last: last})
			newest = max(newest, last)
		}
	}
	for _, w := range s.all[first:] {
		w.replaced = w.last < newest
		if w.replaced || !present || newest < end-grace {
			continue
		}
		w.identify(s.view)
		s.Current = append(s.Current, w)
		if w.State == result.JITOn {
			s.Running = append(s.Running, w)
		}
	}
}

// inferOff takes the JIT to be off on every host that shows no sign of one. A
// silent worker beside compiling ones stays unknown: it may not have reported yet.
func (s *side) inferOff() {
	compiling := map[*fleet.Member]bool{}
	for _, w := range s.Running {
		compiling[w.Host] = true
	}
	for _, w := range s.Current {
		if w.State == result.JITUnknown && !compiling[w.Host] {
			w.State, s.Inferred = result.JITOff, true
		}
	}
	s.Inferred = s.Inferred || s.served && len(s.Current) == 0
}

// state sums the workers' states up.
func (s *side) state() result.JITState {
	off := s.Inferred || slices.ContainsFunc(s.Current, func(w *worker) bool { return w.State == result.JITOff })
	switch on := len(s.Running) > 0; {
	case on && off:
		return result.JITMixed
	case on:
		return result.JITOn
	case off:
		return result.JITOff
	}
	return result.JITUnknown
}

// name returns "YJIT", "ZJIT", both with a plus, or "" if that is unknown or the JIT is off.
func (s *side) name() string {
	return strings.Join(distinct(s.Running, func(w *worker) string { return w.JIT }), "+")
}

// rubies returns the versions of Ruby that the workers run.
func (s *side) rubies() []string {
	return distinct(s.Current, func(w *worker) string { return w.Ruby })
}

// worstFirst lists workers that lack the JIT that the others have, then the rest from the fullest budget down.
func (s *side) worstFirst() []*worker {
	order := []result.JITState{result.JITOff, result.JITOn, result.JITUnknown}
	return slices.SortedStableFunc(slices.Values(s.Current), func(a, b *worker) int {
		return cmp.Or(
			slices.Index(order, a.State)-slices.Index(order, b.State),
			cmp.Compare(b.budgetUsed(), a.budgetUsed()),
			cmp.Compare(b.size(fleet.JITCode), a.size(fleet.JITCode)),
		)
	})
}

func distinct(workers []*worker, of func(*worker) string) []string {
	values := []string{}
	for _, w := range workers {
		if value := of(w); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// median returns the middle value, or NaN if there is none. Of two middle values it
// takes the higher, so that the figure is always some worker's own. It reorders its argument.
func median(values []float64) float64 {
	values = slices.DeleteFunc(values, math.IsNaN)
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// highest returns the worker with the highest figure, and how many have one of at least threshold.
func highest(workers []*worker, threshold float64, figure func(*worker) float64) (worst *worker, count int) {
	most := math.Inf(-1)
	for _, w := range workers {
		if value := figure(w); value >= threshold {
			count++
			if value > most {
				worst, most = w, value
			}
		}
	}
	return worst, count
}
