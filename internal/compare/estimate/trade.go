package estimate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// trade works out what would change if the candidate ran on every host, or returns nil if nothing is known.
func trade(s *Study, overall []row, prices *result.Prices) *result.Trade {
	hosts, perSecond, varied := wholeFleet(s)
	t := &result.Trade{Hosts: hosts, CPUCores: result.Missing, MemoryBytes: result.Missing}
	t.RequestsPerSecond = result.NumberOf(perSecond)
	var parts []string
	var cpu, memory resource
	if c := findMean(overall, figure.CPUPerRequest); c != nil && finite(c.estimate.LogRatio) {
		t.CPUCores = result.NumberOf(c.estimate.Difference() * perSecond)
		cpu = resource{used: c.estimate.Value[baseline] * perSecond, change: c.estimate}
		parts = append(parts, result.DescribeCPU(c.Comparison, t.CPUCores))
	}
	if c := findMean(overall, figure.Memory); c != nil && finite(c.estimate.LogRatio) {
		memory = resource{used: c.estimate.Value[baseline] * float64(hosts) / (1 << 30), change: c.estimate}
		if s.ageHidesMemory(c.estimate) {
			memory.doubt = "the workers of the two groups differ in age"
		}
		if s.Memory == fleet.RSS {
			memory.doubt = "RSS counts shared memory in every worker, and cannot be added up"
		} else {
			t.MemoryBytes = result.NumberOf(c.estimate.Difference() * float64(hosts))
		}
		parts = append(parts, result.DescribeMemory(c.Comparison, t.MemoryBytes))
		t.Room = s.RoomAt(s.To, c.estimate).Summary()
	}
	if parts == nil {
		return nil
	}
	where := format.Count(hosts, "host", "hosts")
	if varied {
		where = "an average of " + where
	}
	t.Text = fmt.Sprintf("On %s, the candidate %s", where, strings.Join(parts, " and "))
	if t.Room != nil && hosts > 1 {
		t.Text += ", " + t.Room.Leaves() + " on the fullest"
	} else if t.Room != nil {
		t.Text += ", " + t.Room.Leaves()
	}
	if prices != nil {
		t.Money, t.Unpriced = money(cpu, memory, *prices)
	}
	return t
}

// wholeFleet returns how many machines served, in all arms, and their requests a second. Both are means over
// the window, since an autoscaled fleet's last minute says little. Varied is set if it has another size now.
func wholeFleet(s *Study) (hosts int, perSecond float64, varied bool) {
	steps := s.Design.Watched(s.To)[candidate]
	all, hostSteps, now := fleet.Blank(steps), 0, 0
	machines := map[string][]*fleet.Series{} // one may have workers on both sides
	for _, g := range slices.Compact(slices.Concat(s.Sides[:], s.otherArms)) {
		for _, m := range g.Members {
			all.Add(m.Requests)
			machines[m.Name] = append(machines[m.Name], m.Requests)
		}
	}
	for _, halves := range machines {
		for step := steps.From; step < steps.To; step++ {
			if slices.ContainsFunc(halves, func(requests *fleet.Series) bool { return requests.Has(step) }) {
				hostSteps++
				if step == steps.To-1 {
					now++
				}
			}
		}
	}
	requests, seen := all.Sum(steps)
	hosts = int(math.Round(float64(hostSteps) / float64(max(seen, 1))))
	return hosts, requests / s.Duration(int64(seen)).Seconds(), hosts != now
}

// resource is how many cores or GiB the baseline would use on every host, and how the candidate changes that.
// The zero value cannot be priced.
type resource struct {
	used   float64
	change Estimate
	doubt  string // why it must not be priced, or ""
}

// money prices a trade, and says why it leaves a part out. It returns nil if that leaves none. The bounds of
// the two parts are added, which holds however their errors are related.
func money(cpu, memory resource, prices result.Prices) (m *result.Money, unpriced []string) {
	m = &result.Money{Currency: prices.Currency, CorePrice: prices.Core, GiBPrice: prices.GiB}
	add := func(measure figure.Measure, r resource, price float64) {
		bill := price * r.used
		change, low, high := r.change.Relative()
		part := result.MoneyPart{Resource: measure, Amount: r.used * change, Price: price, PerMonth: bill * change}
		switch {
		case price == 0:
			return
		case !(bill > 0):
			r.doubt = "there are no figures on it"
		case !finite(bill + change + low + high):
			r.doubt = cmp.Or(r.doubt, "it has no confidence interval yet")
		}
		if r.doubt != "" {
			m.Omits, unpriced = string(measure), append(unpriced, part.Name()+" is not counted: "+r.doubt)
			return
		}
		m.Parts, m.PerMonth = append(m.Parts, part), m.PerMonth+part.PerMonth
		m.Low, m.High = m.Low+bill*low, m.High+bill*high
	}
	add(figure.CPU, cpu, prices.Core)
	add(figure.Memory, memory, prices.GiB)
	if m.Parts == nil {
		return nil, unpriced
	}
	m.Text = m.Describe()
	return m, unpriced
}
