package model

import (
	"math"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

// hostRatio picks a figure from a host, as the series of its numerator and
// denominator. A nil denominator counts 1 for each step.
type hostRatio func(*member) (amount, per *fleet.Series)

// hostLevels tells how one figure differs from host to host, warm-up left out.
// A host is set against what the whole fleet did in the same steps, so that one
// which missed a busy hour does not look fast.
type hostLevels struct {
	totals stratum     // each side's sums over its hosts
	hosts  [2][]ledger // for each host, the amount and what the fleet's rate would have given
	known  map[[2]span]stats.Spread
	levels [2][]stats.Host
}

func (a *analysis) hostLevels(ratio hostRatio) *hostLevels {
	h := &hostLevels{known: map[[2]span]stats.Spread{}}
	fleetAmount, fleetPer := blankSeries(a.data), blankSeries(a.data)
	for side, g := range a.groups {
		amounts, pers := blankSeries(a.data), blankSeries(a.data)
		for _, m := range g.hosts {
			m.eachWarmStep(ratio, a.data, func(step int64, amount, per float64) {
				addAt(amounts, step, amount)
				addAt(pers, step, per)
			})
		}
		h.totals[side] = cells{count: pers, sums: []*fleet.Series{amounts}}
		addSeries(fleetAmount, amounts)
		addSeries(fleetPer, pers)
	}
	for side, g := range a.groups {
		h.hosts[side] = make([]ledger, len(g.hosts))
		for i, m := range g.hosts {
			l := &h.hosts[side][i]
			l.reset(2, a.window.within(extent(m.requests)).steps())
			m.eachWarmStep(ratio, a.window, func(step int64, amount, per float64) {
				l.add(step, amount, per*fleetAmount.At(step)/fleetPer.At(step))
			})
		}
	}
	return h
}

// eachWarmStep visits the steps in which a warm host has a figure.
func (m *member) eachWarmStep(ratio hostRatio, in span, visit func(step int64, amount, per float64)) {
	amounts, pers := ratio(m)
	values, first := stored(amounts, in)
	for i, amount := range values {
		step, per := first+int64(i), 1.0
		if pers != nil {
			per = pers.At(step)
		}
		if amount >= 0 && per > 0 && m.warmAt(step) {
			visit(step, float64(amount), per)
		}
	}
}

// latencyLevels serves every timing, route and percentile.
func (a *analysis) latencyLevels() *hostLevels { return a.hostLevels(a.hostLatency) }

// hostLatency is the deciding measure, or total time where hosts have only that.
func (a *analysis) hostLatency(m *member) (seconds, requests *fleet.Series) {
	if ruby := m.Signals[fleet.RubySeconds]; a.deciding == fleet.RubyTime && !ruby.Empty() {
		return ruby, m.requests
	}
	return m.Signals[fleet.TotalSeconds], m.requests
}

func (h *hostLevels) spread(sides [2]span, assumed float64) stats.Spread {
	if spread, ok := h.known[sides]; ok {
		return spread
	}
	for side, hosts := range h.hosts {
		h.levels[side] = h.levels[side][:0]
		for i := range hosts {
			if amount, expected := hosts[i].pair(sides[side]); amount > 0 && expected > 0 {
				h.levels[side] = append(h.levels[side], stats.Host{Level: math.Log(amount / expected), Weight: expected})
			}
		}
	}
	h.known[sides] = stats.HostSpread(h.levels, assumed)
	return h.known[sides]
}

// hostTerm returns the half-width that chance differences between hosts call
// for. Across a deploy, the hosts that stayed cancel their own differences.
func (a *analysis) hostTerm(h *hostLevels, sides [2]span) float64 {
	term := h.spread(sides, a.budget.HostSpread).Term()
	if a.rollout == nil {
		return term
	}
	var all, changed float64
	for i := range h.hosts[baseline] {
		_, before := h.hosts[baseline][i].pair(sides[baseline])
		_, after := h.hosts[baseline][i].pair(sides[candidate])
		if before > 0 || after > 0 {
			all++
		}
		if (before > 0) != (after > 0) {
			changed++
		}
	}
	if all == 0 {
		return term
	}
	return term * math.Sqrt(changed/all)
}
