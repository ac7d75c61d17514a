package report

import (
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/present"
	"jitdash/internal/format"
	"jitdash/model"
)

// opening returns the three sentences with which a report opens.
func opening(report model.Report) [3]string {
	var pressing, others []present.Gist
	results, arms := report.Results, Ranked(report)
	if len(arms) > 0 {
		results = arms
	}
	for _, r := range results {
		if g := gistOf(r, report.Source); r.Arm == "" && r.Verdict.State == report.State() {
			pressing = append(pressing, g)
		} else {
			others = append(others, g)
		}
	}
	return present.Opening(append(pressing, others...))
}

func gistOf(r model.Result, source model.Source) present.Gist {
	g := present.Gist{
		Split: format.Split(r.Split), Baseline: r.Baseline.Name, Candidate: r.Candidate.Name,
		Arm: r.Arm, Best: r.IsBest(), Tied: r.Tied, Deploy: r.Deploy != nil, Jobs: source.Workload == "jobs",
		Verdict: estimate.Outcome(r.Verdict.State), Reason: weightiest(r), Measure: figure.Measure(r.Verdict.Measure),
		Cores: math.NaN(), Bytes: math.NaN(), RSS: math.NaN(),
	}
	g.Speed, g.CPU = changeOf(mean(r, g.Measure)), changeOf(mean(r, figure.CPUPerRequest))
	g.Adjusted = deciding(r) != nil && adjusted(*deciding(r))
	memory := mean(r, figure.Memory)
	if g.Memory = changeOf(memory); memory != nil && memory.Change.Known() && r.Trade != nil {
		g.RSS, g.RSSLabel = float64(memory.Candidate-memory.Baseline), memory.Label
	}
	if t := r.Trade; t != nil {
		g.Cores, g.Bytes = float64(t.CPUCores), float64(t.MemoryBytes)
		if m := t.Money; m != nil {
			g.Money = &estimate.Money{Amount: m.PerMonth, Low: m.Low, High: m.High, Omits: figure.Measure(m.Omits)}
			g.Currency = m.Currency
		}
	}
	for _, guardrail := range guardrailsOf(r) {
		if guardrail.standing == model.NotExported {
			g.Unwatched = append(g.Unwatched, guardrail.name)
		}
	}
	return g
}

// weightiest returns what the most pressing check found.
func weightiest(r model.Result) string {
	for _, standing := range []model.Guardrail{model.Breached, model.CannotTell, model.Suspect, model.Waiting} {
		if i := slices.IndexFunc(r.Checks, func(c model.Check) bool { return c.Standing == standing }); i >= 0 {
			return r.Checks[i].Text
		}
	}
	return "there is no data"
}

// mean returns the comparison of a measure's mean over all routes, or nil.
func mean(r model.Result, measure figure.Measure) *model.Comparison {
	return r.Find(string(measure), string(figure.Mean), "")
}

func changeOf(c *model.Comparison) present.Change {
	if c == nil {
		return present.Change{Outcome: estimate.Unknown, Size: math.NaN(), Low: math.NaN(), High: math.NaN()}
	}
	size, low, high := float64(c.Change), float64(c.Low), float64(c.High)
	return present.Change{Outcome: estimate.Outcome(c.Outcome), Size: size, Low: low, High: high}
}
