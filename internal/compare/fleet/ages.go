package fleet

import (
	"cmp"
	"math"
	"time"
)

// PlateauAge is the age by which a Ruby process has mostly stopped growing.
const PlateauAge = 6 * time.Hour

// Maturity holds, for each step, how far a side's processes have come towards PlateauAge. Memory grows about as the
// logarithm of age, so each value is the mean of ln(age ÷ PlateauAge): 0 for old processes and those of unknown age,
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
	return math.Log(float64(max(age, time.Minute)) / float64(PlateauAge))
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
		if start, ok := m.LastStart(v.Time(step + 1)); ok {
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
