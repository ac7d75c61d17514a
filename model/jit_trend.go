package model

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/fleet"
)

const (
	// jitBusy is the share of all its compiling that a worker must have done in
	// the last span to count as still compiling.
	jitBusy = 0.02
	// jitSample bounds the workers whose median makes a curve.
	jitSample = 15
)

// jitStatistic is one row of JITGroup.Stats.
type jitStatistic struct {
	name, label, unit string
	signal            fleet.Signal
}

var (
	jitCode        = jitStatistic{"code", "Code", "bytes", fleet.JITCode}
	jitCompiled    = jitStatistic{"compiled", "Compiled methods", "count", fleet.JITCompiled}
	jitCompileTime = jitStatistic{"compile_time", "Compile time", "seconds", fleet.JITCompileTime}

	jitStatistics = []jitStatistic{
		jitCode,
		{"metadata", "Metadata", "bytes", fleet.JITMetadata},
		jitCompiled,
		jitCompileTime,
		{"failures", "Failed compiles", "count", fleet.JITFailures},
		{"invalidations", "Invalidations", "count", fleet.JITInvalidations},
		{"code_gcs", "Code GCs", "count", fleet.JITCodeGCs},
		{"side_exits", "Side exits", "count", fleet.JITSideExits},
		{"ratio", "Ratio in JIT", "ratio", fleet.JITRatio},
	}
)

func jitCurveOf(workers []*jitWorker) jitStatistic {
	for _, stat := range []jitStatistic{jitCompiled, jitCode, jitCompileTime} {
		if slices.ContainsFunc(workers, func(w *jitWorker) bool { return w.reading(stat.signal) >= 0 }) {
			return stat
		}
	}
	return jitStatistic{}
}

// jitPoint is a point of the Timeline: its steps [from, to) within the side's
// window, and a sample of the workers that had a JIT then.
type jitPoint struct {
	from, to int64
	workers  []*jitWorker
}

func (side *jitSide) points(timeline Timeline) []jitPoint {
	if len(side.on) == 0 {
		return nil
	}
	curves := make([]*fleet.Series, len(side.all))
	for i, w := range side.all {
		curves[i] = w.Signals[side.curve.signal]
		if side.curve.signal == "" {
			curves[i] = w.Signals[fleet.JITEnabled]
		}
	}
	points := make([]jitPoint, timeline.Points)
	var alive []*jitWorker
	for i := range points {
		start := timeline.Start.Add(time.Duration(i) * timeline.Interval)
		from := max(side.from, side.snapshot.StepAt(start))
		to := min(side.to, side.snapshot.StepAt(start.Add(timeline.Interval-1))+1)
		alive = alive[:0]
		for j, w := range side.all {
			if value, _, _ := curves[j].Last(from, min(to, w.last+1)); value > 0 {
				alive = append(alive, w)
			}
		}
		points[i] = jitPoint{from, to, jitThin(alive)}
	}
	return points
}

// jitThin returns at most jitSample workers, evenly spread.
func jitThin(workers []*jitWorker) []*jitWorker {
	sample := make([]*jitWorker, min(len(workers), jitSample))
	for i := range sample {
		sample[i] = workers[i*len(workers)/len(sample)]
	}
	return sample
}

// jitTrend returns the median of a figure at each point.
func jitTrend(points []jitPoint, figure func(*jitWorker, jitPoint) float64) []float64 {
	trend := make([]float64, len(points))
	values := make([]float64, 0, jitSample)
	for i, point := range points {
		values = values[:0]
		for _, w := range point.workers {
			values = append(values, figure(w, point))
		}
		trend[i] = jitMedian(values)
	}
	return trend
}

func (side *jitSide) stats(points []jitPoint) []JITStat {
	stats := []JITStat{}
	values := make([]float64, len(side.on))
	for _, stat := range jitStatistics {
		worst, _ := jitWorst(side.on, math.Inf(-1), func(w *jitWorker) float64 {
			if stat.signal == fleet.JITRatio {
				return -w.reading(stat.signal)
			}
			return w.reading(stat.signal)
		})
		if worst == nil {
			continue
		}
		for i, w := range side.on {
			values[i] = w.reading(stat.signal)
		}
		stats = append(stats, JITStat{
			Name: stat.name, Label: stat.label, Unit: stat.unit,
			Typical: Number(jitMedian(values)), Worst: Number(worst.reading(stat.signal)), WorstWorker: worst.label(),
			Trend: jitTrend(points, func(w *jitWorker, p jitPoint) float64 {
				value, _, _ := w.Signals[stat.signal].Last(p.from, p.to)
				return value
			}),
		})
	}
	return stats
}

// compilingRate returns the warm-up curve: the typical worker's growth a second.
func (side *jitSide) compilingRate(points []jitPoint) []float64 {
	return jitTrend(points, func(w *jitWorker, p jitPoint) float64 {
		rise, steps := w.rise(side.curve.signal, p.from, p.to, nil)
		return rise / (float64(steps) * side.snapshot.Step.Seconds())
	})
}

// rise adds up the growth of a reading over the steps [from, to), and counts the
// steps that had a reading to compare with. It leaves out those that skip names.
func (w *jitWorker) rise(signal fleet.Signal, from, to int64, skip func(step int64) bool) (rise float64, steps int64) {
	series := w.Signals[signal]
	for step := from; step < to; step++ {
		change := series.At(step) - series.At(step-1)
		if math.IsNaN(change) || skip != nil && skip(step) {
			continue
		}
		rise += max(change, 0)
		steps++
	}
	return rise, steps
}

// span is the number of steps over which compiling is judged.
func (side *jitSide) span() int64 {
	return max(3, side.snapshot.Steps(min(side.snapshot.Warmup, 10*time.Minute)/2))
}

// recentShare returns how much of the worker's compiling up to a step was done
// in the span that ends with it, or NaN if that cannot be told.
func (side *jitSide) recentShare(w *jitWorker, step int64) float64 {
	rise, steps := w.rise(side.curve.signal, step+1-side.span(), step+1, nil)
	if steps == 0 {
		return math.NaN()
	}
	total, _, _ := w.Signals[side.curve.signal].Last(step-1, step+1)
	return min(rise/total, 1)
}

// stillCompiling returns the workers whose compiling has not died down.
func (side *jitSide) stillCompiling() []*jitWorker {
	var busy []*jitWorker
	for _, w := range side.on {
		if side.recentShare(w, w.last) >= jitBusy {
			busy = append(busy, w)
		}
	}
	return busy
}

func (side *jitSide) warming() bool { return 2*len(side.stillCompiling()) > len(side.on) }

// warmAt returns when the typical worker's compiling died down, or nil if that
// was before the window.
func (side *jitSide) warmAt() *time.Time {
	var ends []float64
	span := side.span()
	for _, w := range jitThin(side.on) {
		curve := w.Signals[side.curve.signal]
		step := w.last
		for step >= side.from && !(curve.At(step)-curve.At(step-span) >= jitBusy*curve.At(step)) {
			step--
		}
		// The first calm span begins with the reading of step+1-span.
		ends = append(ends, float64(step+1-span))
	}
	typical := jitMedian(ends)
	if !(typical > float64(side.from-span)) {
		return nil
	}
	return new(side.snapshot.Time(max(int64(typical)+1, side.from)))
}
