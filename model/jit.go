package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"jitdash/internal/fleet"
)

// The states of a JIT. Only a group can be mixed.
const (
	jitOn      = "on"
	jitOff     = "off"
	jitMixed   = "mixed"
	jitUnknown = "unknown"
)

const (
	jitYJIT = "YJIT"
	jitZJIT = "ZJIT"

	// jitGrace is how many steps a host may lag its group, or a worker's
	// readings its host, and still count as present.
	jitGrace = 3
)

// jitSide is the workers of one side within its window, the steps [from, to).
type jitSide struct {
	snapshot *Snapshot
	name     string // "baseline" or "candidate"
	from, to int64
	served   bool         // some host served in the window
	all      []*jitWorker // by host and ID
	current  []*jitWorker // those still there at the end
	on       []*jitWorker // those of them with the JIT on
	inferred bool
	curve    jitStatistic // the best exported measure of compiling
}

// jitWorker is a worker as it was last seen. Under a slot label such as "0" it
// stands for each process that held the slot in turn.
type jitWorker struct {
	*fleet.Process
	host     *fleet.Host
	last     int64 // the last step in which it was seen
	replaced bool  // its host went on without it
	state    string
	jit      string // jitYJIT, jitZJIT or ""
	ruby     string
	budget   jitBudget
}

// assessJIT describes and diagnoses the JIT of both sides. It reads their
// windows and the Timeline from r.
func assessJIT(s *Snapshot, r *Result) JIT {
	baseline := newJITSide(s, "baseline", s.Baseline, r.Baseline.Window)
	candidate := newJITSide(s, "candidate", s.Candidate, r.Candidate.Window)
	if jitShownByCodeAlone(slices.Concat(baseline.current, candidate.current)) {
		baseline.inferOff()
		candidate.inferOff()
	}
	jit := JIT{
		Baseline:  baseline.describe(r.Timeline),
		Candidate: candidate.describe(r.Timeline),
		Findings:  append(candidate.findings(), baseline.findings()...),
	}
	slices.SortStableFunc(jit.Findings, func(a, b JITFinding) int {
		order := []Severity{Alarm, Warning, Info}
		return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
	})
	jit.Missing = jitGaps(jit.Baseline, jit.Candidate)
	return jit
}

func newJITSide(s *Snapshot, name string, group *fleet.Group, window Window) *jitSide {
	side := &jitSide{snapshot: s, name: name}
	if group == nil || !window.End.After(window.Start) {
		return side
	}
	side.from, side.to = s.StepAt(window.Start), s.StepAt(window.End.Add(-1))+1

	ends, newest := map[string]int64{}, side.from
	for key, host := range group.Hosts {
		if _, last, ok := host.Signals[fleet.Requests].Last(side.from, side.to); ok {
			ends[key], newest = last+1, max(newest, last+1)
		}
	}
	side.served = len(ends) > 0
	for _, key := range slices.Sorted(maps.Keys(ends)) {
		side.addHost(group.Hosts[key], ends[key], ends[key] > newest-jitGrace)
	}
	side.forgetRaisedCaps()
	side.curve = jitCurveOf(side.on)
	return side
}

// addHost adds the workers of a host that served until the step before end.
func (side *jitSide) addHost(host *fleet.Host, end int64, present bool) {
	first, newest := len(side.all), side.from
	for _, id := range slices.Sorted(maps.Keys(host.Processes)) {
		process := host.Processes[id]
		if last, ok := jitLastSeen(process, side.from, end); ok && !process.Master {
			side.all = append(side.all, &jitWorker{Process: process, host: host, last: last})
			newest = max(newest, last)
		}
	}
	for _, w := range side.all[first:] {
		if w.replaced = w.last < newest; w.replaced || !present || newest < end-jitGrace {
			continue
		}
		w.identify(side.snapshot)
		side.current = append(side.current, w)
		if w.state == jitOn {
			side.on = append(side.on, w)
		}
	}
}

func jitLastSeen(p *fleet.Process, from, to int64) (last int64, seen bool) {
	look := func(series *fleet.Series) {
		if _, step, ok := series.Last(from, to); ok {
			last, from, seen = step, step, true
		}
	}
	for signal, series := range p.Signals {
		// A rate outlives its process by a step.
		if signal != fleet.CPU {
			look(series)
		}
	}
	for _, series := range p.Facts {
		look(series)
	}
	return last, seen
}

// reading returns a signal as the worker last reported it, or NaN.
func (w *jitWorker) reading(signal fleet.Signal) float64 {
	value, _, _ := w.Signals[signal].Last(w.last-1, w.last+1)
	return value
}

func (w *jitWorker) fact(name string) string {
	return cmp.Or(w.Fact(name, w.last), w.Fact(name, w.last-1))
}

