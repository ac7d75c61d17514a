package estimate

import (
	"math"
	"slices"

	"jitdash/internal/compare/stats"
)

// widestHostGap is how much slower than the rest a host of plain groups must be to stand out, unless --host-spread is
// given. It is near the widest gap between real hosts (57%, docs/method.md#designs).
const widestHostGap = 0.45

// Slice is a cost on one route or one host, or over the last minutes.
type Slice struct {
	Estimate
	Name string
	Rest float64 // the LogRatio that it would have, were it like the rest
}

// routeMethod is a cost's method for one route.
type routeMethod struct {
	name string
	method
}

// Routes returns those on which the cost looks higher by over a rise, given its estimate on all of them.
func (c *Cost) Routes(whole Estimate, sides Spans, rise float64) (found []Slice) {
	if c.byRoute == "" {
		return nil
	}
	s, grain := c.study, c.study.Timeline().Grain
	if c.routes == nil {
		c.routes = routeMethods(c, grain)
	}
	if to := &sides[candidate].To; *to < s.To {
		*to -= (*to - s.Data.From) % grain // a replay must not see the rest of a point
	}
	for _, r := range c.routes {
		if r.roughly(sides) > rise/2 {
			// It is usual for a route to gain nothing, and for all routes to share the luck of their hosts.
			e := r.estimate(s.Design, sides)
			found = append(found, Slice{e, r.name, max(whole.LogRatio, e.HostMargin)})
		}
	}
	return found
}

func routeMethods(c *Cost, grain int64) []routeMethod {
	s, methods := c.study, []routeMethod{}
	for _, name := range s.Routes.Compared {
		requests, _ := s.Sides[candidate].Timing(name, c.byRoute).Count.Sum(s.Data)
		if requests < sliceRequests || name == "" || len(s.Routes.Compared) == 1 {
			continue
		}
		m := s.routeMethod(c.byRoute, name)
		m.data = s.Design.newEstimator(grain)
		m.data.load(statusPairs(s.View, c.byRoute, []string{name}))
		methods = append(methods, routeMethod{name, m})
	}
	return methods
}

// Hosts returns those of the candidate on which the cost looks higher by over a rise, given its estimate on
// all of them. A host is compared with itself where the design allows that, and otherwise with the other hosts.
func (c *Cost) Hosts(whole Estimate, sides Spans, rise float64) []Slice {
	h := c.byHost
	if h == nil || len(h.groups[candidate].members) < 2 {
		return nil
	}
	own := h.ownChanges(sides)
	found := c.outliers(whole, sides, rise, own, func(rest []stats.Host, alpha float64) float64 {
		return marginOfOneHost(h, restartSpread, alpha, rest)
	})
	prior, levels := c.study.prior, h.levels(candidate, sides[candidate])
	plain := c.outliers(whole, sides, rise, levels, func(rest []stats.Host, alpha float64) float64 {
		margin := marginOfOneHost(h, prior, alpha, rest, h.levels(baseline, sides[baseline]))
		if prior.HeavyTails {
			return max(margin, math.Log1p(widestHostGap))
		}
		return margin
	})
	hasOwn := func(s Slice) bool { return own[c.study.Sides[candidate].Index(s.Name)].Weight > 0 }
	return append(found, slices.DeleteFunc(plain, hasOwn)...)
}

// marginOfOneHost is for the gap between one more host and the mean of the first of some groups.
func marginOfOneHost(h *hostLevels, prior stats.Prior, alpha float64, groups ...[]stats.Host) float64 {
	spread := stats.HostSpread(groups...)
	spread.Hosts[1] = 1
	return spread.Margin(prior, alpha, h.student)
}

// outliers sets each host that is over the rise against those that are not. Its NoiseMargin is all that
// chance can put between them, and it has no interval of its own.
func (c *Cost) outliers(
	whole Estimate, sides Spans, rise float64, levels []stats.Host, margin func(rest []stats.Host, alpha float64) float64,
) (found []Slice) {
	var weight, hosts float64
	for _, level := range levels {
		if level.Weight > 0 {
			weight, hosts = weight+level.Weight, hosts+1
		}
	}
	toChange := whole.LogRatio - stats.MeanLevel(levels)
	over := func(level stats.Host) bool { return level.Weight > 0 && level.Level+toChange > rise }
	if !slices.ContainsFunc(levels, over) {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(levels), over)
	between := margin(rest, c.method.alpha/hosts)
	for i, m := range c.byHost.groups[candidate].members {
		if own := levels[i]; over(own) && m.PresentAt(sides[candidate].To) {
			e := Estimate{LogRatio: own.Level + toChange, HostMargin: math.Inf(1)}
			e.NoiseMargin = math.Hypot(between, whole.NoiseMargin*math.Sqrt(weight/own.Weight))
			e.Excused = whole.Excused + c.idleExcuse(own.Weight*hosts/weight)
			found = append(found, Slice{e, m.Name, stats.MeanLevel(rest) + toChange})
		}
	}
	return found
}
