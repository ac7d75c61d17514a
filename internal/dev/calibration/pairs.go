package main

import (
	"math/rand/v2"

	"jitdash/internal/dev/noisy"
)

const mostPairsCalled = 3 // of the 63 real pairs, which is 5%

// replayPairs replays each real pair, one against one. The hosts' levels are those of their
// second run, and in the history those of their first.
func replayPairs[T any](seed uint64, d noisy.Design, run func(*rand.Rand, setting) T) (trials []T) {
	for i, pair := range noisy.RealPairs() {
		f := noisy.Fleet{Design: d, Hosts: sizes[0], Hardware: noisy.TidyHosts, Shape: noisy.LogNormal, Pair: &pair}
		trials = append(trials, run(rand.New(rand.NewPCG(seed, uint64(i))), setting{Fleet: f}))
	}
	return trials
}

func (p *printer) printPairs() {
	p.heading("Of the 63 real pairs", "Called different in 24 h", "-17% passes within 2 h", "Is FASTER")
	for _, d := range []noisy.Design{noisy.Groups, noisy.ShortHistory} {
		alike, gains := replayPairs(p.seed, d, watchAlike(day, false)), replayPairs(p.seed, d, watchGain(gain, 2*hour))
		p.blame("A real pair is called different", each(alike, func(t alikeTrial) string { return t.cause }))
		p.row(d.Name, p.judged(count(alike, alikeTrial.wrong), "", atMost(mostPairsCalled)),
			text(count(gains, passedBy(2*hour)), ""), text(count(gains, gainTrial.shownFaster), ""))
	}
	p.row("Target", atMost(mostPairsCalled).text(""), "", "")
}
