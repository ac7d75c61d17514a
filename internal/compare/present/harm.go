package present

import (
	"fmt"

	"jitdash/internal/compare/judge"
	"jitdash/internal/format"
)

// The sentences of this file are for the checks on harm that an overall figure hides.

// lately says over how long a check looked, unless that was the whole window.
func lately(c judge.Check) string {
	if c.Length == 0 {
		return ""
	}
	return " in the last " + format.Duration(c.Length)
}

func sayStatusMix(w Words, c judge.Check) (_, _ string) {
	return fmt.Sprintf("Status %s on %s of requests (%s %s)%s",
			c.Names[0], ratio(c.Values[candidate]), w.other, ratio(c.Values[baseline]), lately(c)),
		"Such answers are quick, and are no gain: find why there are more of them"
}

func sayRouteErrors(w Words, c judge.Check) (finding, _ string) {
	finding = fmt.Sprintf("%s fails %s of the time (%s %s)",
		c.Names[0], ratio(c.Values[candidate]), w.other, ratio(c.Values[baseline]))
	if len(c.Names) > 1 {
		finding += "; also failing: " + someNames(c.Names[1:])
	}
	return finding, "If the route goes on failing, the verdict is to roll back"
}

func sayTail(w Words, c judge.Check) (_, remedy string) {
	remedy = "A few requests stall, whatever the mean does: look for pauses to compile, to collect or to wait for a lock"
	if c.Standing == judge.Waiting {
		remedy = "The slowest requests look slower, which more data will confirm or rule out"
	}
	if c.Amount == 0 {
		return timeLabels[w.Tail.Measure] + " p99 " + higherOrLower(c.Change) + lately(c), remedy
	}
	return fmt.Sprintf("%s of requests take over %s (%s %s)%s",
		ratio(c.Change.Value[candidate]), seconds(c.Amount), w.other, ratio(c.Change.Value[baseline]), lately(c)), remedy
}

func sayMemoryLimit(_ Words, c judge.Check) (finding, _ string) {
	finding = c.Names[0] + " will be out of memory in about " + roughly(c.Length)
	if len(c.Names) > 1 {
		finding = fmt.Sprintf("%d hosts will run out of memory, the first in about %s", len(c.Names), roughly(c.Length))
	}
	return finding, fmt.Sprintf("%s is at %s of its limit and growing: wait for that to level off, or raise the limit",
		c.Names[0], wholePercent(c.Amount))
}

func sayHostsGone(w Words, c judge.Check) (_, remedy string) {
	remedy = "Find why the others went"
	if len(c.Names) > 0 {
		remedy = "Find why " + someNames(c.Names) + " went"
	}
	return fmt.Sprintf("%.0f of the %.0f hosts%s went missing", c.Values[0]-c.Values[1], c.Values[0], w.of[candidate]),
		remedy + "; if that was meant, start afresh with " + w.restart
}