// identify works out whether the worker runs a JIT, which, and within what budget.
func (w *jitWorker) identify(s *Snapshot) {
	named, enabled := strings.ToUpper(w.fact(fleet.JITName)), w.reading(fleet.JITEnabled)
	w.ruby = w.fact(fleet.RubyVersion)
	switch {
	case enabled == 0, math.IsNaN(enabled) && named == "NONE":
		w.state = jitOff
	case enabled > 0, named != "", w.reading(fleet.JITCode) > 0, w.reading(fleet.JITCompiled) > 0:
		w.state = jitOn
		w.jit = jitNamedIn(named, s.Origins[string(fleet.JITEnabled)].Method, s.Origins[string(fleet.JITCode)].Method)
		w.budget = jitBudgetOf(w)
	default:
		w.state = jitUnknown
	}
}

// jitNamedIn returns the JIT of the first text that names one and not the other.
func jitNamedIn(texts ...string) string {
	for _, text := range texts {
		text = strings.ToUpper(text)
		switch yjit, zjit := strings.Contains(text, jitYJIT), strings.Contains(text, jitZJIT); {
		case yjit && !zjit:
			return jitYJIT
		case zjit && !yjit:
			return jitZJIT
		}
	}
	return ""
}

// jitShownByCodeAlone reports whether the exporter shows a JIT only through its
// code, so that silence means off. One that has an on/off flag would have set it.
func jitShownByCodeAlone(workers []*jitWorker) bool {
	return slices.ContainsFunc(workers, func(w *jitWorker) bool {
		return w.state == jitOn && math.IsNaN(w.reading(fleet.JITEnabled)) && w.fact(fleet.JITName) == ""
	})
}

// inferOff takes the JIT to be off on every host that shows no sign of one. A
// silent worker beside compiling ones stays unknown: it may not have reported yet.
func (side *jitSide) inferOff() {
	compiling := map[*fleet.Host]bool{}
	for _, w := range side.on {
		compiling[w.host] = true
	}
	for _, w := range side.current {
		if w.state == jitUnknown && !compiling[w.host] {
			w.state, side.inferred = jitOff, true
		}
	}
	if side.served && len(side.current) == 0 {
		side.inferred = true
	}
}

func (side *jitSide) state() string {
	off := side.inferred || slices.ContainsFunc(side.current, func(w *jitWorker) bool { return w.state == jitOff })
	switch on := len(side.on) > 0; {
	case on && off:
		return jitMixed
	case on:
		return jitOn
	case off:
		return jitOff
	}
	return jitUnknown
}

func (side *jitSide) describe(timeline Timeline) JITGroup {
	group := JITGroup{
		State:    side.state(),
		Name:     strings.Join(jitDistinct(side.on, func(w *jitWorker) string { return w.jit }), "+"),
		Ruby:     jitDistinct(side.current, func(w *jitWorker) string { return w.ruby }),
		On:       len(side.on),
		Workers:  len(side.current),
		Budget:   side.budget(),
		Each:     side.workersWorstFirst(),
		Inferred: side.inferred,
		Warming:  side.warming(),
	}
	if !group.Warming {
		group.WarmAt = side.warmAt()
	}
	points := side.points(timeline)
	group.Stats = side.stats(points)
	if side.curve.signal != "" {
		group.Compiling, group.CompilingUnit = side.compilingRate(points), side.curve.unit
	}
	return group
}

// workersWorstFirst lists workers that lack their fellows' JIT, then the rest
// from the fullest budget down.
func (side *jitSide) workersWorstFirst() []JITWorker {
	each := make([]JITWorker, 0, len(side.current))
	for _, w := range side.current {
		worker := JITWorker{
			Host: w.host.Name, ID: w.ID, State: w.state, Ruby: w.ruby, Age: Number(w.reading(fleet.Age)),
			Code: missing, Metadata: missing, BudgetUsed: missing,
		}
		if w.state == jitOn {
			worker.Code, worker.Metadata = Number(w.reading(fleet.JITCode)), Number(w.reading(fleet.JITMetadata))
			worker.BudgetUsed = Number(min(w.budget.share(), 1))
		}
		each = append(each, worker)
	}
	order := []string{jitOff, jitOn, jitUnknown}
	slices.SortStableFunc(each, func(a, b JITWorker) int {
		return cmp.Or(
			slices.Index(order, a.State)-slices.Index(order, b.State),
			cmp.Compare(b.BudgetUsed, a.BudgetUsed),
			cmp.Compare(b.Code, a.Code),
		)
	})
	return each
}

// label names a worker for people.
func (w *jitWorker) label() string {
	if w.ID == "" {
		return w.host.Name
	}
	return w.host.Name + " worker " + w.ID
}

func jitDistinct(workers []*jitWorker, of func(*jitWorker) string) []string {
	values := []string{}
	for _, w := range workers {
		if value := of(w); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

// jitMedian returns the middle value, or NaN if there is none. Of two middle
// values it takes the higher, so that the figure is always some worker's own.
// It reorders its argument.
func jitMedian(values []float64) float64 {
	if values = slices.DeleteFunc(values, math.IsNaN); len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// jitWorst returns the worker with the highest figure, and how many workers
// have a figure of at least threshold.
func jitWorst(workers []*jitWorker, threshold float64, figure func(*jitWorker) float64) (worst *jitWorker, count int) {
	highest := math.Inf(-1)
	for _, w := range workers {
		if value := figure(w); value >= threshold {
			count++
			if value > highest {
				worst, highest = w, value
			}
		}
	}
	return worst, count
}
