package report

import (
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// passing is a faster candidate that saves 2 cores for 1 GiB.
func passing(split string) model.Result {
	compared := func(measure figure.Measure, change, margin model.Number, outcome model.Standing) model.Comparison {
		return model.Comparison{
			Measure: measure, Stat: "mean", Baseline: 100 * mib, Candidate: 100 * mib * (1 + change),
			Change: change, RawChange: change, Low: change - margin, High: change + margin, Outcome: outcome,
		}
	}
	r := model.Result{
		Baseline: model.Group{Name: "interp"}, Candidate: model.Group{Name: "yjit"},
		Verdict: model.Verdict{State: model.Better, Measure: "ruby_time"},
		Checks:  []model.Finding{{Code: "queries", Standing: model.OK, Topic: result.AboutPolling}},
		Comparisons: []model.Comparison{
			compared("ruby_time", -0.17, 0.04, model.Better), compared("cpu_per_request", -0.1, 0.03, model.Better),
			compared("memory", 0.2, 0.05, model.Worse),
		},
		Trade: &model.Trade{CPUCores: -2, MemoryBytes: 1024 * mib},
	}
	if split != "" {
		r.Split = map[string]string{"zone": split}
	}
	return r
}

func TestTheOpeningClaimsNoMoreThanTheResult(t *testing.T) {
	holds := func(r *model.Result, state model.Standing, standing model.Standing, text string) {
		r.Verdict.State, r.Checks = state, []model.Finding{{Standing: model.Waiting}, {Standing: standing, Text: text}}
	}
	for name, c := range map[string]struct {
		splits []string
		change func(first *model.Result, report *model.Report)
		want   []string
	}{
		"a pass": {[]string{""}, func(*model.Result, *model.Report) {}, []string{
			"Compared with interp, the time that a request spends in Ruby on yjit is 17% lower " +
				"(confidence interval 13% to 21%).",
			"Rolled out to every host, yjit saves 2.00 CPU cores and costs 1.00GiB of memory.",
			"Go ahead with yjit: it is faster, and no check has found harm.",
		}},
		"an open interval": {[]string{""}, func(r *model.Result, _ *model.Report) {
			holds(r, model.Undecided, model.Suspect, "1 crash")
			r.Comparisons[0].High, r.Comparisons[0].Outcome, r.Comparisons[1].Outcome = 0.02, model.Undecided, model.Undecided
		}, []string{
			"is not shown to be lower or higher (confidence interval 21% lower to 2% higher).",
			"yjit may save 2.00", "go no further yet: 1 crash.",
		}},
		"a pass without a gain": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Verdict.State, r.Comparisons[0].High, r.Comparisons[0].Outcome = model.NoChange, 0.04, model.NoChange
		}, []string{
			"is not shown to be lower or higher (confidence interval 21% lower to 4% higher).", "",
			"No gain has been shown, so keep yjit only if",
		}},
		"things that are not measured": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Trade.CPUCores, r.Trade.MemoryBytes = missing, missing
			r.Checks[0] = model.Finding{Title: "crashes", Standing: model.NotExported, Judges: true}
			memory := slices.IndexFunc(r.Comparisons, func(c model.Comparison) bool { return c.Measure == "memory" })
			r.Comparisons[memory].Label = "RSS/worker"
		}, []string{"", "costs 20.0MiB of RSS per worker; its use of CPU is not known.", "crashes could not be checked."}},
		"a deploy of jobs": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Deploy, r.Trade, r.Workload = &noon, nil, "jobs"
		}, []string{"Since the deploy, the time that a job spends", "What it costs is not known", "Keep the deploy"}},
		"a design that adjusts": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Comparisons[0].RawChange = 0
		}, []string{"with interp, and correcting for differences between the hosts, the time", "", ""}},
		"stale data": {[]string{""}, func(_ *model.Result, report *model.Report) {
			*report = report.Withheld("connection refused")
		}, []string{"cannot show what changed.", "Nor can it", "Decide nothing until this is fixed: connection refused."}},
		"splits add up": {[]string{"a", "b"}, func(_ *model.Result, report *model.Report) {
			for _, r := range report.Results {
				r.Trade.Money = &model.Money{PerMonth: -617, Low: -900, High: -350, Currency: "$"}
			}
			holds(&report.Results[1], model.Worse, model.Breached, "9 crashes")
		}, []string{
			"in zone=b and 17% lower (13% to 21%) in zone=a.",
			"saves 4.00 CPU cores and costs 2.00GiB of memory, which comes to a saving of $1,200 a month ($700 to $1,800).",
			"Roll back yjit in zone=b: 9 crashes.",
		}},
		"hosts add up, and the least room counts": {[]string{"a", "b"}, func(_ *model.Result, report *model.Report) {
			for i, free := range []float64{1100 * mib, 3000 * mib} {
				room := model.Room{More: 200 * mib, Free: free}
				room.Text = room.Describe()
				report.Results[i].Trade.Hosts, report.Results[i].Trade.Room = 6, &room
			}
		}, []string{"", "to all 12 hosts, yjit saves 4.00 CPU cores and costs 2.00GiB of memory; " +
			"a host uses 200MiB more, which leaves 1.07GiB free.", ""}},
		"jobs are given, and their savings are not added": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Jobs = new(passing(""))
		}, []string{"; for jobs it is 17% lower (13% to 21%).", "saves 2.00 CPU cores", "no check has found harm."}},
		"few jobs": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.JobsUnproved = "jobs are too few to judge"
		}, []string{"", "", "no check has found harm, though jobs are too few to judge."}},
		"a split without data": {[]string{"a", "b"}, func(r *model.Result, _ *model.Report) {
			holds(r, model.Unknown, model.CannotTell, "No data")
		}, []string{"13% to 21%) in zone=b.", "every host in zone=b, yjit saves 2.00", "nothing in zone=a"}},
		"money that may go either way": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Trade.Money = &model.Money{PerMonth: -1, Low: -4.26, High: 2.04, Currency: "EUR", Omits: "memory"}
		}, []string{"", "from a saving of 4.30 EUR to a cost of 2.00 EUR a month, not counting memory.", ""}},
	} {
		var report model.Report
		for _, split := range c.splits {
			report.Results = append(report.Results, passing(split))
		}
		c.change(&report.Results[0], &report)
		for i, sentence := range opening(report) {
			if !strings.Contains(sentence, c.want[i]) {
				t.Errorf("%s: got %q, want %q in it", name, sentence, c.want[i])
			}
		}
	}
}
