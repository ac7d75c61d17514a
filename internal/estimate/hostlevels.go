package estimate

import (
	"math"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

// hostRatio picks a figure from a host, as the series of its numerator and
// denominator. A nil denominator counts 1 for each step.
type hostRatio func(*fleet.Member) (amount, per *fleet.Series)

// eachWarmStep visits the steps in which a warm host has the figure.
func (ratio hostRatio) eachWarmStep(m *fleet.Member, in fleet.Span, visit func(step int64, amount, per float64)) {
	ratio.eachStep(m, in, func(step int64, amount, per float64) {
		if m.WarmAt(step) {
			visit(step, amount, per)
		}
	})
}

// eachStep visits the steps in which a host has the figure.
func (ratio hostRatio) eachStep(m *fleet.Member, in fleet.Span, visit func(step int64, amount, per float64)) {
	amounts, pers := ratio(m)
	values, first := fleet.Stored(amounts, in)
	for i, amount := range values {
		step, per := first+int64(i), 1.0
		if pers != nil {
			per = pers.At(step)
		}
		if amount >= 0 && per > 0 {
			visit(step, float64(amount), per)
		}
	}
}

// hostLevels tells how one figure differs from host to host, warm-up left out.
// A host is set against what the whole fleet did in the same steps, so that one
// which missed a busy hour does not look fast.
type hostLevels struct {
	totals  stratum           // each side's sums over its hosts
	hosts   [2][]fleet.Totals // for each host, the amount and what the fleet's rate would have given
	assumed float64           // the spread between like hosts
	known   map[Spans]stats.Spread
	levels  [2][]stats.Host // working memory
}

func newHostLevels(s *Study, ratio hostRatio) *hostLevels {
	h := &hostLevels{assumed: s.hostSpread, known: map[Spans]stats.Spread{}}
	fleetAmount, fleetPer := fleet.Blank(s.Data), fleet.Blank(s.Data)
	for side, g := range s.Sides {
		amounts, pers := fleet.Blank(s.Data), fleet.Blank(s.Data)
		for _, m := range g.Members {
			ratio.eachWarmStep(m, s.Data, func(step int64, amount, per float64) {
				fleet.AddAt(amounts, step, amount)
				fleet.AddAt(pers, step, per)
			})
		}
		h.totals[side] = oneColumn(pers, amounts)
		fleet.AddSeries(fleetAmount, amounts)
		fleet.AddSeries(fleetPer, pers)
	}
	window := s.Design.Window()
	for side, g := range s.Sides {
		h.hosts[side] = make([]fleet.Totals, len(g.Members))
		for i, m := range g.Members {
			totals := &h.hosts[side][i]
			totals.Reset(2, window.Within(fleet.Extent(m.Requests)).Steps())
			ratio.eachWarmStep(m, window, func(step int64, amount, per float64) {
				totals.Add(step, amount, per*fleetAmount.At(step)/fleetPer.At(step))
			})
		}
	}
	return h
}

func (h *hostLevels) spread(sides Spans) stats.Spread {
	if spread, ok := h.known[sides]; ok {
		return spread
	}
	for side, hosts := range h.hosts {
		h.levels[side] = h.levels[side][:0]
		for i := range hosts {
			if amount, expected := hosts[i].Pair(sides[side]); amount > 0 && expected > 0 {
				h.levels[side] = append(h.levels[side], stats.Host{Level: math.Log(amount / expected), Weight: expected})
			}
		}
	}
	h.known[sides] = stats.HostSpread(h.levels, h.assumed)
	return h.known[sides]
}
