package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// Ranked returns the results that are arms, split by split. The best leads, then those that pass, and within
// one verdict the greatest gain. An arm that must be rolled back comes last, however fast it is.
func Ranked(report model.Report) []model.Result {
	arms := slices.DeleteFunc(slices.Clone(report.Results), func(r model.Result) bool { return r.Arm == "" })
	verdicts := []model.State{model.Better, model.NoChange, model.Undecided, model.Unknown, model.Worse}
	keys := func(r model.Result) []float64 {
		split := slices.IndexFunc(report.Results, func(first model.Result) bool { return maps.Equal(first.Split, r.Split) })
		place, change := slices.Index(verdicts, r.Verdict.State), changeOf(deciding(r)).Size
		if r.IsBest() {
			place = -1
		}
		if math.IsNaN(change) {
			change = math.Inf(1)
		}
		return []float64{float64(split), float64(place), change}
	}
	slices.SortStableFunc(arms, func(a, b model.Result) int { return slices.Compare(keys(a), keys(b)) })
	return arms
}

func deciding(r model.Result) *model.Comparison { return mean(r, figure.Measure(r.Verdict.Measure)) }

// ranking has a line for each arm.
func ranking(l layout, arms []model.Result) {
	var rows [][]string
	for _, r := range arms {
		time, interval, memory := format.Missing, format.Missing, format.Missing
		if c := deciding(r); c != nil {
			time, interval = changeText(*c)
		}
		if c := mean(r, figure.Memory); c != nil {
			memory, _ = changeText(*c)
		}
		rows = append(rows, []string{r.Name(), time, interval, memory, troubles(r), placing(r)})
	}
	l.table([]column{
		{name: "Arm"}, {"Time", true}, {"Interval", true}, {"Memory", true}, {name: "Guardrails"}, {name: "Verdict"},
	}, rows)
	about := fmt.Sprintf("Each arm is compared with %s.", cmp.Or(arms[0].Baseline.Name, "the baseline"))
	if !slices.ContainsFunc(arms, model.Result.IsBest) {
		about += " No arm is surely the best."
	}
	l.paragraph(about)
}

func placing(r model.Result) string {
	switch {
	case r.IsBest():
		return r.Verdict.State.Headline() + ", best"
	case r.Tied:
		return r.Verdict.State.Headline() + ", tied"
	}
	return r.Verdict.State.Headline()
}

// troubles sums up the guardrails in a few words: those that call for a look, or else how many are watched.
func troubles(r model.Result) string {
	var found []string
	watched, all := 0, guardrailsOf(r)
	for _, g := range all {
		switch g.standing {
		case model.OK:
			watched++
		case model.NotExported:
		default:
			found = append(found, g.name+" "+guardrail(g.standing))
		}
	}
	switch {
	case len(found) > 0:
		return strings.Join(found, ", ")
	case r.Verdict.State == model.Unknown:
		return "not known"
	case watched < len(all):
		return fmt.Sprintf("%d ok, %d not exported", watched, len(all)-watched)
	}
	return "ok"
}
