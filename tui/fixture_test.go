package tui

import (
	"fmt"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

const (
	mib    = 1 << 20
	gib    = 1 << 30
	points = 96
)

var (
	noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)
	none = model.Number(math.NaN())
)

// wave is a series that wanders a few percent around a level, the same way on every machine.
func wave(level float64, phase int) []float64 {
	values := make([]float64, points)
	for i := range values {
		slow, fast := math.Abs(float64((i+phase)%48-24))-12, float64((i*7+phase*3)%5-2)
		values[i] = level * (1000 + 4*slow + 5*fast) / 1000
	}
	return values
}

func ramp(from, to float64) []float64 {
	values := make([]float64, points)
	for i := range values {
		values[i] = from + (to-from)*float64(i)/(points-1)
	}
	return values
}

func compared(measure figure.Measure, stat figure.Stat, label string, unit figure.Unit,
	base, change, margin float64, outcome model.Standing) model.Comparison {
	c := model.Comparison{
		Measure: measure, Stat: stat, Label: label, Unit: unit, Outcome: outcome, Method: "sum/count",
		Baseline: model.Number(base), Candidate: model.Number(base * (1 + change)),
		RawChange: model.Number(change),
		Change:    model.Number(change), Low: model.Number(change - margin), High: model.Number(change + margin),
		Trend: model.Trend{
			Levels: [2][]float64{wave(base, 0), wave(base*(1+change), 3)}, Change: wave(change, 5),
			Low: ramp(change-3*margin, change-margin), High: ramp(change+3*margin, change+margin),
		},
		Queries: []string{
			`sum by (controller, action) (increase(http_duration_seconds_sum{task_group="web-yjit"}[1m]))`,
			`sum by (controller, action) (increase(http_duration_seconds_count{task_group="web-yjit"}[1m]))`,
		},
	}
	c.Standing = outcome
	if outcome == model.Undecided {
		c.Standing = "unclear"
	} else if measure == "memory" {
		c.Standing = "in_budget"
	}
	if unit == "seconds" {
		c.Distribution = []model.Band{
			{Upper: 0.01}, {Lower: 0.01, Upper: 0.05, Baseline: 0.2, Candidate: 0.35},
			{Lower: 0.05, Upper: 0.1, Baseline: 0.5, Candidate: 0.45}, {Lower: 0.1, Upper: 0.5, Baseline: 0.28, Candidate: 0.19},
			{Lower: 0.5, Upper: math.Inf(1), Baseline: 0.02, Candidate: 0.01},
		}
	}
	return c
}

var crashCount = figure.Key{Measure: figure.Crashes, Stat: figure.Events}

// judging returns what a check of a figure found.
func judging(name string, key figure.Key, standing model.Standing, text string) model.Finding {
	return model.Finding{Code: name, Title: name, Figure: key, Judges: true, Standing: standing, Text: text}
}

func addRoute(r *model.Result, name string, share, base, change float64, outcome model.Standing) {
	r.Routes = append(r.Routes, model.Route{Name: name, Share: model.Number(share), Impact: model.Number(share * change)})
	for _, overall := range slices.Clone(r.Comparisons[:6]) {
		level := base * float64(overall.Baseline) / 0.074
		c := compared(overall.Measure, overall.Stat, overall.Label, "seconds", level, change, 0.04, outcome)
		c.Route = &name
		r.Comparisons = append(r.Comparisons, c)
	}
}

func host(name, side string, latency, memory float64) model.Host {
	return model.Host{
		Name: name, Side: side, Status: "warm", Severity: model.Info,
		Latency: model.Number(latency), VersusGroup: 0.01, Throughput: 14.2,
		Memory: model.Number(memory), MemoryLimit: 4 * gib, Growth: 2 * mib, UntilLimit: none,
		Workers: 6, WorkerMemory: model.Number(memory / 7), MasterMemory: 210 * mib, Age: 11520,
		LatencyTrend: wave(latency, len(name)), MemoryTrend: ramp(memory*0.99, memory),
		Headroom: &model.Headroom{Limit: 4 * gib, Share: memory / (4 * gib), Used: ramp(memory*0.99, memory)},
	}
}

