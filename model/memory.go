package model

import (
	"cmp"
	"math"
	"time"

	"jitdash/internal/fleet"
	"jitdash/internal/stats"
)

const (
	memorySpread = 0.05 // assumed between like hosts
	memoryNoise  = 0.01 // stands in for a time term: watching a gauge longer adds little
	// memorySteps is how many steps' median makes a reading. A dead process lingers
	// beside its successor for up to two.
	memorySteps = 5

	plateauAge = 6 * time.Hour   // by which a Ruby process has mostly stopped growing
	trivialAge = 5 * time.Minute // a gap in age that never matters
	similarAge = 1.2             // older ÷ younger, up to which memory compares fairly
	unlikeAge  = 2.0             // and from which the gap is worth a note
)

// memorySource is the signal that stands for a host's memory, or "" for none.
type memorySource struct {
	signal fleet.Signal
	label  string
}

func (a *analysis) memorySource() memorySource {
	for _, source := range []memorySource{{fleet.PSS, "Memory/host"}, {fleet.HostMemory, "Memory/host"}, {fleet.RSS, "RSS/worker"}} {
		if a.exports(string(source.signal)) {
			return source
		}
	}
	return memorySource{}
}

// of returns a host's memory. RSS counts shared pages once for each process, so
// it is averaged over the workers and never summed.
func (source memorySource) of(m *member, in span) *fleet.Series {
	switch source.signal {
	case fleet.PSS:
		return m.sumOfProcesses(fleet.PSS, in)
	case fleet.RSS:
		return m.meanOfWorkers(fleet.RSS, in)
	}
	return m.Signals[source.signal]
}

func (m *member) meanOfWorkers(signal fleet.Signal, in span) *fleet.Series {
	in = in.within(extent(m.requests))
	mean, workers := blankSeries(in), make([]float32, in.steps())
	for _, p := range m.processes {
		values, first := stored(p.Signals[signal], in)
		for i, v := range values {
			if step := first + int64(i); !p.Master && v >= 0 {
				addAt(mean, step, float64(v))
				workers[step-in.from]++
			}
		}
	}
	for i := range mean.Values {
		mean.Values[i] /= workers[i]
	}
	return mean
}

// reading returns a gauge's level at the end of a span, or NaN.
func reading(gauge *fleet.Series, in span) float64 {
	var buffer [memorySteps]float64
	recent := buffer[:0]
	values, _ := stored(gauge, in.last(memorySteps))
	for _, v := range values {
		if v > 0 {
			recent = append(recent, float64(v))
		}
	}
	return stats.Median(recent)
}

// memoryLevels returns the memory of a side's warm hosts at the end of a span, or
// of all its hosts while none is warm, and their mean.
func (g *side) memoryLevels(in span) (levels []stats.Host, mean float64) {
	in.to = g.lastSeen(in)
	anyWarm := g.warm.Has(in.to - 1)
	levels = make([]stats.Host, 0, len(g.hosts))
	for _, m := range g.hosts {
		if !m.presentAt(in.to) || anyWarm && m.warmUntil(in.to-1) >= in.to {
			continue
		}
		if bytes := reading(m.memory, in); bytes > 0 {
			levels = append(levels, stats.Host{Level: math.Log(bytes), Weight: 1})
			mean += bytes
		}
	}
	return levels, mean / float64(len(levels))
}

// estimateMemory compares current memory. The host is the sample.
func (a *analysis) estimateMemory(to int64) estimate {
	e := estimate{timeTerm: memoryNoise}
	var levels [2][]stats.Host
	for side, steps := range a.watched(to) {
		levels[side], e.value[side] = a.groups[side].memoryLevels(steps)
	}
	e.theta, e.hostTerm = logRatio(e.value), stats.HostSpread(levels, memorySpread).Term()
	return e
}

func (a *analysis) memoryGuardrail(e estimate, to int64) Guardrail {
	switch change, low, _ := e.relative(); {
	case math.IsNaN(change):
		return NotExported
	case low > a.budget.MaxMemoryIncrease && !a.ages(to).differ(unlikeAge):
		return Breached
	case change > a.budget.MaxMemoryIncrease:
		return Suspect
	}
	return OK
}

func (a *analysis) compareMemory(e estimate) Comparison {
	key := string(a.memory.signal)
	c := Comparison{
		Measure: "memory", Stat: "mean", Unit: "bytes", Label: a.memory.label,
		Method: cmp.Or(a.Origins[key].Method, key), Queries: a.queries(key),
	}
	e.fill(&c)
	// Processes grow, so age alone can make the younger side look small, but not large.
	if ages := a.ages(a.window.to); ages.differ(similarAge) && c.Outcome != Unknown {
		if younger := ages.younger(); c.Outcome == NoChange || e.value[younger] < e.value[1-younger] {
			c.Outcome, c.Remark = Undecided, "ages differ"
		}
	}
	a.followChange(&c.Trend, overallLooks, a.estimateMemory)
	c.Trend.Baseline, c.Trend.Candidate = gaps(a.points()), gaps(a.points())
	for side, watched := range a.watched(a.window.to) {
		g := a.groups[side]
		for i := range a.points() {
			if point := a.point(i).within(watched); g.lastSeen(point) > point.from {
				_, c.Trend.of(side)[i] = g.memoryLevels(span{watched.from, point.to})
			}
		}
	}
	return c
}

// ages is how long the median worker of each side has run, in seconds.
type ages struct {
	seconds [2]float64
	atLeast [2]bool // its start is unknown: it has been seen for so long
}

func (a *analysis) ages(to int64) (result ages) {
	for side, steps := range a.watched(to) {
		g := a.groups[side]
		steps.to = g.lastSeen(steps)
		var all, bounds []float64
		for _, m := range g.hostsIn(steps) {
			own := a.workerAges(m, steps.to)
			if len(own) == 0 {
				own = []float64{a.duration(steps.to - m.requests.First).Seconds()}
				bounds = append(bounds, own...)
			}
			all = append(all, own...)
		}
		result.seconds[side], result.atLeast[side] = stats.Median(all), 2*len(bounds) >= len(all)
	}
	return result
}

// workerAges returns the ages of a host's workers, else its own, else none. A
// reforked worker inherits its memory and its JIT, and so the age of its host.
func (a *analysis) workerAges(m *member, to int64) (seconds []float64) {
	for _, p := range m.processes {
		if age := p.Signals[fleet.Age].At(to - 1); age >= 0 && !p.Master && !(p.Signals[fleet.Generation].At(to-1) > 0) {
			seconds = append(seconds, age)
		}
	}
	if start, ok := a.lastStart(m, to); ok && len(seconds) == 0 {
		return []float64{a.Time(to).Sub(start).Seconds()}
	}
	return seconds
}

// lastStart returns when a host last started before step to.
func (a *analysis) lastStart(m *member, to int64) (start time.Time, ok bool) {
	for _, s := range m.Starts {
		if a.StepAt(s.Time) < to {
			start, ok = s.Time, true
		}
	}
	return start, ok
}

func (g ages) younger() int {
	if g.seconds[baseline] < g.seconds[candidate] {
		return baseline
	}
	return candidate
}

// differ reports whether one side is older by more than a factor, while the
// other is young enough to be growing still.
func (g ages) differ(factor float64) bool {
	young, old := g.seconds[g.younger()], g.seconds[1-g.younger()]
	return !g.atLeast[g.younger()] && young < plateauAge.Seconds() && old > factor*young && old-young > trivialAge.Seconds()
}
