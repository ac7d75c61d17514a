package model

import (
	"maps"
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

// The sides index every pair of values.
const (
	baseline  = 0
	candidate = 1
)

var sideNames = [2]string{"baseline", "candidate"}

const (
	currentSteps = 3       // a group or host with no sample in so many steps has gone silent
	mostSteps    = 1 << 17 // bounds memory: three months at the default step
)

// analysis is a Snapshot prepared for judging. Its totals are running ones, so
// that the verdict as it stood at any step costs no pass over the data.
type analysis struct {
	*Snapshot
	budget Experiment

	data    span     // the steps in which both groups have begun
	window  span     // the same, less the history ahead of a before/after comparison
	rollout *rollout // nil unless before/after
	groups  [2]*side

	deciding fleet.Measure
	overall  tally // of the deciding measure's mean
	total    tally // of mean total time, if that is not the deciding measure
	scratch  tally // for every other figure in turn
	latency  *hostLevels
	memory   memorySource
	past     *history
	jitOff   bool // the candidate should have its JIT on, and neither side has
}

// side is one group, in a fixed order and with its hosts added up.
type side struct {
	*fleet.Group
	name     string
	hosts    []*member
	requests *fleet.Series // of all hosts
	warm     *fleet.Series // the requests of warm hosts
	timed    *fleet.Series // the requests that have the deciding measure
	outcomes ledger        // responses and errors
	presence ledger        // hosts, and those of them that are warm
	crashes  []crash       // oldest first
}

// member is a host of one group.
type member struct {
	*fleet.Host
	requests  *fleet.Series
	processes []*fleet.Process
	warmups   []span
	memory    *fleet.Series
}

func analyse(snapshot *Snapshot, budget Experiment) *analysis {
	a := &analysis{Snapshot: usable(snapshot), budget: budget}
	a.groups[baseline] = newSide(a.Snapshot, a.Baseline)
	a.groups[candidate] = newSide(a.Snapshot, a.Candidate)
	a.data = span{a.firstSharedStep(), a.To}
	a.window = a.data
	if !a.Deploy.IsZero() {
		a.rollout = a.findRollout()
		a.window.from = a.rollout.before.from
	}
	a.deciding, a.memory = a.decidingMeasure(), a.memorySource()
	a.addUp(baseline)
	if a.rollout == nil {
		a.addUp(candidate)
	} else {
		*a.groups[candidate] = *a.groups[baseline]
		a.groups[baseline].name, a.groups[candidate].name = "before", "after"
	}
	a.latency = a.latencyLevels()
	a.overall, a.scratch = a.newTally(1), a.newTally(a.pointSteps())
	a.overall.load(a.meanStrata(a.deciding, a.routeKeys()...))
	if a.deciding != fleet.TotalTime && a.exports(string(fleet.TotalTime)) {
		a.total = a.newTally(1)
		a.total.load(a.meanStrata(fleet.TotalTime, a.routeKeys()...))
	}
	a.past = a.history()
	return a
}

// usable returns a copy of the snapshot that has a step, a window and two groups.
func usable(snapshot *Snapshot) *Snapshot {
	var s Snapshot
	if snapshot != nil {
		s = *snapshot
	}
	if s.Step <= 0 {
		s.Step = time.Minute
	}
	s.From = min(max(s.From, s.To-mostSteps), s.To)
	for _, group := range []**fleet.Group{&s.Baseline, &s.Candidate} {
		if *group == nil {
			*group = &fleet.Group{}
		}
	}
	return &s
}

func newSide(s *Snapshot, group *fleet.Group) *side {
	g := &side{Group: group, name: group.Name}
	for _, name := range slices.Sorted(maps.Keys(group.Hosts)) {
		host := group.Hosts[name]
		m := &member{Host: host, requests: host.Signals[fleet.Requests]}
		for _, id := range slices.Sorted(maps.Keys(host.Processes)) {
			m.processes = append(m.processes, host.Processes[id])
		}
		for _, start := range host.Starts {
			from, to := s.WarmupSteps(start)
			m.warmups = append(m.warmups, span{from, to})
		}
		g.hosts = append(g.hosts, m)
	}
	return g
}

// firstSharedStep returns the step by which both groups have had a sample. If
// one never has, the other still gets its window.
func (a *analysis) firstSharedStep() int64 {
	shared := a.From
	for _, g := range a.groups {
		first := a.To
		for _, m := range g.hosts {
			values, from := stored(m.requests, span{a.From, first})
			if i := slices.IndexFunc(values, func(v float32) bool { return v >= 0 }); i >= 0 {
				first = from + int64(i)
			}
		}
		if first < a.To {
			shared = max(shared, first)
		}
	}
	return shared
}

// decidingMeasure prefers Ruby time, unless a group has timings and none of it.
func (a *analysis) decidingMeasure() fleet.Measure {
	if !a.exports(string(fleet.RubyTime)) {
		return fleet.TotalTime
	}
	for _, g := range a.groups {
		if g.hasTimings(fleet.TotalTime) && !g.hasTimings(fleet.RubyTime) {
			return fleet.TotalTime
		}
	}
	return fleet.RubyTime
}

func (g *side) hasTimings(measure fleet.Measure) bool {
	for route := range g.Routes {
		if !g.timing(route, measure).Count.Empty() {
			return true
		}
	}
	return false
}

var noTiming fleet.Timing

// timing returns an empty Timing in place of one that is absent.
func (g *side) timing(route string, measure fleet.Measure) *fleet.Timing {
	if timing := g.Routes[route][measure]; timing != nil {
		return timing
	}
	return &noTiming
}

// addUp works out the totals of a side.
func (a *analysis) addUp(which int) {
	g := a.groups[which]
	g.requests, g.warm, g.timed = blankSeries(a.data), blankSeries(a.data), blankSeries(a.data)
	for _, route := range a.routeKeys() {
		addSeries(g.timed, g.timing(route, a.deciding).Count)
	}
	present, warm := make([]float64, a.data.steps()), make([]float64, a.data.steps())
	for _, m := range g.hosts {
		m.memory = a.memory.of(m, a.window)
		addSeries(g.requests, m.requests)
		steps := a.data.within(extent(m.requests))
		for step := steps.from; step < steps.to; step++ {
			if m.requests.Has(step) {
				present[step-a.data.from]++
			}
			if m.warmAt(step) {
				warm[step-a.data.from]++
				addAt(g.warm, step, m.requests.At(step))
			}
		}
	}
	g.presence.reset(2, a.data.steps())
	for i := range present {
		g.presence.add(a.data.from+int64(i), present[i], warm[i])
	}
	g.countResponses(a.window)
	g.crashes = a.findCrashes(which)
}

// warmAt reports whether the host is in its group in a step, and past warm-up.
func (m *member) warmAt(step int64) bool { return m.requests.Has(step) && m.warmUntil(step) == step }

// warmUntil returns the step at which a warm-up that is under way ends, or step.
func (m *member) warmUntil(step int64) int64 {
	until := step
	for _, warmup := range m.warmups {
		if warmup.holds(step) {
			until = max(until, warmup.to)
		}
	}
	return until
}

// presentAt reports whether the host was in its group just before step to.
func (m *member) presentAt(to int64) bool {
	_, _, ok := m.requests.Last(to-currentSteps, to)
	return ok
}

// lastSeen returns the step after a side's last sample in a span, or the span's
// start if it has none.
func (g *side) lastSeen(in span) int64 {
	if _, step, ok := g.requests.Last(in.from, in.to); ok {
		return step + 1
	}
	return in.from
}

// hostsIn returns the hosts that a side had when it was last seen in a span.
func (g *side) hostsIn(in span) []*member {
	to := g.lastSeen(in)
	hosts := make([]*member, 0, len(g.hosts))
	for _, m := range g.hosts {
		if to > in.from && m.presentAt(to) {
			hosts = append(hosts, m)
		}
	}
	return hosts
}

// watched returns each side's steps up to step to, warm-up included.
func (a *analysis) watched(to int64) [2]span {
	if r := a.rollout; r != nil {
		return [2]span{r.before, {r.start, max(to, r.start)}}
	}
	return [2]span{{a.window.from, to}, {a.window.from, to}}
}

// timed returns the steps whose timings are compared. After a deploy they stop
// growing at an hour, because load drifts further with every hour.
func (a *analysis) timed(to int64) [2]span {
	sides := a.watched(to)
	if r := a.rollout; r != nil {
		sides[candidate] = span{r.warm, min(max(to, r.warm), r.warm+r.length)}
	}
	return sides
}

// latest returns the steps to compare for the last so much time before step to.
func (a *analysis) latest(to int64, length time.Duration) [2]span {
	sides := a.watched(to)
	sides[candidate] = sides[candidate].last(a.stepsIn(length, leastSteps))
	if a.rollout == nil {
		sides[baseline] = sides[candidate]
	}
	return sides
}

// newTally returns a tally that can tell apart spans so many steps long.
func (a *analysis) newTally(grain int64) tally {
	if a.rollout != nil {
		return &driftTally{data: a.data, rollout: a.rollout, stride: a.stepsIn(pretendStride, 1)}
	}
	return &pairedTally{window: a.window, grain: grain}
}

// routeKeys returns the routes of both sides, sorted.
func (a *analysis) routeKeys() []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a.Baseline.Routes)), maps.Keys(a.Candidate.Routes))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (a *analysis) exports(key string) bool {
	_, ok := a.Origins[key]
	return ok
}

// queries returns the PromQL behind some keys of Origins.
func (a *analysis) queries(keys ...string) []string {
	var queries []string
	for _, key := range keys {
		for _, query := range a.Origins[key].Queries {
			if !slices.Contains(queries, query) {
				queries = append(queries, query)
			}
		}
	}
	return queries
}

// stepsIn returns how many steps cover a length of time, and no fewer than least.
func (a *analysis) stepsIn(length time.Duration, least int64) int64 {
	return max(a.Steps(length), least)
}

func (a *analysis) duration(steps int64) time.Duration { return time.Duration(steps) * a.Step }

func (a *analysis) timeOf(steps span) Window { return Window{a.Time(steps.from), a.Time(steps.to)} }

// clockTime spells a moment for a sentence.
func clockTime(t time.Time) string { return t.UTC().Format("15:04 UTC") }

// wholePercent spells the size of a share, without its sign.
func wholePercent(share float64) string {
	return format.Value(math.Abs(share)*100, "count") + "%"
}