// healthy is a rollout that is going well.
func healthy(cluster string) model.Result {
	window := model.Window{Start: noon.Add(-2 * points * time.Minute), End: noon}
	warm := window.Start.Add(12 * time.Minute)
	r := model.Result{
		Split: map[string]string{"cluster": cluster}, Window: window, StepSeconds: 60, Design: "groups",
		Timeline: model.Timeline{Start: window.Start, Interval: 2 * time.Minute, Points: points},
		Baseline: model.Group{Name: "web", Selector: `{task_group="web"}`, Hosts: 3, Window: window, Requests: 490000,
			Compared: 465000},
		Candidate: model.Group{
			Name: "web-yjit", Selector: `{task_group="web-yjit"}`, Hosts: 3, Window: window, Requests: 491000,
			Compared: 466000,
		},
		Verdict: model.Verdict{State: model.Better, Measure: "ruby_time", Reasons: []string{
			"Ruby time 17% lower, memory 18% higher (budget 25%), no crashes",
		}},
		Checks: []model.Finding{
			judging("latency", figure.RubyTime.Mean(), model.OK, ""), judging("crashes", crashCount, model.OK, ""),
			judging("errors", figure.ErrorRate.Mean(), model.NotExported, "Needs a status on the requests of both groups"),
		},
		Comparisons: []model.Comparison{
			compared("ruby_time", "mean", "Ruby mean", "seconds", 0.0912, -0.172, 0.031, model.Better),
			compared("ruby_time", "p50", "Ruby p50", "seconds", 0.074, -0.176, 0.034, model.Better),
			compared("ruby_time", "p90", "Ruby p90", "seconds", 0.16, -0.169, 0.06, model.Better),
			compared("ruby_time", "p99", "Ruby p99", "seconds", 0.301, -0.09, 0.14, model.Undecided),
			compared("total_time", "mean", "Total mean", "seconds", 0.131, -0.12, 0.03, model.Better),
			compared("total_time", "p50", "Total p50", "seconds", 0.112, -0.116, 0.03, model.Better),
			compared("cpu_per_request", "mean", "CPU/request", "seconds", 0.096, -0.156, 0.03, model.Better),
			compared("memory", "mean", "Memory/host", "bytes", 1.86*gib, 0.18, 0.042, model.Worse),
			compared("error_rate", "mean", "5xx rate", "ratio", 0.0002, 0.05, 0.3, model.NoChange),
			compared("throughput", "mean", "Requests/host", "per_second", 14.2, 0.002, 0.01, model.NoChange),
		},
		Trade: &model.Trade{Text: "On all 6 hosts the candidate would save 1.3 cores and cost 2.01GiB"},
		Notes: []model.Finding{{Code: "other_baselines", Standing: model.Info,
			Text: "web-canary could also be the baseline"}},
		Events: []model.Event{
			{Time: window.Start, Kind: "deploy", Severity: model.Info, Side: "candidate", Text: "web-yjit began on 3 hosts"},
			{Time: warm, Kind: "warm", Severity: model.Info, Side: "candidate", Text: "warm-up ended"},
			{Time: warm.Add(9 * time.Minute), Kind: "verdict", Severity: model.Info, Text: "FASTER",
				Verdict: model.Better},
		},
		JIT: model.JIT{
			Baseline:  model.JITGroup{State: "off", Ruby: []string{"3.4.8"}, Workers: 18},
			Candidate: warmJIT(warm),
			Missing:   []model.JITGap{{Stat: "ratio", Advice: "start Ruby with --yjit-stats=quiet"}},
		},
	}
	addRoute(&r, "topics#show", 0.45, 0.09, -0.158, model.Better)
	addRoute(&r, "list#latest", 0.3, 0.06, -0.196, model.Better)
	addRoute(&r, "users#show", 0.15, 0.14, -0.02, model.Undecided)
	addRoute(&r, "search#query", 0.09, 0.21, 0.11, model.Worse)
	r.Routes = append(r.Routes, model.Route{Name: "admin#flags", Share: 0.01, Impact: none, OnlyIn: "candidate"})
	for i := range 3 {
		r.Hosts = append(r.Hosts,
			host(fmt.Sprint("web-1", i), "candidate", 0.0755, 2.2*gib),
			host(fmt.Sprint("web-0", i), "baseline", 0.0912, 1.86*gib))
	}
	return r
}

