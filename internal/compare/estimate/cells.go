package estimate

import (
	"slices"

	"jitdash/internal/compare/fleet"
)

// cells is what one side saw of one route: per step, a count of requests and
// some sums over them, such as their seconds or how many fell in each bucket.
type cells struct {
	count *fleet.Series
	sums  []*fleet.Series
	// logs is set when the columns hold levels instead, to be averaged as logarithms.
	logs bool
}

func oneColumn(count, sum *fleet.Series) cells {
	return cells{count: count, sums: []*fleet.Series{sum}}
}

// extent returns the steps that all of the series store.
func (c *cells) extent() fleet.Span {
	steps := c.count.Extent()
	for _, column := range c.sums {
		steps = steps.Within(column.Extent())
	}
	return steps
}

// requests returns the count of a step within the extent, or 0 if it has no usable cell.
func (c *cells) requests(step int64) float64 {
	count, first := c.count.Values[step-c.count.First], c.sums[0].Values[step-c.sums[0].First]
	if count > 0 && (first > 0 || first <= 0 && !c.logs) {
		return float64(count)
	}
	return 0
}

// average fills in the columns per request over some steps, and returns the requests.
func (c *cells) average(in fleet.Span, means []float64) float64 {
	count, _ := c.count.Sum(in)
	for i, column := range c.sums {
		switch sum, steps := column.Sum(in); {
		case steps == 0:
			return 0
		case c.logs:
			means[i] = sum / float64(steps)
		default:
			means[i] = sum / count
		}
	}
	return count
}

// stratum is one route on both sides. Requests are compared only within one, so
// that another mix of routes does not pass for another speed.
type stratum [2]cells

// pool adds strata up into one, which is no longer adjusted for their mix.
func pool(strata []stratum, in fleet.Span) stratum {
	if len(strata) == 1 {
		return strata[0]
	}
	var pooled stratum
	for side := range pooled {
		total := &pooled[side]
		total.count = fleet.Blank(in)
		for range strata[0][side].sums {
			total.sums = append(total.sums, fleet.Blank(in))
		}
		for _, s := range strata {
			total.count.Add(s[side].count)
			for i, column := range s[side].sums {
				total.sums[i].Add(column)
			}
		}
	}
	return pooled
}

// statistic turns one side's columns, per request, into a figure.
type statistic func(means []float64, requests float64) float64

func plainMean(means []float64, _ float64) float64 { return means[0] }

// estimator weighs the two sides of some strata against each other. Each Design has its own.
type estimator interface {
	// load replaces the contents. There is at least one stratum.
	load(strata []stratum)
	// change returns an estimate with no interval.
	change(sides Spans, of statistic) Estimate
	// estimate adds the time term, and leaves the host term to its caller.
	estimate(sides Spans, of statistic, alpha float64) Estimate
}

// zeroed returns n zeros, in the memory of a slice if they fit.
func zeroed[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}
