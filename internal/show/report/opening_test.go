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

// waiting is a mean time that is 10% lower in the candidate.
func waiting(measure figure.Measure, seconds model.Number) model.Comparison {
	return model.Comparison{
		Measure: measure, Stat: "mean", Unit: "seconds", Baseline: seconds, Candidate: 0.9 * seconds,
		Change: -0.1, RawChange: -0.1, Low: -0.15, High: -0.05, Outcome: model.Better,
	}
}

func priced(currency string, perMonth, low, high float64) *model.Money {
	return &model.Money{
		PerMonth: perMonth, Low: low, High: high, Currency: currency, CorePrice: 30, GiBPrice: 4.5,
		Parts: []result.MoneyPart{{Resource: figure.CPU, Amount: perMonth / 30, Price: 30, PerMonth: perMonth}},
	}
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
				r.Trade.Hosts, r.Trade.RequestsPerSecond, r.Trade.Money = 4, 60, priced("$", -617, -900, -350)
			}
			holds(&report.Results[1], model.Worse, model.Breached, "9 crashes")
		}, []string{
			"in zone=b and 17% lower (13% to 21%) in zone=a.",
			"saves 4.00 CPU cores and costs 2.00GiB of memory. That is a saving of $1,200 a month ($700 to $1,800). " +
				"It assumes $30 a core and $4.50 a GiB a month, and 120 requests a second on 8 hosts. " +
				"The bill falls only if the fleet is resized.",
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
			r.Trade.Money = priced("EUR", -1, -4.26, 2.04)
			r.Trade.Money.Omits = "memory"
		}, []string{"", "from a saving of 4.30 EUR to a cost of 2.00 EUR a month, not counting memory.", ""}},
		"prices, and nothing to put them on": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Trade.Unpriced = []string{"CPU is not counted: there are no figures on it"}
		}, []string{"", "No sum of money can be given. CPU is not counted: there are no figures on it.", ""}},
		"the time that users wait comes first": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Comparisons = append(r.Comparisons, waiting(figure.TotalTime, 0.2))
		}, []string{"users wait for a response on yjit is 10% lower (confidence interval 5% to 15%): 180ms against 200ms " +
			"on average. The time that a request spends in Ruby is 17% lower (13% to 21%).", "", ""}},
		"users wait in the queue too": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Comparisons = append(r.Comparisons, waiting(figure.TotalTime, 0.2), waiting(figure.ResponseTime, 0.3))
		}, []string{"270ms against 300ms", "", ""}},
		"times as measured are not set beside a corrected change": {[]string{""}, func(r *model.Result, _ *model.Report) {
			r.Comparisons = append(r.Comparisons, waiting(figure.TotalTime, 0.2))
			r.Comparisons[3].RawChange = -0.3
		}, []string{"5% to 15%). The time", "", ""}},
	} {
		var report model.Report
		for _, split := range c.splits {
			report.Results = append(report.Results, passing(split))
		}
		c.change(&report.Results[0], &report)
		o := opening(report)
		for i, sentence := range []string{o.changed, o.costs + " " + o.money, o.advice} {
			if !strings.Contains(sentence, c.want[i]) {
				t.Errorf("%s: got %q, want %q in it", name, sentence, c.want[i])
			}
		}
	}
}