func warmJIT(warm time.Time) model.JITGroup {
	compiling := make([]float64, points)
	for i := range compiling {
		compiling[i] = 400 / float64(1+i*i/8)
	}
	return model.JITGroup{
		State: "on", Name: "YJIT", Ruby: []string{"3.4.8"}, On: 18, Workers: 18, WarmAt: &warm,
		Compiling: compiling, CompilingUnit: "count",
		Budget: &model.JITBudget{
			Typical: 70 * mib, Worst: 81 * mib, Limit: 128 * mib, Assumed: true, Rule: "code + metadata",
		},
		Stats: []model.JITStat{
			{Name: "code", Label: "code", Unit: "bytes", Typical: 44 * mib, Worst: 51 * mib,
				WorstWorker: "web-10/3", Trend: ramp(9*mib, 44*mib)},
			{Name: "invalidations", Label: "invalidations", Unit: "count", Typical: 212, Worst: 340,
				WorstWorker: "web-11/0", Trend: ramp(90, 212)},
			{Name: "code_gcs", Label: "code GCs", Unit: "count", Trend: ramp(0, 0)},
		},
		Each: []model.JITWorker{
			{Host: "web-10", ID: "3", State: "on", Ruby: "3.4.8",
				Code: 51 * mib, Metadata: 30 * mib, BudgetUsed: 0.63, Age: 11520},
			{Host: "web-11", ID: "0", State: "on", Ruby: "3.4.8",
				Code: 44 * mib, Metadata: 26 * mib, BudgetUsed: 0.55, Age: 11520},
		},
	}
}

// failing is faster too, but one host leaks, its workers crash and the JIT is full.
func failing() model.Result {
	r := healthy("")
	r.Split = nil
	r.Verdict.State = model.Worse
	r.Verdict.Reasons = []string{"4 crashes in web-yjit against none in web", "Ruby time is 17% lower"}
	crashes := compared("crashes", "count", "Crashes", "count", 0, math.NaN(), 0, model.Worse)
	crashes.Candidate, crashes.Standing, crashes.Remark = 4, "worse", "baseline is zero"
	r.Checks[1] = judging("crashes", crashCount, model.Breached, "4 crashes (baseline 0)").About([]string{"web-10"})
	r.Comparisons = slices.Insert(r.Comparisons, 10, crashes)

	leaking := &r.Hosts[0]
	leaking.Severity, leaking.Problem = model.Alarm, "at 88% of its memory limit and rising 50MiB/h"
	leaking.Memory, leaking.Growth, leaking.UntilLimit, leaking.Crashes = 3.52*gib, 50*mib, 4200, 4
	leaking.MemoryTrend, leaking.Headroom.Used = ramp(2.2*gib, 3.52*gib), ramp(2.2*gib, 3.52*gib)
	r.Notes = []model.Finding{
		{Code: "crash", Standing: model.Alarm, Text: "web-10 crashed 4 times (SEGV), last at 11:20"},
		{Code: "leak", Standing: model.Warning, Text: "web-10 is at 88% of its memory limit and rising 50MiB/h"},
		{Code: "age", Standing: model.Warning, Text: "The candidate's workers are 2m old and the baseline's 3d"},
	}
	r.Events = append(r.Events, crash(noon.Add(-40*time.Minute)))
	r.JIT.Candidate.Budget = &model.JITBudget{
		Typical: 127 * mib, Worst: 128 * mib, Limit: 128 * mib, Rule: "code + metadata",
	}
	r.JIT.Findings = []model.Finding{{
		Code: "budget_exhausted", Standing: model.Warning, Side: "candidate", Title: "JIT budget exhausted",
		Text: "18 of 18 workers are at 128MiB and have stopped compiling", Remedy: "Raise --yjit-mem-size",
	}}
	return r
}

