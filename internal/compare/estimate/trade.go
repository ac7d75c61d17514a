package estimate

import (
	"fmt"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// trade works out what would change if the candidate ran on every host, or returns nil if nothing is known.
func trade(s *Study, overall []row, prices *result.Prices) *result.Trade {
	t := &result.Trade{CPUCores: result.Missing, MemoryBytes: result.Missing}
	hosts, perSecond := wholeFleet(s, findMean(overall, figure.Throughput).estimate)
	var parts []string
	var cpu, memory resource
	if c := findMean(overall, figure.CPUPerRequest); c != nil && finite(c.estimate.LogRatio) {
		t.CPUCores = result.NumberOf(c.estimate.Difference() * perSecond)
		cpu = resource{c.estimate.Value[baseline] * perSecond, c.estimate}
		parts = append(parts, result.DescribeCPU(c.Comparison, t.CPUCores))
	}
	if c := findMean(overall, figure.Memory); c != nil && finite(c.estimate.LogRatio) {
		if s.Memory != fleet.RSS { // which counts shared pages in every worker, and so cannot be added up
			t.MemoryBytes = result.NumberOf(c.estimate.Difference() * float64(hosts))
		}
		if s.Memory != fleet.RSS && !s.ageHidesMemory(c.estimate) {
			memory = resource{c.estimate.Value[baseline] * float64(hosts) / (1 << 30), c.estimate}
		}
		parts = append(parts, result.DescribeMemory(c.Comparison, t.MemoryBytes))
	}
	if parts == nil {
		return nil
	}
	t.Text = fmt.Sprintf("On %s, the candidate %s", format.Count(hosts, "host", "hosts"), strings.Join(parts, " and "))
	if prices != nil {
		t.Money = money(cpu, memory, *prices)
	}
	return t
}

// wholeFleet returns how many machines serve now, and their requests a second.
func wholeFleet(s *Study, throughput Estimate) (hosts int, perSecond float64) {
	machines := map[string]bool{} // one may have workers on both sides
	for side, steps := range s.Design.Watched(s.To) {
		if !s.Design.Running(side) {
			continue
		}
		members := s.Sides[side].MembersIn(steps)
		for _, m := range members {
			machines[m.Name] = true
		}
		perSecond += throughput.Value[side] * float64(len(members))
	}
	return len(machines), perSecond
}

// resource is how many cores or GiB the baseline would use on every host, and how the candidate changes that.
// The zero value cannot be priced.
type resource struct {
	used   float64
	change Estimate
}

// money prices a trade, or returns nil if no part of it has a confidence interval. The bounds of
// the two parts are added, which holds however their errors are related.
func money(cpu, memory resource, prices result.Prices) *result.Money {
	m, priced := &result.Money{Currency: prices.Currency}, false
	add := func(name figure.Measure, r resource, price float64) {
		bill := price * r.used
		change, low, high := r.change.Relative()
		switch {
		case price == 0:
		case bill > 0 && finite(bill+change+low+high):
			m.PerMonth += bill * change
			m.Low += bill * low
			m.High += bill * high
			priced = true
		default:
			m.Omits = string(name)
		}
	}
	add(figure.CPU, cpu, prices.Core)
	add(figure.Memory, memory, prices.GiB)
	if !priced {
		return nil
	}
	m.Text = m.Describe()
	return m
}
