package main

import (
	"math/rand/v2"

	"jitdash/internal/compare/result"
)

// Of the 63 real pairs, at most so many are to be called different, and a gain is to be called in at least so many.
const mostPairsCalled, leastPairsFound = 3, 54

var shortHistory = design{name: "History of 2 h", found: history.found, past: 2 * hour, candidates: 1}

// countPairs replays each real pair, one against one, and counts those of which something is true. The hosts' levels
// are those of their second run, and in the history those of their first.
func countPairs(seed uint64, d design, holds func(*rand.Rand, setting) bool) (pairs float64) {
	for i, pair := range realPairs() {
		s := setting{design: d, hosts: size{1, 1}, hardware: tidyHosts, shape: logNormal, pair: &pair}
		if holds(rand.New(rand.NewPCG(seed, uint64(i))), s) {
			pairs++
		}
	}
	return pairs
}

func calledDifferent(minutes int) func(*rand.Rand, setting) bool {
	return func(r *rand.Rand, s setting) bool { return watchAlike(minutes, false)(r, s).wrong() }
}

func gainFound(r *rand.Rand, s setting) bool {
	return inTime(timeToVerdict(gain, result.Better, 0, 2*hour)(r, s))
}

// gainShown asks only the deciding measure.
func gainShown(r *rand.Rand, s setting) bool {
	for _, j := range s.looks(simulate(r, s, gain, 2*hour)[0], everyMinute) {
		if j.Latency.Outcome() == result.Better {
			return true
		}
	}
	return false
}

// printPairs gives a count for each of several replays, which differ in their noise.
func (p *printer) printPairs() {
	p.heading("Of the 63 real pairs", "In each replay", "Target")
	replays := func(figure string, d design, holds func(*rand.Rand, setting) bool, goal target) {
		var counts []string
		for i := range p.times(0.02).runs {
			counts = append(counts, p.judged(countPairs(p.seed+uint64(i), d, holds), "", goal))
		}
		p.row(figure, list(counts), goal.text(""))
	}
	replays("Called different in 24 h, as groups", groups, calledDifferent(day), atMost(mostPairsCalled))
	replays("The same, with 2 h of history", shortHistory, calledDifferent(day), atMost(mostPairsCalled))
	replays("-17% is FASTER within 2 h, as groups", groups, gainFound, target{})
	replays("The same, with 2 h of history", shortHistory, gainFound, atLeast(leastPairsFound))
	replays("The same, on latency alone", shortHistory, gainShown, atLeast(leastPairsFound))
}
