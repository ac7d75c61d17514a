package discovery

import (
	"slices"
	"strings"

	"jitdash/internal/choice"
	"jitdash/internal/compare/fleet"
)

// pairWithNothing takes an application in which nothing looks like a candidate for one group, unless there is a
// sign that the user means to compare something.
func (d *discovery) pairWithNothing(app *application) (pairing, error) {
	apps := []*application{app}
	switch unseen := d.unseen(app.broken, app.down, nil); {
	case app.mayHideCandidate():
		return d.ambiguous(apps, "no candidate of "+app.name()+" shows, and some of its targets cannot be read\n"+
			strings.Join(unseen, "\n"))
	case slices.ContainsFunc(app.groupings, app.mayBeExperiment):
		return d.ambiguous(apps, "no group of "+app.name()+" looks like a candidate; choose what to compare:")
	case d.RequiredDesign() != "" && d.RequiredDesign() != fleet.OneGroup:
		return pairing{}, &choice.AmbiguousError{
			Problem: app.name() + " has only one group, and --design " + d.Design + " needs two",
		}
	}
	overlapped := func(baseline, candidate presence) bool { return baseline.and(candidate).last() >= 0 }
	if past := app.proposalsOf(overlapped); len(past) > 0 {
		past[0].past = true
		return past[0], nil
	}
	return whole(app), nil
}

// moved reports whether a side is gone, and all the hosts that it last had serve under other labels.
func (p pairing) moved() bool {
	serving := p.app.targets.current().values(p.app.hostLabel)
	gone := where(p.sides(), func(g group) bool { return !g.seen.now() })
	return len(gone) > 0 && !slices.ContainsFunc(gone, func(g group) bool {
		return slices.ContainsFunc(g.hosts(p.app), func(host string) bool { return !slices.Contains(serving, host) })
	})
}

// mayHideCandidate reports whether a target that cannot be read is labelled as a candidate, or unlike all that can.
func (a *application) mayHideCandidate() bool {
	unread := slices.Clone(a.down)
	for _, targets := range a.broken {
		unread = append(unread, targets...)
	}
	return slices.ContainsFunc(unread, func(t *target) bool {
		for label, value := range t.labels {
			isNew := !slices.Contains(a.targets.values(label), value)
			if isNew && (claims(label, value, candidateWords) || a.targets.have(label) && !a.namesPlaces(label)) {
				return true
			}
		}
		return false
	})
}

// namesPlaces reports whether a label says where a host is, and not what it runs.
func (a *application) namesPlaces(label string) bool {
	return a.namesHosts(label) || slices.Contains(fleetLabels, label) || hasAny(words(label), placeWords)
}

// mayBeExperiment reports whether a label has groups that serve now and may run different things. Where every host
// says that it runs the same, their names have to suggest that.
func (a *application) mayBeExperiment(by *grouping) bool {
	groups := where(a.groups(by), func(g group) bool { return g.seen.now() })
	if len(groups) < 2 || a.namesPlaces(by.label) && !by.byDeployment {
		return false
	}
	if overlap(groups[0].hosts(a), groups[1].hosts(a)) {
		return false // as a master and its workers do, or a host just after a deploy
	}
	return !a.runsAlike() || by.tunesJIT || !guessOrder(groups)
}

// runsAlike reports whether all the hosts say what Ruby and JIT they run, and say the same.
func (a *application) runsAlike() bool {
	var said []string
	for _, t := range a.targets.current() {
		var now []string
		for what, when := range t.runs {
			if when.now() {
				now = append(now, what)
			}
		}
		slices.Sort(now)
		said = append(said, strings.Join(now, "\n"))
	}
	return len(slices.Compact(said)) == 1 && said[0] != ""
}
