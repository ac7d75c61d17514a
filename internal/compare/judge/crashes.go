package judge

import (
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// crashSlack keeps a tie from tipping, since a host that has crashed misses a few steps.
const crashSlack = 1.02

// crashes is suspect if the candidate crashed more than the baseline, for its size, plus the
// budget. It is breached if the difference is also very unlikely to be chance:
// 8 against 0 in equal groups, or 2 against 0 for one host against 19.
var crashes = &check{
	code: "crashes", title: "crashes", looksFor: "more crashes",
	judges:  figure.Key{Measure: figure.Crashes, Stat: figure.Events},
	lasting: true, outlastsCandidate: true, mark: markHarm(figure.Crashes),
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Crashes },
	run: func(j *Judgement) result.Finding {
		c := j.Crashes
		if c.Uncounted[candidate] || !j.study.Exports(fleet.CrashesKey) && c.Count == [2]float64{} {
			return j.noFigures("crashes", "a crash counter", fleet.CrashesKey)
		}
		if c.Count[candidate] <= crashSlack*c.Expected()+float64(j.budget.MaxCrashes) {
			return ok()
		}
		before := c.Count[baseline]
		if c.Uncounted[baseline] {
			before = math.NaN()
		}
		text := format.Count(int(c.Count[candidate]), "crash", "crashes") + " " + j.baselineHad(before, figure.Count)
		hosts, halfUnknown := crashedHosts(j)
		if halfUnknown > 0 {
			text += fmt.Sprintf(", counting %d for which nothing shows which half of the workers it was", halfUnknown)
		}
		if c.Outcome() == result.Worse {
			return breached("%s", text).About(hosts)
		}
		return suspect("%s", text).About(hosts).WithRemedy(
			"Too few separate crashes to blame the candidate: find the cause, or accept them with --max-crashes %.0f",
			math.Ceil(c.Count[candidate]-c.Expected()))
	},
}

// crashedHosts names the candidate's hosts that crashed, and counts the crashes in an unknown half of a split.
func crashedHosts(j *Judgement) (names []string, halfUnknown int) {
	for _, crash := range j.study.Sides[candidate].Crashes {
		if !j.watched()[candidate].Holds(crash.Step) {
			continue
		}
		names = append(names, crash.Host.Name)
		if crash.HalfUnknown {
			halfUnknown += crash.Count
		}
	}
	slices.Sort(names)
	return slices.Compact(names), halfUnknown
}
