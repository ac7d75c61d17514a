package main

import (
	"fmt"
	"hash/fnv"
	"iter"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

const patience = 2 * hour // for which a change is waited for, after warm-up

var never = math.Inf(1)

func everyMinute(int) bool { return true }

// thinningOut looks every minute at first, and every third once a minute adds little to the window.
func thinningOut(minute int) bool { return minute <= warmup+patience || minute%3 == 0 }

// looks yields the verdict at the end of some minutes. It is model.Replay, but shows every check.
func (s setting) looks(snapshot *fleet.Snapshot, at func(minute int) bool) iter.Seq2[int, *judge.Judgement] {
	e := model.DefaultExperiment()
	if s.hostSpread > 0 {
		e.HostSpread = &s.hostSpread
	}
	return func(yield func(int, *judge.Judgement) bool) {
		wanted := func(to int64) bool { return at(int(to - origin)) }
		for to, j := range judge.ReplaySome(e.Study(snapshot), e, wanted) {
			if !yield(int(to-origin), j) {
				return
			}
		}
	}
}

// cause returns the code of the check behind a verdict: the most urgent one, or latency if none blocks.
func cause(j *judge.Judgement) string {
	if worst := result.MostUrgentFirst(j.Checks)[0]; worst.Standing.Blocks() {
		return worst.Code
	}
	return "latency"
}

// sample says how many runs to make, and which.
type sample struct {
	seed uint64
	runs int
}

// times returns a larger or smaller sample.
func (n sample) times(factor float64) sample {
	return sample{n.seed, int(math.Ceil(float64(n.runs) * factor))}
}

// repeat runs a trial many times, in parallel. Each run of each setting has a seed of its own, so that
// the results do not depend on the order, and those of several settings can be pooled.
func repeat[T any](n sample, s setting, run func(*rand.Rand, setting) T) []T {
	name := fnv.New64()
	fmt.Fprint(name, s.Design.Name, s.Hosts, s.Hardware.Name, s.PerSecond, s.hostSpread)
	trials := make([]T, n.runs)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() error {
			r := rand.New(rand.NewPCG(n.seed, name.Sum64()+uint64(i)))
			trials[i] = run(r, s.forRun(r, i))
			return nil
		})
	}
	_ = group.Wait() // no run can fail
	return trials
}

func count[T any](trials []T, holds func(T) bool) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(trials), func(t T) bool { return !holds(t) })))
}

// percent returns the percentage of trials of which something is true.
func percent[T any](trials []T, holds func(T) bool) float64 {
	return 100 * count(trials, holds) / float64(len(trials))
}

func inTime(minutes float64) bool { return minutes < never }

// each returns one figure of every trial.
func each[T, F any](trials []T, figure func(T) F) []F {
	figures := make([]F, len(trials))
	for i, t := range trials {
		figures[i] = figure(t)
	}
	return figures
}

func isTrue(b bool) bool { return b }

// median takes the higher of the middle two, either of which may be never.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
