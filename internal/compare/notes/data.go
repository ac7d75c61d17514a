package notes

import (
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
)

// The notes on what the comparison rests on.
const (
	PartialData    Code = "partial_data"    // the hosts in Names, of Side, lack the data of Check
	RoutesLeftOut  Code = "routes_left_out" // those in Names, for the reason in Why
	PartlyCovered  Code = "partly_covered"  // as in the Coverage of the figures
	IgnoresNothing Code = "ignores_nothing" // the patterns in Names match no route
	UnlikeWorkers  Code = "unlike_workers"  // so that RSS is added up for each host
	DataHoles      Code = "data_holes"      // Side has no data for Length of its window
	HostsLeft      Code = "hosts_left"      // as in Check, too few to hold a pass back
)

const wellCovered, poorlyCovered = 0.98, 0.9 // of the baseline's requests

// missingData names what is missing, although the rest may carry a verdict.
func missingData(c Case) (notes []Note) {
	for _, code := range []judge.Code{judge.TimingData, judge.ErrorData, judge.MemoryData, judge.CrashData} {
		for side, g := range c.Sides {
			if names, _ := judge.Lacking(code, g, c.To); names != nil && c.Design.Running(side) {
				check := judge.Check{Code: code, Standing: judge.Suspect}
				check.Cause, check.Names = judge.SomeHosts, names
				notes = append(notes, Note{Code: PartialData, Severity: Warning, Side: side, Names: names, Check: check})
			}
		}
	}
	for side, watched := range c.Design.Watched(c.To) {
		g := c.Sides[side]
		watched.To = g.LastSeen(watched) // a silence has a check of its own
		if missing := math.Round((1 - g.SeenShare(watched)) * float64(watched.Steps())); missing >= estimate.LeastSteps {
			notes = append(notes, Note{Code: DataHoles, Severity: Warning, Side: side, Length: c.Duration(int64(missing))})
		}
	}
	if gone := c.Judgement.Check(judge.HostsGone); gone.Standing == judge.OK && gone.Names != nil {
		notes = append(notes, Note{Code: HostsLeft, Severity: Warning, Side: candidate, Check: gone})
	}
	return notes
}

// basis says which requests and which memory are compared.
func basis(c Case) (notes []Note) {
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
		notes = append(notes, Note{Code: PartlyCovered, Severity: warningIf(coverage.Covered < poorlyCovered)})
	}
	if c.SummedRSS {
		notes = append(notes, Note{Code: UnlikeWorkers})
	}
	return notes
}
