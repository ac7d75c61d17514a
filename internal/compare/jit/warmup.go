package jit

import (
	"math"
	"time"
)

// busyShare is the share of all its compiling that a worker must have done recently to count as still compiling.
const busyShare = 0.02

// recentSteps is the number of steps over which compiling is judged.
func (s *side) recentSteps() int64 { return max(3, s.view.Steps(min(s.view.Warmup, 10*time.Minute)/2)) }

// recentShare returns how much of the worker's compiling up to a step was done recently, or NaN if that cannot be told.
func (s *side) recentShare(w *worker, step int64) float64 {
	rise, steps := w.rise(s.Curve.Signal, step+1-s.recentSteps(), step+1, nil)
	if steps == 0 {
		return math.NaN()
	}
	total, _, _ := w.Signals[s.Curve.Signal].Last(step-1, step+1)
	return min(rise/total, 1)
}

// stillCompiling returns the recent share of each worker whose compiling has not died down.
func (s *side) stillCompiling() (shares []float64) {
	for _, w := range s.Running {
		if share := s.recentShare(w, w.last); share >= busyShare {
			shares = append(shares, share)
		}
	}
	return shares
}

// warming reports whether most workers are still compiling.
func (s *side) warming() bool { return 2*len(s.stillCompiling()) > len(s.Running) }

// warmAt returns when the typical worker's compiling died down, or nil if it has not, or did before the side's steps.
func (s *side) warmAt() *time.Time {
	var ends []float64
	recent := s.recentSteps()
	for _, w := range sample(s.Running) {
		curve, step := w.Signals[s.Curve.Signal], w.last
		for step >= s.steps.From && !(curve.At(step)-curve.At(step-recent) >= busyShare*curve.At(step)) {
			step--
		}
		ends = append(ends, float64(step+1-recent)) // the reading with which the first calm steps begin
	}
	typical := median(ends)
	if s.warming() || !(typical > float64(s.steps.From-recent)) {
		return nil
	}
	return new(s.view.Time(max(int64(typical)+1, s.steps.From)))
}
