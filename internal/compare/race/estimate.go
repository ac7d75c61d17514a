package race

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"jitdash/internal/compare/stats"
)

// alpha is the chance that a race of identical settings calls any of them surely faster than another.
const alpha = 0.05

// likeProcesses is how much two processes with one setting are assumed to differ, until the race shows more.
var likeProcesses = stats.Prior{SD: 0.025, Weight: 10}

// estimate is each setting's level, the logarithm of its mean time over the baseline's, and how well it is known.
type estimate struct {
	index      map[*Entry]int // into levels. The baseline is not there, and its level is 0
	levels     mat.VecDense
	covariance mat.SymDense
	multiplier float64 // of a standard error, for the intervals of all pairs to hold at once
}

// estimateOf fits each run's level as that of its setting plus that of its heat, by weighted least squares.
// The heat's term absorbs a baseline process that happens to be fast or slow, so it does not bias the others' ranking.
func estimateOf(baseline *Entry, runs []*Run, time Time) *estimate {
	e := &estimate{index: map[*Entry]int{}}
	var heats []*Run
	for _, r := range runs {
		if _, known := e.index[r.Entry]; !known && r.Entry != baseline {
			e.index[r.Entry] = len(e.index)
		}
		if !slices.Contains(heats, r.Baseline) {
			heats = append(heats, r.Baseline)
		}
	}
	if len(e.index) == 0 {
		return e
	}
	all := slices.Concat(heats, slices.DeleteFunc(slices.Clone(runs), func(r *Run) bool { return r.Entry == baseline }))
	unknowns := len(e.index) + len(heats)
	design, observed := mat.NewDense(len(all), unknowns, nil), mat.NewVecDense(len(all), nil)
	for row, r := range all {
		weight := 1 / likeProcesses.SD
		if r.Entry != baseline {
			level, noise := r.level(time)
			weight = 1 / math.Sqrt(likeProcesses.SD*likeProcesses.SD+noise)
			observed.SetVec(row, weight*level)
			design.Set(row, e.index[r.Entry], weight)
		}
		design.Set(row, len(e.index)+slices.Index(heats, r.Baseline), weight)
	}

	var normal mat.SymDense
	var factors mat.Cholesky
	normal.SymOuterK(1, design.T())
	solvable := factors.Factorize(&normal) && factors.InverseTo(&e.covariance) == nil
	if !solvable || e.levels.SolveVec(design, observed) != nil {
		return &estimate{} // each heat has a baseline, so only times that are not numbers can cause this
	}
	var misfit mat.VecDense
	misfit.MulVec(design, &e.levels)
	misfit.SubVec(&misfit, observed)
	freedom := likeProcesses.Weight + float64(len(all)-unknowns)
	spread := math.Sqrt((likeProcesses.Weight + mat.Dot(&misfit, &misfit)) / freedom)
	pairs := len(e.index) * (len(e.index) + 1) / 2
	e.multiplier = spread * stats.Student(nil).Quantile(freedom, alpha/float64(pairs))
	return e
}

// difference returns the level of one measured setting less that of another, and its margin of error.
func (e *estimate) difference(a, b *Entry) (difference, margin float64) {
	variance := 0.0
	i, hasA := e.index[a]
	j, hasB := e.index[b]
	if hasA {
		difference, variance = e.levels.AtVec(i), e.covariance.At(i, i)
	}
	if hasB {
		difference, variance = difference-e.levels.AtVec(j), variance+e.covariance.At(j, j)
	}
	if hasA && hasB {
		variance -= 2 * e.covariance.At(i, j)
	}
	return difference, e.multiplier * math.Sqrt(max(variance, 0))
}

// surelyFaster reports whether chance cannot explain that one measured setting took less time than another.
func (e *estimate) surelyFaster(a, b *Entry) bool {
	difference, margin := e.difference(a, b)
	return difference+margin < 0
}
