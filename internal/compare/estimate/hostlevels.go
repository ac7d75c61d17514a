package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/stats"
)

// hostFigure picks a figure from a host, as the series of its numerator and
// denominator. A nil denominator counts 1 for each step.
type hostFigure func(*fleet.Member) (amount, per *fleet.Series)

// hostLatency is the deciding measure, or total time where hosts have only that.
func hostLatency(deciding figure.Measure) hostFigure {
	return func(m *fleet.Member) (seconds, requests *fleet.Series) {
		if ruby := m.Signals[fleet.RubySeconds]; deciding == figure.RubyTime && !ruby.Empty() {
			return ruby, m.Compared
		}
		return m.SoundSeconds, m.Compared
	}
}

// hostResponse is total time plus queue time, which a host reports for its left-out routes too.
func hostResponse(m *fleet.Member) (seconds, requests *fleet.Series) {
	seconds = m.SoundSeconds.Clone()
	for i := range seconds.Values {
		step := seconds.First + int64(i)
		if queued := m.Signals[fleet.QueueSeconds].At(step) * m.Compared.At(step) / m.Requests.At(step); queued > 0 {
			seconds.Values[i] += float32(queued)
		}
	}
	return seconds, m.Compared
}

// hostThroughput is, for the half of a split host, what the host would serve if all its workers were as busy.
func hostThroughput(m *fleet.Member) (requests, per *fleet.Series) { return m.Requests, m.Share }

// eachStep visits the steps in which a host has the figure: all of them, or only those after its warm-up.
func (of hostFigure) eachStep(m *fleet.Member, in fleet.Span, warm bool, visit func(step int64, amount, per float64)) {
	amounts, pers := of(m)
	values, first := amounts.Stored(in)
	for i, amount := range values {
		step, per := first+int64(i), 1.0
		if pers != nil {
			per = pers.At(step)
		}
		if amount >= 0 && per > 0 && (!warm || m.WarmAt(step)) {
			visit(step, float64(amount), per)
		}
	}
}

// Which steps of a host count.
const warmSteps, allSteps = true, false

// total adds the figure up over some hosts.
func (of hostFigure) total(hosts []*fleet.Member, in fleet.Span, warm bool) sample {
	amounts, pers := fleet.Blank(in), fleet.Blank(in)
	for _, m := range hosts {
		of.eachStep(m, in, warm, func(step int64, amount, per float64) {
			amounts.AddAt(step, amount)
			pers.AddAt(step, per)
		})
	}
	return oneColumn(pers, amounts)
}

// hostLevels tells how one figure differs from host to host, warm-up left out.
// A host's level is its figure against the whole fleet's in the same steps, as a
// logarithm, so that a host which missed a busy hour does not look fast.
type hostLevels struct {
	totals  pair                  // each side's sums over its hosts
	groups  []levelGroup          // the two sides, and then the other arms
	earlier map[string]stats.Host // each host's level before the switch, by its name, if there is history
	oldGap  float64               // between the sides' mean levels then

	// These remember answers, which serve every route and percentile.
	student stats.Student
	spreads map[Spans]stats.Spread
	changed map[Spans]hostChanges
}

// levelGroup is the hosts of one group, by name.
type levelGroup struct {
	members []*fleet.Member
	totals  []fleet.Totals // for each, the amount and what the fleet's rate would have given
	twins   []int          // for each, its place on the other side, or -1
	levels  []stats.Host   // working memory
}

func newHostLevels(s *Study, of hostFigure) *hostLevels {
	h := &hostLevels{student: s.student, spreads: map[Spans]stats.Spread{}, changed: map[Spans]hostChanges{}}
	fleetAmount, fleetPer := fleet.Blank(s.Data), fleet.Blank(s.Data)
	for side, g := range s.Sides {
		h.totals[side] = of.total(g.Members, s.Data, warmSteps)
		fleetAmount.Add(h.totals[side].sums[0])
		fleetPer.Add(h.totals[side].count)
	}
	for i, g := range slices.Concat(s.Sides[:], s.otherArms) {
		group := levelGroup{members: g.Members, totals: make([]fleet.Totals, len(g.Members))}
		for k, m := range g.Members {
			totals := &group.totals[k]
			totals.Reset(2, s.Window.Within(m.Requests.Extent()).Steps())
			of.eachStep(m, s.Window, warmSteps, func(step int64, amount, per float64) {
				if expected := per * fleetAmount.At(step) / fleetPer.At(step); expected >= 0 && !s.cold.has(step) {
					totals.Add(step, amount, expected)
				}
			})
			group.twins = append(group.twins, s.Sides[1-min(i, 1)].Index(m.Name))
		}
		h.groups = append(h.groups, group)
	}
	return h
}

