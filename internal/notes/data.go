package notes

import (
	"slices"

	"jitdash/internal/fleet"
	"jitdash/internal/judge"
)

// The notes on what the comparison rests on.
const (
	PartialData    Code = "partial_data"    // the hosts in Names, of Side, lack the data of Check
	RoutesLeftOut  Code = "routes_left_out" // those in Names, for the reason in Why
	PartlyCovered  Code = "partly_covered"  // as in the Coverage of the figures
	IgnoresNothing Code = "ignores_nothing" // the patterns in Names match no route
	UnlikeWorkers  Code = "unlike_workers"  // so that RSS is added up for each host
)

const wellCovered = 0.98 // of the baseline's requests

func basis(c Case) (notes []Note) {
	for _, code := range []judge.Code{judge.TimingData, judge.ErrorData, judge.MemoryData, judge.CrashData} {
		for side, g := range c.Sides {
			if names, _ := g.Lacking(judge.Needed[code], c.To); names != nil && c.Design.Running(side) {
				check := judge.Check{Code: code, Standing: judge.Suspect}
				check.Cause, check.Names = judge.SomeHosts, names
				notes = append(notes, Note{Code: PartialData, Severity: Warning, Side: side, Names: names, Check: check})
			}
		}
	}
	for _, why := range []fleet.LeftOut{fleet.Stream, fleet.HealthCheck, fleet.Ignored} {
		note := Note{Code: RoutesLeftOut, Why: why}
		for _, route := range c.Figures.Routes {
			if route.LeftOut == why {
				note.Names = append(note.Names, route.Name)
			}
		}
		if note.Names != nil {
			notes = append(notes, note)
		}
	}
	idle := slices.DeleteFunc(slices.Clone(c.IgnoredRoutes), func(pattern string) bool {
		return slices.ContainsFunc(c.RouteNames(), func(route string) bool { return fleet.MatchesRoute(pattern, route) })
	})
	if len(idle) > 0 && len(c.RouteNames()) > 0 {
		notes = append(notes, Note{Code: IgnoresNothing, Severity: Warning, Names: idle})
	}
	if coverage := c.Figures.Coverage; coverage.Covered < wellCovered && coverage.Requests[candidate] > 0 {
		notes = append(notes, Note{Code: PartlyCovered})
	}
	if c.SummedRSS {
		notes = append(notes, Note{Code: UnlikeWorkers})
	}
	return notes
}