// warming has no warm step yet. Its candidate is still slower than the baseline.
func warming() model.Result {
	r := healthy("free")
	r.Verdict.State, r.Verdict.Reasons = model.Undecided, []string{"Warming up: 4m left, then 5m or more to a verdict"}
	r.Checks[0] = model.Finding{Code: "warmup", Title: "warm-up", Standing: model.Waiting, Text: r.Verdict.Reasons[0]}
	r.Mean(figure.Memory).WarmingUp = true
	r.Progress = &model.Progress{WarmingUp: true, Past: 6 * time.Minute, Left: 4 * time.Minute}
	r.Comparisons, r.Routes, r.Events = r.Comparisons[:10], nil, r.Events[:1]
	for i := range r.Comparisons[:7] {
		c := &r.Comparisons[i]
		c.Baseline, c.Candidate, c.Change, c.Low, c.High, c.Trend = none, none, none, none, none, model.Trend{}
		c.Outcome, c.Standing, c.Remark, c.WarmingUp = model.Unknown, "no_data", "warming up", true
	}
	r.Comparisons[0].Live = &model.Live{
		Baseline: 0.09, Candidate: 0.099, Change: 0.1, Levels: [2][]float64{wave(0.09, 0), ramp(0.14, 0.099)},
	}
	return r
}

// deployed compares the time before a deploy with the time after it.
func deployed() model.Result {
	r := healthy("")
	r.Split, r.Baseline.Name, r.Candidate.Name = nil, "before", "after"
	r.Deploy, r.Design = new(noon.Add(-points*time.Minute)), "before_after"
	r.Events = []model.Event{{Time: *r.Deploy, Kind: "deploy", Severity: model.Info, Text: "Deploy"}}
	gap := slices.Repeat([]float64{math.NaN()}, points/2+4)
	for _, c := range r.Comparisons {
		copy(c.Trend.Levels[0][points/2:], gap)
		for _, after := range [][]float64{c.Trend.Levels[1], c.Trend.Change, c.Trend.Low, c.Trend.High} {
			copy(after, gap)
		}
	}
	return r
}

// alone is the candidate of a result, with nothing to compare it with.
func alone(r model.Result) model.Result {
	r.Design, r.Split, r.Trade, r.HowToCompare = "one_group", nil, nil, "To compare, set JITDASH_SPLIT=yjit"
	r.Verdict.State, r.Verdict.Reasons = model.OneGroup, []string{"YJIT is on in 18 of 18 workers; nothing to compare"}
	r.Baseline, r.Candidate.Name, r.JIT.Baseline, r.Notes = model.Group{}, "all", model.JITGroup{}, nil
	r.Hosts = slices.DeleteFunc(r.Hosts, func(h model.Host) bool { return h.Side == "baseline" })
	r.Events = r.Events[:2]
	r.Events[0].Text = "Started 3 hosts"
	for i := range r.Routes {
		r.Routes[i].Impact, r.Routes[i].OnlyIn = none, ""
	}
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		c.Baseline, c.Change, c.RawChange, c.Low, c.High = none, none, none, none, none
		c.Outcome, c.Standing = model.Unknown, model.NotJudged
		c.Trend = model.Trend{Levels: [2][]float64{gaps(points), c.Trend.Levels[1]}}
		for k := range c.Distribution {
			c.Distribution[k].Baseline = math.NaN()
		}
	}
	return r
}

func crash(at time.Time) model.Event {
	return model.Event{
		Time: at, Kind: "crash", Severity: model.Alarm, Side: "candidate", Host: "web-10",
		Text: "a worker on web-10 crashed (SEGV)",
	}
}

// large is a fleet of 200 routes and 120 hosts.
func large() model.Result {
	r := healthy("free")
	for i := range 195 {
		addRoute(&r, fmt.Sprintf("api/v2/resource_%d#index", i), 0.001, 0.05+float64(i)/1000, -0.1, model.Better)
	}
	for i := range 114 {
		r.Hosts = append(r.Hosts, host(fmt.Sprintf("shop-web-7d9f8c6b5-%05d", i), "candidate", 0.0755, 2.2*gib))
	}
	return r
}