// rememberEarlier keeps the levels that the same hosts had over the whole of an earlier study.
func (h *hostLevels) rememberEarlier(before *hostLevels, steps fleet.Span) {
	h.earlier = map[string]stats.Host{}
	for side, g := range before.groups[:2] {
		for i, level := range before.levels(side, steps) {
			h.earlier[g.members[i].Name] = level
		}
	}
	h.oldGap = before.gap(Spans{steps, steps})
}

// levels returns one for each host of a group, with no weight if it had no figure. They last until the next call.
func (h *hostLevels) levels(group int, steps fleet.Span) []stats.Host {
	g := &h.groups[group]
	g.levels = zeroed(g.levels, len(g.members))
	for i := range g.totals {
		if amount, expected := g.totals[i].Pair(steps); amount > 0 && expected > 0 {
			g.levels[i] = stats.Host{Level: math.Log(amount / expected), Weight: expected}
		}
	}
	return g.levels
}

// gap returns how far the candidate's hosts lie above the baseline's.
func (h *hostLevels) gap(sides Spans) float64 {
	return stats.MeanLevel(h.levels(candidate, sides[candidate])) - stats.MeanLevel(h.levels(baseline, sides[baseline]))
}

// spread returns how the hosts differ within their groups.
func (h *hostLevels) spread(sides Spans) stats.Spread {
	spread, known := h.spreads[sides]
	if !known {
		groups := make([][]stats.Host, len(h.groups))
		for i := range groups {
			groups[i] = h.levels(i, sides[min(i, candidate)])
		}
		spread = stats.HostSpread(groups...)
		h.spreads[sides] = spread
	}
	return spread
}

// eachChange visits the hosts that were on both sides, with how far each lay higher as a candidate.
func (h *hostLevels) eachChange(sides Spans, visit func(*fleet.Member, stats.Host)) {
	g, before := &h.groups[candidate], h.levels(baseline, sides[baseline])
	for i, after := range h.levels(candidate, sides[candidate]) {
		if twin := g.twins[i]; twin >= 0 && after.Weight > 0 && before[twin].Weight > 0 {
			weight := sharedWeight(after.Weight, before[twin].Weight)
			visit(g.members[i], stats.Host{Level: after.Level - before[twin].Level, Weight: weight})
		}
	}
}

// ownChanges returns how far each host of the candidate lies higher than it did in the baseline or, failing that,
// before the switch. One that was in neither has no weight.
func (h *hostLevels) ownChanges(sides Spans) []stats.Host {
	g := &h.groups[candidate]
	own, anyTwin := make([]stats.Host, len(g.members)), false
	h.eachChange(sides, func(m *fleet.Member, change stats.Host) {
		own[slices.Index(g.members, m)], anyTwin = change, true
	})
	for i, now := range h.levels(candidate, sides[candidate]) {
		if then := h.earlier[g.members[i].Name]; !anyTwin && then.Weight > 0 {
			own[i] = stats.Host{Level: now.Level - then.Level, Weight: now.Weight}
		}
	}
	return own
}

// hostChanges is what a design learns from comparing each host with itself.
type hostChanges struct {
	gap    float64      // the part of the sides' gap that comes from which hosts they have
	spread stats.Spread // of the hosts' own changes
	known  bool         // false if too few hosts can be compared with themselves
}

// changes remembers what a design's way to compare them finds.
func (h *hostLevels) changes(sides Spans, compare func(*hostLevels, Spans) hostChanges) hostChanges {
	found, known := h.changed[sides]
	if !known {
		found = compare(h, sides)
		h.changed[sides] = found
	}
	return found
}

// betweenSides compares each host that is on both sides with itself.
func betweenSides(h *hostLevels, sides Spans) hostChanges {
	var changes []stats.Host
	h.eachChange(sides, func(_ *fleet.Member, change stats.Host) { changes = append(changes, change) })
	return hostChanges{h.gap(sides) - stats.MeanLevel(changes), stats.HostSpread(changes), len(changes) > 0}
}
