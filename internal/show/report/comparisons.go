package report

import (
	"fmt"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// busiestRoutes is how many routes are shown for their traffic alone.
const busiestRoutes = 8

func (s *section) measures() {
	if s.result.Alone() {
		s.ownFigures()
		return
	}
	var rows [][]string
	for _, c := range s.result.Comparisons {
		if c.Route == nil {
			rows = append(rows, s.comparisonRow(c))
		}
	}
	if len(rows) > 0 {
		s.out.heading("Overall")
		s.comparisonTable(rows)
	}
}

// notableRoutes returns the busiest routes, and any other that got worse or that one side never served.
func (s *section) notableRoutes() (notable []model.Route, hidden int) {
	for i, route := range s.result.Routes {
		worse := slices.ContainsFunc(s.timings(route.Name), func(c model.Comparison) bool { return c.Outcome == model.Worse })
		if i < busiestRoutes || worse || route.OnlyIn != "" {
			notable = append(notable, route)
		}
	}
	return notable, len(s.result.Routes) - len(notable)
}

func (s *section) shareOf(route model.Route) string {
	share := value(route.Share, figure.Ratio) + " of " + s.work()
	if route.LeftOut != "" {
		share += "; " + strings.ReplaceAll(route.LeftOut, "_", " ") + ", left out of the verdict"
	}
	return share
}

func (s *section) routes() {
	if s.result.Alone() {
		s.ownRoutes("Routes")
		return
	}
	var rows [][]string
	routes, hidden := s.notableRoutes()
	for _, route := range routes {
		name, timings := route.Name+" ("+s.shareOf(route)+")", s.timings(route.Name)
		if route.OnlyIn != "" {
			name, timings = name+": seen only in the "+route.OnlyIn, nil
		}
		rows = append(rows, []string{name})
		for _, c := range timings {
			rows = append(rows, s.comparisonRow(c))
		}
	}
	if len(rows) > 0 {
		s.out.heading("Routes")
		s.comparisonTable(rows)
		s.omitted(hidden, "quieter route", "quieter routes")
	}
}

// timings returns a route's figures for the deciding measure, with total time
// standing in for the percentiles that it lacks.
func (s *section) timings(route string) []model.Comparison {
	var found []model.Comparison
	for _, stat := range []figure.Stat{figure.Mean, figure.P50, figure.P90, figure.P99} {
		for _, measure := range []figure.Measure{figure.Measure(s.result.Verdict.Measure), figure.TotalTime} {
			if c := s.result.Figure(figure.Key{Measure: measure, Stat: stat}, route); c != nil {
				found = append(found, *c)
				break
			}
		}
	}
	return found
}

func (s *section) comparisonRow(c model.Comparison) []string {
	return []string{
		s.label(c), value(c.Baseline, c.Unit), value(c.Candidate, c.Unit), c.ChangeText(), c.IntervalText(),
		c.RawChangeText(), s.cite(c.Method), standing(c),
	}
}

// standing gives the screen's word for a figure, and a remark for which the screen has no room.
func standing(c model.Comparison) string {
	word, _ := c.Word()
	if len(c.Remark) > result.WordWidth {
		return word + ": " + c.Remark
	}
	return word
}

// cite returns the footnote that gives a method.
func (s *section) cite(method string) string {
	if method == "" {
		return ""
	}
	if !slices.Contains(s.methods, method) {
		s.methods = append(s.methods, method)
	}
	return footnote(slices.Index(s.methods, method))
}

func footnote(index int) string { return fmt.Sprintf("(%d)", index+1) }
