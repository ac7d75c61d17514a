package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
)

// Prices are what a core and a GiB cost a month.
type Prices struct{ Core, GiB float64 }

// Money is the trade a month. It is negative for a saving.
type Money struct {
	Amount, Low, High float64
	Omits             figure.Measure // CPU or Memory, if that has a price and no figure with an interval
}

// Money prices the trade, or reports false if no part of it has an interval. The bounds of
// the two parts are added, which holds however their errors are related.
func (f *Figures) Money(p Prices) (m Money, ok bool) {
	for _, part := range []struct {
		resource, measure figure.Measure
		price, baseline   float64
	}{
		{figure.CPU, figure.CPUPerRequest, p.Core, f.Trade.BaselineCores},
		{figure.Memory, figure.Memory, p.GiB, f.Trade.BaselineBytes / (1 << 30)},
	} {
		change, low, high := math.NaN(), math.NaN(), math.NaN()
		if c := f.Find(part.measure, figure.Mean); c != nil && c.Remark != AgesDiffer {
			change, low, high = c.Relative()
		}
		switch bill := part.price * part.baseline; {
		case part.price == 0:
		case bill > 0 && finite(bill+change+low+high):
			m.Amount, m.Low, m.High, ok = m.Amount+bill*change, m.Low+bill*low, m.High+bill*high, true
		default:
			m.Omits = part.resource
		}
	}
	return m, ok
}
