package fleet

import (
	"cmp"
	"math"
	"time"
)

const (
	PlateauAge = 6 * time.Hour   // by which a Ruby process has mostly stopped growing
	TrivialAge = 5 * time.Minute // a gap in age that never matters
)

// Maturity holds, for each step, how far a side's processes have come towards PlateauAge. Memory grows about as the
// logarithm of age, so each value is the mean of MaturityAt: 0 for old processes and those of unknown age,
// and less for young ones. Hosts that are warming up count only while none is warm.
type Maturity struct {
	Workers *Series
	Hosts   *Series // by the time since each started, which recycling its workers leaves alone
}

// MaturityAt returns the maturity of a process of some age.
func MaturityAt(age time.Duration) float64 {
	if age >= PlateauAge {
		return 0
	}
	return math.Log(float64(max(age, 0)+TrivialAge) / float64(PlateauAge+TrivialAge))
}

// LifeAt returns the start of the processes whose gauges a step holds. In the step of a restart they may still be the
// old ones, so a restart counts from the next.
func (m *Member) LifeAt(v *View, step int64) (start time.Time, ok bool) {
	if step <= m.Requests.Start() {
		step++
	}
	return m.LastStart(v.Time(step))
}

func (g *Side) maturity(v *View) Maturity {
	all, hosts := Maturity{Blank(v.Data), Blank(v.Data)}, make([]float32, v.Data.Steps())
	for _, m := range g.Members {
		steps := v.Data.Within(m.Requests.Extent())
		own := m.maturity(v, steps)
		for step := steps.From; step < steps.To; step++ {
			if m.WarmAt(step) || m.Requests.Has(step) && !g.Warm.Has(step) {
				all.Workers.AddAt(step, own.Workers.At(step))
				all.Hosts.AddAt(step, own.Hosts.At(step))
				hosts[step-v.Data.From]++
			}
		}
	}
	for i, count := range hosts {
		all.Workers.Values[i] /= count
		all.Hosts.Values[i] /= count
	}
	return all
}

func (m *Member) maturity(v *View, in Span) Maturity {
	own, workers := Maturity{Blank(in), Blank(in)}, make([]float32, in.Steps())
	for step := in.From; step < in.To; step++ {
		age := PlateauAge
		if start, ok := m.LifeAt(v, step); ok {
			age = v.Time(step + 1).Sub(start)
		}
		own.Hosts.AddAt(step, MaturityAt(age))
	}
	first := in.To // the first step in which any worker is seen
	for _, p := range m.Workers {
		if seen := p.seen(); !seen.Empty() {
			first = min(first, seen.First)
		}
	}
	for _, p := range m.Workers {
		seen, ages, generation := p.seen(), p.Signals[Age], p.Signals[Generation]
		for step := max(in.From, seen.Start()); step < min(in.To, seen.End()); step++ {
			maturity := own.Hosts.At(step)
			switch age := ages.At(step); {
			case !seen.Has(step):
				continue
			case generation.At(step) > 0: // a reforked worker inherits its memory
			case age >= 0:
				maturity = MaturityAt(time.Duration(min(age, PlateauAge.Seconds()) * float64(time.Second)))
			case seen.First > first+1: // a new process ID
				maturity = min(maturity, MaturityAt(v.Duration(step+1-seen.First)))
			}
			own.Workers.AddAt(step, maturity)
			workers[step-in.From]++
		}
	}
	for i, count := range workers {
		if count > 0 {
			own.Workers.Values[i] /= count
		} else {
			own.Workers.Values[i] = own.Hosts.Values[i]
		}
	}
	return own
}

// memory returns the process's PSS, or else its RSS.
func (p *Process) memory() *Series { return cmp.Or(p.Signals[PSS], p.Signals[RSS]) }

// seen returns a gauge that has a value while the process is listed.
func (p *Process) seen() *Series { return cmp.Or(p.memory(), p.Signals[Age]) }
