package model

import (
	"fmt"
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

// lapse is a guardrail's data that a serving side had in the window and has no
// longer, or that only the baseline has. Unlike data that was never exported, it withholds the verdict: the
// guardrail would otherwise pass on old figures, or drop out unnoticed.
type lapse struct {
	what  string
	side  int
	since int64 // the step after the last value
}

func (a *analysis) findLapses(j *judgement, to int64) (lapses []lapse) {
	for which, g := range a.groups {
		if j.pulse[which] != serving || a.rollout != nil && which == baseline {
			continue
		}
		check := func(what string, series func(*member) *fleet.Series) {
			end := func(g *side) int64 {
				since := a.window.from
				for _, m := range g.hosts {
					if _, step, ok := series(m).Last(since, to); ok {
						since = step + 1
					}
				}
				return since
			}
			if since := end(g); to-since >= currentSteps && max(since, end(a.groups[baseline])) > a.window.from {
				lapses = append(lapses, lapse{what, which, since})
			}
		}
		check("error counts", func(m *member) *fleet.Series { return m.Signals[fleet.Responses] })
		check("memory figures", func(m *member) *fleet.Series { return m.memory })
		check("crash counts", func(m *member) *fleet.Series {
			// An orchestrator that reports zeros can be seen to stop. Others report only events.
			if restarts := m.Signals[fleet.Restarts]; restarts != nil && slices.Contains(restarts.Values, 0) {
				return restarts
			}
			return nil
		})
	}
	return lapses
}

func (a *analysis) describeLapse(l lapse) string {
	return fmt.Sprintf("No %s from %s for %s", l.what, a.title(l.side), format.Duration(a.duration(a.window.to-l.since)))
}
