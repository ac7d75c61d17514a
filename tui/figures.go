package tui

import (
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

// This file chooses the figures of the overview.

const overviewRoutes = 12

func hasFigures(c *model.Comparison) bool {
	return c != nil && (c.Baseline.Known() || c.Candidate.Known())
}

// mainFigures returns those that get a band, the one that a short screen needs most first: any that a check objects
// to, the percentiles and memory, and the mean. Without percentiles, the means take their place.
func mainFigures(s screenData) (main []*model.Comparison) {
	mean, timed := s.result.Mean, withPercentiles(s)
	percentile := func(stat figure.Stat) *model.Comparison { return figureKey{timed, stat, ""}.in(s) }
	wanted := append(objectedTo(s), percentile(figure.P50), mean(figure.Memory), percentile(figure.P99),
		percentile(figure.P90), mean(s.timeStat.Measure))
	if !hasFigures(percentile(figure.P50)) {
		wanted = append(objectedTo(s), mean(s.timeStat.Measure), mean(figure.Memory),
			mean(nextIn(s.timeStat.Measure, timeMeasures)), mean(figure.CPUPerRequest))
	}
	for _, c := range wanted {
		if (hasFigures(c) || c != nil && c == s.result.Deciding()) && !slices.Contains(main, c) {
			main = append(main, c)
		}
	}
	return main
}

// objectedTo returns the figures that block the rollout. Events need no band, since the time axis marks them.
func objectedTo(s screenData) (figures []*model.Comparison) {
	for _, check := range blocking(s) {
		if c := s.result.Figure(check.Figure, ""); c != nil && c.Standing.NeedsAttention() && c.Stat != figure.Events {
			figures = append(figures, c)
		}
	}
	return figures
}

// withPercentiles returns the time in view, or total time if that has a mean alone.
func withPercentiles(s screenData) figure.Measure {
	if !hasFigures(figureKey{s.timeStat.Measure, figure.P50, ""}.in(s)) {
		return figure.TotalTime
	}
	return s.timeStat.Measure
}

// inReadingOrder puts what blocks the rollout first, then the times from the mean to p99, and then the rest.
func inReadingOrder(s screenData, figures []*model.Comparison) []*model.Comparison {
	objected := objectedTo(s)
	rank := func(c *model.Comparison) int {
		switch {
		case slices.Contains(objected, c):
			return -2
		case slices.Contains(timeMeasures, c.Measure):
			return slices.Index(percentiles, c.Stat)
		}
		return len(percentiles)
	}
	return slices.SortedStableFunc(slices.Values(figures), func(a, b *model.Comparison) int { return rank(a) - rank(b) })
}

// otherFigures returns the overall comparisons that have no band. Percentiles mostly repeat their mean,
// so those of other times are listed only when they tell another story. What warm-up leaves empty is not listed.
func otherFigures(s screenData, bands []*model.Comparison) (others []*model.Comparison) {
	main := mainFigures(s)
	for i := range s.result.Comparisons {
		switch c := &s.result.Comparisons[i]; {
		case c.Route != nil || slices.Contains(bands, c) || c.WarmingUp && !hasFigures(c):
		case slices.Contains(main, c) || !repeatsItsMean(s, c):
			others = append(others, c)
		}
	}
	slices.SortStableFunc(others, func(a, b *model.Comparison) int { return measureRank(s, a) - measureRank(s, b) })
	return others
}

func repeatsItsMean(s screenData, c *model.Comparison) bool {
	mean := s.result.Mean(c.Measure)
	return mean != nil && mean != c && (!c.Standing.NeedsAttention() || c.Standing == mean.Standing)
}

// measureRank puts first what a short table must show. The user's own measures,
// which are not in the list, follow the time in view and memory.
func measureRank(s screenData, c *model.Comparison) int {
	const own = ""
	order := []figure.Measure{
		s.timeStat.Measure, figure.Memory, own, figure.CPUPerRequest, figure.RubyTime, figure.TotalTime,
		figure.ResponseTime, figure.ErrorRate, figure.Throughput, figure.CPU, figure.GCTime, figure.QueueTime,
		figure.Crashes, figure.Restarts,
	}
	if rank := slices.Index(order, c.Measure); rank >= 0 {
		return rank
	}
	return slices.Index(order, own)
}

// busiestRoutes returns the comparisons of the busiest routes that have a part in the verdict.
func busiestRoutes(s screenData) (routes []*model.Comparison) {
	for _, row := range routeRows(s, s.timeStat) {
		if hasFigures(row.comparison) && row.LeftOut == "" && len(routes) < overviewRoutes {
			routes = append(routes, row.comparison)
		}
	}
	return routes
}
