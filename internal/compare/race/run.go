// Package race works out which of several settings of Ruby is fastest within a memory limit, from servers
// that took turns on the same requests. It starts nothing and has no clock.
package race

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/stats"
	"jitdash/internal/setting"
)

// Reading is what the probe says of one server at one moment. What it does not say is NaN.
type Reading struct {
	Ruby setting.Version
	JIT  string

	// Since the server started, over all its workers.
	Requests       float64
	Seconds        [2]float64 // by Time
	Compiled       float64    // methods and blocks
	CompileSeconds float64
	Crashes        float64
	Routes         int

	// In bytes, of the worker that has most.
	Memory, Code, Metadata float64

	// In bytes: all of the server's processes, and what the machine or its container has left.
	AllMemory, FreeMemory float64
}

// jitMemory counts metadata only where Ruby reports it.
func (r Reading) jitMemory(withMetadata bool) float64 {
	if withMetadata && !math.IsNaN(r.Metadata) {
		return r.Code + r.Metadata
	}
	return r.Code
}

// Time is one of the two ways to time a request.
type Time int

// The times.
const (
	RubyTime     Time = iota // the CPU time of the request's thread
	ResponseTime             // with all that it waits for
)

// Run is the life of one server.
type Run struct {
	Entry    *Entry
	Baseline *Run      // the interpreter that it took turns with; itself for that one
	Readings []Reading // one from its start, and one after each round of requests
	Live     bool

	Broken   string            // how it crashed, hung or did not start
	Failed   map[string]string // how it failed, by request, where the interpreter did not. The keys may be secret
	Failures int               // how often
}

// Entry is a setting in the race.
type Entry struct {
	setting.Setting
	Label   string // its name in the result
	Version setting.Version
}

// Failure says why the run rules its setting out, or is "". The baseline cannot be ruled out,
// since whatever it fails at is no test of the others.
func (r *Run) Failure() string {
	if r == r.Baseline {
		return ""
	}
	if r.Broken != "" || len(r.Failed) == 0 {
		return r.Broken
	}
	return r.Failed[slices.Min(slices.Collect(maps.Keys(r.Failed)))]
}

const (
	// leastRounds is the fewest that give a measurement and show its noise.
	leastRounds = 5
	// levelShare is how much of what a JIT has compiled must date from before it is measured.
	levelShare = 0.97
)

// Last returns the newest reading. The run must have one.
func (r *Run) Last() Reading { return r.Readings[len(r.Readings)-1] }

// rounds counts those that both the run and its baseline have finished.
func (r *Run) rounds() int { return min(len(r.Readings), len(r.Baseline.Readings)) - 1 }

// warmFrom returns the reading from which the run is measured, and whether its compiling had levelled off by then.
// The first third of a run is always warm-up, and the last third is always measured. A JIT that starts
// compiling again moves the beginning on.
func (r *Run) warmFrom() (from int, levelled bool) {
	n := r.rounds()
	earliest, latest := (n+2)/3, min(2*n/3, n-leastRounds)
	if latest < earliest {
		return n, false
	}
	if at := slices.IndexFunc(r.Readings[earliest:latest+1], r.hasCompiled); at >= 0 {
		return earliest + at, true
	}
	return latest, false
}

// hasCompiled reports whether, at a reading, the run had compiled nearly all that it has so far.
func (r *Run) hasCompiled(at Reading) bool {
	booted := r.Readings[0].Compiled
	// Until the threshold is passed, the code that runs once a request has not been compiled.
	pastThreshold := at.Requests >= float64(r.Entry.Threshold())
	return r.Entry.JIT == setting.NoJIT || pastThreshold && at.Compiled-booted >= levelShare*(r.Last().Compiled-booted)
}

// Levelled reports whether the run is being measured after its compiling.
func (r *Run) Levelled() bool {
	_, levelled := r.warmFrom()
	return levelled
}

// level returns the logarithm of the run's mean time over its baseline's on the same requests, and its variance.
// Whatever slowed the machine in a round slowed both. It is NaN until there are enough rounds.
func (r *Run) level(time Time) (level, variance float64) {
	from, _ := r.warmFrom()
	n := r.rounds()
	if n-from < leastRounds {
		return math.NaN(), math.NaN()
	}
	without := func(a, b int) float64 {
		return math.Log(r.mean(time, from, n, a, b) / r.Baseline.mean(time, from, n, a, b))
	}
	leftOut := make([]float64, min(n-from, stats.MaxBlocks))
	for i := range leftOut {
		leftOut[i] = without(from+i*(n-from)/len(leftOut), from+(i+1)*(n-from)/len(leftOut))
	}
	return without(from, from), stats.Jackknife(leftOut).Value
}

// mean returns the mean time of the requests between two readings, without those between two others.
func (r *Run) mean(time Time, from, to, gapFrom, gapTo int) float64 {
	at := r.Readings
	seconds := at[to].Seconds[time] - at[from].Seconds[time] - at[gapTo].Seconds[time] + at[gapFrom].Seconds[time]
	return seconds / (at[to].Requests - at[from].Requests - at[gapTo].Requests + at[gapFrom].Requests)
}

// steady reports whether the run has been level for half its life.
func (r *Run) steady() bool {
	from, levelled := r.warmFrom()
	return levelled && 2*from <= r.rounds() && r.rounds() >= 3*leastRounds
}

// Settled reports whether more rounds would tell little more:
// the run is steady, and its noise is small beside the difference between like processes.
func (r *Run) Settled() bool {
	_, variance := r.level(RubyTime)
	return r.steady() && math.Sqrt(variance) <= likeProcesses.SD/2
}

// peak returns the highest of a figure in one or more readings.
func peak(readings []Reading, figure func(Reading) float64) float64 {
	return figure(slices.MaxFunc(readings, func(a, b Reading) int { return cmp.Compare(figure(a), figure(b)) }))
}
