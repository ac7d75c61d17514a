package jit

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// sampleSize bounds the workers whose median makes a curve.
const sampleSize = 15

// statistic is one statistic of a JIT. Its name is that of the JSON report.
// A count runs from the start of the process, and a forked worker inherits its parent's.
type statistic struct {
	Name, Label string
	Unit        figure.Unit
	Signal      fleet.Signal
}

var (
	code        = statistic{"code", "Code", figure.Bytes, fleet.JITCode}
	metadata    = statistic{"metadata", "Metadata", figure.Bytes, fleet.JITMetadata}
	ratio       = statistic{"ratio", "Ratio in JIT", figure.Ratio, fleet.JITRatio}
	compiled    = statistic{"compiled", "Compiled methods", figure.Count, fleet.JITCompiled}
	compileTime = statistic{"compile_time", "Compile time", figure.Seconds, fleet.JITCompileTime}

	allStats = []statistic{
		code,
		metadata,
		compiled,
		compileTime,
		{"failures", "Failed compiles", figure.Count, fleet.JITFailures},
		{"invalidations", "Invalidations", figure.Count, fleet.JITInvalidations},
		{"code_gcs", "Code GCs", figure.Count, fleet.JITCodeGCs},
		{"side_exits", "Side exits", figure.Count, fleet.JITSideExits},
		ratio,
	}
)

func curveOf(workers []*worker) statistic {
	for _, stat := range []statistic{compiled, code, compileTime} {
		if slices.ContainsFunc(workers, func(w *worker) bool { return w.reading(stat.Signal) >= 0 }) {
			return stat
		}
	}
	return statistic{}
}

// point is some steps within the side's, and a sample of the workers that had a JIT then.
type point struct {
	fleet.Span
	workers []*worker
}

// readings returns the statistics that are exported, followed through some points of
// time, and the warm-up curve: the typical worker's growth of Curve a second.
func (s *side) readings(timeline []fleet.Span) (readings []result.JITStat, compiling []float64) {
	if len(s.Running) == 0 {
		return nil, nil
	}
	points := s.points(timeline)
	for _, stat := range allStats {
		worst := s.worstAt(stat)
		if worst == nil {
			continue
		}
		var values []float64
		for _, w := range s.Running {
			values = append(values, w.reading(stat.Signal))
		}
		readings = append(readings, result.JITStat{
			Name: stat.Name, Label: stat.Label, Unit: stat.Unit, Typical: result.Number(median(values)),
			Worst: result.Number(worst.reading(stat.Signal)), WorstWorker: worst.name(),
			Trend: trend(points, func(w *worker, p point) float64 {
				value, _, _ := w.Signals[stat.Signal].Last(p.From, p.To)
				return value
			}),
		})
	}
	if s.Curve.Signal == "" {
		return readings, nil
	}
	return readings, trend(points, func(w *worker, p point) float64 {
		rise, steps := w.rise(s.Curve.Signal, p.From, p.To, nil)
		return rise / s.view.Duration(steps).Seconds()
	})
}

// worstAt returns nil if no worker exports the statistic.
func (s *side) worstAt(stat statistic) *worker {
	worst, _ := highest(s.Running, math.Inf(-1), func(w *worker) float64 {
		if stat.Signal == fleet.JITRatio {
			return -w.reading(stat.Signal)
		}
		return w.reading(stat.Signal)
	})
	return worst
}

func (s *side) points(timeline []fleet.Span) []point {
	curves := make([]*fleet.Series, len(s.all))
	for i, w := range s.all {
		curves[i] = w.Signals[s.Curve.Signal]
		if s.Curve.Signal == "" {
			curves[i] = w.Signals[fleet.JITEnabled]
		}
	}
	points := make([]point, len(timeline))
	var alive []*worker
	for i, steps := range timeline {
		steps, alive = steps.Within(s.steps), alive[:0]
		for j, w := range s.all {
			if value, _, _ := curves[j].Last(steps.From, min(steps.To, w.last+1)); value > 0 {
				alive = append(alive, w)
			}
		}
		points[i] = point{steps, sample(alive)}
	}
	return points
}

// sample returns at most sampleSize workers, evenly spread.
func sample(workers []*worker) []*worker {
	some := make([]*worker, min(len(workers), sampleSize))
	for i := range some {
		some[i] = workers[i*len(workers)/len(some)]
	}
	return some
}

// trend returns the median of a figure at each point.
func trend(points []point, figure func(*worker, point) float64) []float64 {
	medians, values := make([]float64, len(points)), make([]float64, 0, sampleSize)
	for i, p := range points {
		values = values[:0]
		for _, w := range p.workers {
			values = append(values, figure(w, p))
		}
		medians[i] = median(values)
	}
	return medians
}
