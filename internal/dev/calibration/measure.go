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

const (
	patience = 2 * hour // for which a change is waited for, after warm-up
	longHold = 30       // minutes
)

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

func decided(verdict result.Standing) bool {
	return verdict == result.Better || verdict == result.Worse
}

// cause returns the code of the check behind a verdict: the most urgent one, or latency if none blocks.
func cause(j *judge.Judgement) string {
	if worst := result.MostUrgentFirst(j.Checks)[0]; worst.Standing.Blocks() {
		return worst.Code
	}
	return "latency"
}

// alikeTrial is what watching showed when nothing had changed.
type alikeTrial struct {
	falseVerdict string // the check behind the first FASTER or ROLL BACK of any arm, or ""
	missed       bool   // the interval of the deciding measure missed the truth at some look
	rivalsCalled [len(rivals)]bool
}

func (t alikeTrial) wrong() bool { return t.falseVerdict != "" }

// watchAlike watches for so many minutes after warm-up.
func watchAlike(minutes int, withRivals bool) func(*rand.Rand, setting) alikeTrial {
	return func(r *rand.Rand, s setting) (t alikeTrial) {
		snapshots := simulate(r, s, noChange, warmup+minutes)
		for _, snapshot := range snapshots {
			for _, j := range s.looks(snapshot, thinningOut) {
				low, high := j.Latency.Bounds()
				t.missed = t.missed || low > 0 || high < 0
				if decided(j.Verdict) && !t.wrong() {
					t.falseVerdict = cause(j)
				}
			}
		}
		for i, rival := range rivals {
			t.rivalsCalled[i] = withRivals && timeTo(rival.watch(snapshots[0]), 0, model.Better, model.Worse) < never
		}
		return t
	}
}

// gainTrial is what `check --wait` made of a good candidate. Times are minutes from the start, warm-up included.
type gainTrial struct {
	passed float64 // when the verdict was first FASTER
	heldBy string  // the check that most kept it back, if checks did so for over longHold while latency was better
}

func (t gainTrial) held() bool { return t.heldBy != "" }

func watchGain(r *rand.Rand, s setting) gainTrial {
	t, held, holds := gainTrial{passed: never}, 0, map[string]int{}
	var holder string
	for minute, j := range s.looks(simulate(r, s, gain, warmup+patience)[0], everyMinute) {
		switch {
		case j.Verdict == result.Better:
			t.passed = float64(minute)
			return t
		case j.Verdict == result.Worse:
			return gainTrial{never, cause(j)}
		case j.Latency.Outcome() != result.Better:
			continue
		}
		code := cause(j)
		holds[code]++
		if holds[code] > holds[holder] {
			holder = code
		}
		held++
		if held > longHold {
			t.heldBy = holder
		}
	}
	return t
}

// timeToVerdict returns a trial that gives the minutes from one of them until a verdict, if it comes within so many.
func timeToVerdict(planted change, verdict result.Standing, from, within int) func(*rand.Rand, setting) float64 {
	return func(r *rand.Rand, s setting) float64 {
		since := func(minute int) bool { return minute > from }
		for minute, j := range s.looks(simulate(r, s, planted, from+within)[0], since) {
			if j.Verdict == verdict {
				return float64(minute - from)
			}
		}
		return never
	}
}

// badGainPasses does as `check --wait`: it takes the first verdict that is not a wait.
func badGainPasses(r *rand.Rand, s setting) bool {
	for _, j := range s.looks(simulate(r, s, badGain, warmup+patience)[0], everyMinute) {
		if j.Verdict.Passes() || j.Verdict == result.Worse {
			return j.Verdict.Passes()
		}
	}
	return false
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
	fmt.Fprint(name, s.design, s.hosts, s.hardware, s.shape, s.hostSpread)
	trials := make([]T, n.runs)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range trials {
		group.Go(func() error {
			own := s
			if own.shape == nil {
				own.shape = shapes[i%len(shapes)]
			}
			trials[i] = run(rand.New(rand.NewPCG(n.seed, name.Sum64()+uint64(i))), own)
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

// medianPass returns the minutes by which half of the good candidates had passed.
func medianPass(trials []gainTrial) float64 {
	minutes := make([]float64, len(trials))
	for i, t := range trials {
		minutes[i] = t.passed
	}
	return median(minutes)
}

// median takes the higher of the middle two, either of which may be never.
func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
