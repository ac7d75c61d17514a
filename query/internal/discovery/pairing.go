package discovery

import (
	"cmp"
	"slices"
)

// pairing is a proposal of what to compare.
type pairing struct {
	app                 *application
	baseline, candidate group
	others              []group // further possible baselines
	evidence            int
	inferred            string // why the candidate is the candidate, if neither its name nor its JIT says so

	past bool // the baseline has been gone for too long to be waited for

	armsBy   *grouping
	arms     []group // candidate is the first of them that has served
	retired  []group // arms that ended before the window
	unwanted []group // values that still run, and that --candidate leaves out

	baselineFound bool // among arms, and not given
}

// candidates returns the candidate, or the arms that have served.
func (p pairing) candidates() []group {
	if len(p.arms) == 0 {
		return []group{p.candidate}
	}
	return where(p.arms, func(arm group) bool { return len(arm.targets) > 0 })
}

// sides returns the baseline and the candidates, or the one group that is compared with its own past.
func (p pairing) sides() []group {
	return slices.CompactFunc(append([]group{p.baseline}, p.candidates()...), group.is)
}

// planned returns the sides, with the arms that have never served.
func (p pairing) planned() []group {
	if len(p.arms) == 0 {
		return p.sides()
	}
	return append([]group{p.baseline}, p.arms...)
}

// seen returns when any side was there.
func (p pairing) seen() (seen presence) {
	for _, side := range p.sides() {
		seen = seen.or(side.seen)
	}
	return seen
}

// proposals returns the pairings for which there is evidence, the likeliest first.
// A name outweighs JIT metrics, so that a JIT on the wrong side is reported and
// not quietly taken for the candidate.
func (a *application) proposals() []pairing { return a.proposalsOf(ranTogether) }

// proposalsOf is proposals, for the groups whose times pass a test.
func (a *application) proposalsOf(together func(baseline, candidate presence) bool) []pairing {
	var found []pairing
	for _, g := range where(a.groupings, func(g *grouping) bool { return !g.tunesJIT }) {
		groups := a.groups(g)
		for _, candidate := range groups {
			p, ok := a.withBaseline(candidate, groups, together)
			if !ok {
				continue
			}
			named := candidate.claims(candidateWords) && !p.baseline.claims(candidateWords)
			measured := candidate.jitShare() == 1 && p.baseline.jitShare() == 0
			if !named {
				p.inferred = p.rolloutReason()
			}
			if named || p.inferred != "" || measured && !p.baseline.claims(candidateWords) {
				p.evidence = weigh(named, 16) + weigh(p.inferred != "", 14) + weigh(measured, 8) +
					weigh(g.metric == "" && !g.byDeployment, 10) + weigh(candidate.seen.now(), 4) + weigh(!p.sharesHosts(), 1)
				found = append(found, p)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b pairing) int {
		return cmp.Or(b.evidence-a.evidence, len(a.others)-len(b.others), a.tieBreak()-b.tieBreak())
	})
	return found
}

// tieBreak chooses between labels that make the same groups. It is lowest for a short one that names no host.
func (p pairing) tieBreak() int {
	label, _ := subject(p.candidate.Selector)
	return weigh(p.app.namesHosts(label), 1000) + len(p.candidate.String())
}

func weigh(holds bool, weight int) int {
	if holds {
		return weight
	}
	return 0
}

// withBaseline pairs a candidate with the likeliest of the groups that ran beside it.
func (a *application) withBaseline(
	candidate group, groups []group, together func(baseline, candidate presence) bool,
) (pairing, bool) {
	var rivals []group
	for _, g := range groups {
		g = a.group(g.Selector, &candidate.Selector)
		if !g.is(candidate) && together(g.seen, candidate.seen) {
			rivals = append(rivals, g)
		}
	}
	likelihood := func(g group) int {
		_, value := subject(g.Selector)
		apart := !overlap(g.hosts(a), candidate.hosts(a))
		// Of a candidate that has gone, the baseline is not the group that came in its place.
		beside := g.seen.now()
		if !candidate.seen.now() {
			beside = g.seen.first() <= max(candidate.seen.last()-1, candidate.seen.first()) && g.seen.at(candidate.seen.last())
		}
		return weigh(!g.claims(candidateWords), 32) + weigh(beside, 16) + weigh(apart, 8) +
			weigh(g.jitShare() == 0, 4) + weigh(soundsLikeBaseline(value), 2) +
			weigh(stem("", g.name) == stem("", candidate.name), 1)
	}
	slices.SortStableFunc(rivals, func(a, b group) int {
		return cmp.Or(likelihood(b)-likelihood(a), len(b.current())-len(a.current()), len(a.name)-len(b.name))
	})
	if len(rivals) == 0 {
		return pairing{}, false
	}
	return pairing{app: a, baseline: rivals[0], candidate: candidate, others: rivals[1:]}, true
}

// ranTogether tells an experiment from a rolling deploy, in which the old and the
// new overlap briefly and the old then goes for good.
func ranTogether(baseline, candidate presence) bool {
	both, now := baseline.and(candidate), len(baseline)-1
	points := both.count()
	return both.at(now) || points >= 3 && baseline.last() >= now-6 || points > 0 && baseline.at(now)
}

// rivalOf reports whether q is as likely as p and yet a different experiment.
func (p pairing) rivalOf(q pairing) bool {
	// One host may be stored under several targets, but one that serves both groups cannot stand for either.
	same := slices.Equal(p.candidate.current(), q.candidate.current()) ||
		!p.sharesHosts() && slices.Equal(p.candidate.hosts(p.app), q.candidate.hosts(p.app))
	return p.evidence == q.evidence && !same
}

// began returns the point of the grid at which the experiment started. Only an hour
// without the candidate ends an earlier run, so that a crash cannot reset the window.
func (p pairing) began() int {
	var anyArm presence
	for _, candidate := range p.candidates() {
		anyArm = anyArm.or(candidate.seen)
	}
	start, absent := p.baseline.seen.and(anyArm).last(), 0
	for i := start; i >= 0 && absent < 6; i-- {
		switch baseline, candidate := p.baseline.seen.at(i), anyArm.at(i); {
		case baseline && candidate:
			start, absent = i, 0
		case baseline || candidate:
			absent++
		}
	}
	return start
}
