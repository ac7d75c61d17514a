package notes

import (
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The notes of this file say which data the comparison rests on.

func silentGroups(c comparison) (notes []result.Finding) {
	for side := range result.Sides {
		if f := c.judgement.Silence(side); f.Standing != result.OK {
			notes = append(notes, result.Finding{Code: "group_silent", Standing: result.Alarm, Text: f.Text, Repeats: true})
		}
	}
	return notes
}

func warmingUp(c comparison) []result.Finding {
	f := c.judgement.Warmup()
	if f.Standing == result.OK {
		return nil
	}
	return []result.Finding{{Code: "warming_up", Standing: result.Info, Text: f.Text, Repeats: true}}
}

func dataHoles(c comparison) (notes []result.Finding) {
	s := c.study
	for side, watched := range s.Design.Watched(s.To) {
		g := s.Sides[side]
		watched.To = g.LastSeen(watched) // a side that is silent now has a check of its own
		if missing := math.Round((1 - g.SeenShare(watched)) * float64(watched.Steps())); missing >= estimate.MinSteps {
			notes = append(notes, result.Newf("data_holes", result.Warning,
				"There is no data for %s %s: errors and crashes in that time may be unseen",
				format.Duration(s.Duration(int64(missing))), c.words.In[side]))
		}
	}
	return notes
}

// routesWhere names the routes that pass a test.
func routesWhere(c comparison, test func(result.Route) bool) (names []string) {
	for _, route := range c.result.Routes {
		if test(route) {
			names = append(names, route.Name)
		}
	}
	return names
}

func routesLeftOut(c comparison) (notes []result.Finding) {
	for _, kind := range []struct {
		why  fleet.LeftOut
		text string
	}{
		{fleet.Stream, "streams or long polls"}, {fleet.HealthCheck, "health checks or scrapes"}, {fleet.Ignored, "asked"},
	} {
		if names := routesWhere(c, func(r result.Route) bool { return r.LeftOut == string(kind.why) }); names != nil {
			notes = append(notes, result.Newf("routes_left_out", result.Info,
				"Shown, and left out of the verdict as %s: %s", kind.text, format.Some(names)))
		}
	}
	return notes
}

func idleIgnores(c comparison) []result.Finding {
	routes := c.study.RouteNames()
	idle := slices.DeleteFunc(slices.Clone(c.study.IgnoredRoutes), func(pattern string) bool {
		return slices.ContainsFunc(routes, func(route string) bool { return fleet.MatchesRoute(pattern, route) })
	})
	if len(idle) == 0 || len(routes) == 0 {
		return nil
	}
	return note("ignores_nothing", result.Warning,
		"--ignore-route matches no route: %s. Write it as the list of routes does", format.Some(idle))
}

func partlyCovered(c comparison) []result.Finding {
	const wellCovered, poorlyCovered = 0.98, 0.9 // of the baseline's requests
	coverage := c.study.Routes.Coverage(c.study.Design.Timed(c.study.To))
	if coverage.Covered < wellCovered && coverage.Requests[candidate] > 0 {
		return note("partly_covered", result.WarningIf(coverage.Covered < poorlyCovered),
			"The comparison covers %s of the baseline's requests", format.PercentCovered(coverage.Covered))
	}
	return nil
}
