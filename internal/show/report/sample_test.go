package report

import (
	"math"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/model"
)

const mib = 1 << 20

var (
	missing = model.Number(math.NaN())
	noon    = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
)

// sampleReport has invented figures, and something for every part of a report.
// Each label value in it begins with name.
func sampleReport(name string) model.Report {
	window := model.Window{Start: noon.Add(-3 * time.Hour), End: noon}
	show, rare := name+"topics#show", name+"admin#index"
	timing := func(label, stat string, route *string, change model.Number, outcome model.Standing,
		method string) model.Comparison {
		return model.Comparison{
			Measure: "ruby_time", Stat: figure.Stat(stat), Route: route, Unit: "seconds", Label: label, Method: method,
			Baseline: 0.125, Candidate: 0.125 * (1 + change), Change: change, RawChange: change,
			Low: change - 0.03125, High: change + 0.03125,
			Outcome: outcome, Standing: map[bool]model.Standing{true: "better", false: "unclear"}[outcome == model.Better],
		}
	}
	return model.Report{
		Schema:  1,
		Command: "jitdash report --baseline '" + name + "web' --since 2026-03-02T09:00:00Z --until 2026-03-02T12:00:00Z",
		Source:  model.Source{Kind: "demo", Simulated: true, Profile: "probe", Name: name + "sample", Workload: "web"},
		Results: []model.Result{
			{
				Workload:    "web",
				Split:       map[string]string{"cluster": name + "free"},
				Window:      window,
				StepSeconds: 60,
				Design:      "groups",
				Coverage:    0.99,
				Baseline: model.Group{
					Name:     name + "web",
					Selector: `{task_group="` + name + `web"}`,
					Hosts:    3,
					Window:   window,
					Requests: 240000,
					Compared: 200000,
					Errors:   48,
				},
				Candidate: model.Group{
					Name:     name + "web-yjit",
					Selector: `{task_group="` + name + `web-yjit"}`,
					Hosts:    1,
					Window:   window,
					Requests: 80000,
					Compared: 66000,
					Errors:   missing,
				},
				Verdict: model.Verdict{
					State:   model.Undecided,
					Measure: "ruby_time",
					Reasons: []string{name + "web-11 crashed once", "Ruby time is 19% lower"},
				},
				Checks: []model.Finding{
					{Code: "latency", Title: "latency", Standing: model.OK},
					{Code: "crashes", Title: "crashes", Standing: model.Suspect, Text: "1 crash (baseline 0)"},
					{Code: "errors", Title: "errors", Standing: model.NotExported, Text: "Needs a status", Judges: true},
				},
				Guardrails: model.Guardrails{Errors: model.NotExported, Crashes: model.Suspect, Memory: model.OK, Recent: model.OK},
				Comparisons: []model.Comparison{
					timing("Ruby mean", "mean", nil, -0.1875, model.Better, "sum/count"),
					{Measure: "ruby_time", Stat: "p99", Unit: "seconds", Label: "Ruby p99", Method: "buckets", Remark: "over 10s",
						Outcome: model.Unknown, Standing: "no_data",
						Baseline: missing, Candidate: missing, Change: missing, RawChange: missing,
						Low: missing, High: model.Number(math.Inf(1))},
					{Measure: "memory", Stat: "mean", Unit: "bytes", Label: "Memory/host", Method: "PSS",
						Outcome: model.Worse, Standing: "in_budget",
						Baseline: 1000 * mib, Candidate: 1180 * mib, Change: 0.18, RawChange: 0.18, Low: 0.14, High: 0.22},
					timing("Ruby mean", "mean", &show, -0.25, model.Better, "sum/count"),
					timing("Ruby p50", "p50", &show, -0.015625, model.Undecided, "buckets"),
				},
				Notes: []model.Finding{
					{
						Code:     "uneven_load",
						Standing: model.Warning,
						Text:     name + "web serves 30% more requests a host, which can by itself make its requests slower.",
					},
					{Code: "jit_stats_missing", Standing: model.Info, Text: "Not exported: side exits.", Repeats: true},
				},
				Trade: &model.Trade{CPUCores: -1.5, MemoryBytes: 540 * mib, Text: "1.5 cores saved for 540MiB more memory"},
				Routes: []model.Route{
					{Name: show, Share: 0.99, Impact: -0.1875},
					{Name: rare, Share: 0.01, Impact: missing, OnlyIn: "baseline"},
				},
				Hosts: []model.Host{
					{
						Name:        name + "web-11",
						Side:        "candidate",
						Status:      "warm",
						Severity:    model.Warning,
						Problem:     "at 88% of its memory limit",
						Latency:     0.1,
						Memory:      1180 * mib,
						MemoryLimit: 1340 * mib,
						Growth:      14 * mib,
						Crashes:     1,
					},
				},
				Events: []model.Event{
					{
						Time:     noon.Add(-time.Hour),
						Kind:     "crash",
						Severity: model.Alarm,
						Host:     name + "web-11",
						Text:     name + "web-11: SEGV",
					},
				},
				JIT: model.JIT{
					Baseline: model.JITGroup{State: "off", Inferred: true},
					Candidate: model.JITGroup{
						State:   "on",
						Name:    "YJIT",
						Ruby:    []string{name + "3.4.8"},
						On:      4,
						Workers: 4,
						WarmAt:  new(noon.Add(-2 * time.Hour)),
						Budget: &model.JITBudget{
							Typical: 70 * mib,
							Worst:   128 * mib,
							Limit:   128 * mib,
							Assumed: true,
							Rule:    "code + metadata",
						},
						Stats: []model.JITStat{
							{Name: "code", Label: "Code", Unit: "bytes", Typical: 24 * mib, Worst: 39 * mib, WorstWorker: name + "web-11/2"},
						},
					},
					Findings: []model.Finding{{
						Code: "jit_budget_exhausted", Standing: model.Warning, Side: "candidate", Title: "JIT budget exhausted",
						Text: name + "web-11/2 is at the cap.", Remedy: "Set --yjit-mem-size=256 in RUBYOPT.",
					}},
					Missing: []model.JITGap{{Stat: "side exits", Advice: "Run one host with --yjit-stats."}},
				},
			},
		},
	}
}
