package model

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"jitdash/internal/fleet"
	"jitdash/internal/format"
)

// compareCPU compares CPU per request and per host, if it is exported.
func (a *analysis) compareCPU() []Comparison {
	signal := fleet.CPU
	if !a.exports(string(signal)) {
		signal = fleet.HostCPU
	}
	if !a.exports(string(signal)) {
		return nil
	}
	used := map[*member]*fleet.Series{}
	for _, g := range a.groups {
		for _, m := range g.hosts {
			if used[m] = m.Signals[signal]; signal == fleet.CPU {
				used[m] = m.sumOfProcesses(signal, a.data)
			}
		}
	}
	method, queries := a.Origins[string(signal)].Method, a.queries(string(signal), string(fleet.Requests))
	perRequest := a.hostLevels(func(m *member) (_, _ *fleet.Series) { return used[m], m.requests })
	perHost := a.hostLevels(func(m *member) (_, _ *fleet.Series) { return used[m], nil })
	return []Comparison{
		a.compareTotals(Comparison{Measure: "cpu_per_request", Unit: "seconds", Label: "CPU/request", Method: method, Queries: queries},
			perRequest.totals, figure{statistic: plainMean, fewest: leastRequests, hosts: perRequest}),
		a.compareTotals(Comparison{Measure: "cpu", Unit: "cores", Label: "CPU/host", Method: method, Queries: queries},
			perHost.totals, figure{statistic: a.perSecond, hosts: perHost}),
	}
}

// sumOfProcesses adds up a signal over a host's processes.
func (m *member) sumOfProcesses(signal fleet.Signal, in span) *fleet.Series {
	total := blankSeries(in.within(extent(m.requests)))
	for _, p := range m.processes {
		addSeries(total, p.Signals[signal])
	}
	return total
}

func (a *analysis) perSecond(perStep []float64, _ float64) float64 {
	return perStep[0] / a.Step.Seconds()
}

func (a *analysis) compareThroughput() Comparison {
	perHost := a.hostLevels(func(m *member) (_, _ *fleet.Series) { return m.requests, nil })
	c := Comparison{
		Measure: "throughput", Unit: "per_second", Label: "Requests/host",
		Method: "requests per warm host", Queries: a.queries(string(fleet.Requests)),
	}
	return moreIsBetter(a.compareTotals(c, perHost.totals, figure{statistic: a.perSecond, hosts: perHost}))
}

// compareExtra compares a user's own gauge. It has no value per host, so it
// borrows the host term of latency.
func (a *analysis) compareExtra(extra fleet.Extra) Comparison {
	var s stratum
	for side, g := range a.groups {
		values := g.Extras[extra.Name]
		s[side] = cells{count: blankSeries(a.data), sums: []*fleet.Series{values}}
		for step := a.data.from; step < a.data.to; step++ {
			if values.Has(step) {
				s[side].count.Set(step, 1)
			}
		}
	}
	c := Comparison{
		Measure: extra.Name, Unit: extra.Unit, Label: extra.Name,
		Method: cmp.Or(a.Origins[extra.Name].Method, "mean of the steps"), Queries: a.queries(extra.Name),
	}
	if c = a.compareTotals(c, s, figure{statistic: plainMean, hosts: a.latency}); extra.HigherIsBetter {
		return moreIsBetter(c)
	}
	return c
}

// compareTotals completes the comparison of a mean that has no routes.
func (a *analysis) compareTotals(c Comparison, s stratum, f figure) Comparison {
	c.Stat, f.alpha = "mean", overallAlpha
	a.scratch.load([]stratum{s})
	c, _ = a.comparison(c, a.scratch, f)
	followLevels(a.pointsKeepingSpikes(s, slowStep), s, []statistic{f.statistic}, &c.Trend)
	return c
}

func moreIsBetter(c Comparison) Comparison {
	switch c.Outcome {
	case Better:
		c.Outcome = Worse
	case Worse:
		c.Outcome = Better
	}
	return c
}

// trade scales the differences up to the whole fleet: all of it on the candidate
// against all of it on the baseline, at the traffic that it has now.
func (a *analysis) trade(r *Result) *Trade {
	hosts, perSecond := r.Candidate.Hosts, math.NaN()
	if a.rollout == nil {
		hosts += r.Baseline.Hosts
	}
	if c := r.Find("throughput", "mean", ""); c != nil {
		perSecond = float64(c.Candidate)*float64(r.Candidate.Hosts) + float64(c.Baseline)*float64(hosts-r.Candidate.Hosts)
	}
	t := &Trade{CPUCores: missing, MemoryBytes: missing}
	var parts []string
	if c := r.Find("cpu_per_request", "mean", ""); c != nil && c.Change.Known() {
		t.CPUCores = figureOf(float64(c.Candidate-c.Baseline) * perSecond)
		parts = append(parts, tradePart(c, "CPU", format.Value(math.Abs(float64(t.CPUCores)), "cores")+" CPU cores"))
	}
	if c := r.Find("memory", "mean", ""); c != nil && c.Change.Known() {
		size := math.Abs(float64(c.Candidate - c.Baseline))
		amount := format.Bytes(size) + " of RSS per worker"
		if a.memory.signal != fleet.RSS {
			t.MemoryBytes = figureOf(float64(c.Candidate-c.Baseline) * float64(hosts))
			amount = format.Bytes(size*float64(hosts)) + " of memory"
		}
		parts = append(parts, tradePart(c, "memory", amount))
	}
	if len(parts) == 0 {
		return nil
	}
	t.Text = fmt.Sprintf("On %s, the candidate %s", format.Count(hosts, "host", "hosts"), strings.Join(parts, " and "))
	return t
}

// tradePart claims no more than the comparison's outcome supports.
func tradePart(c *Comparison, resource, amount string) string {
	verb := "spend"
	if c.Change < 0 {
		verb = "save"
	}
	switch {
	case c.Outcome == Better || c.Outcome == Worse:
		return verb + "s " + amount
	case c.Outcome == NoChange || math.Abs(float64(c.Change)) < leastChange:
		return "uses about the same " + resource
	}
	return "may " + verb + " " + amount
}
