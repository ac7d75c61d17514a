package report

import (
	"cmp"
	"fmt"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// ranking has a line for each arm.
func ranking(l layout, arms []model.Result) {
	var rows [][]string
	for _, r := range arms {
		time, interval, memory := format.Missing, format.Missing, format.Missing
		if c := r.Deciding(); c != nil {
			time, interval = c.ChangeText(), c.IntervalText()
		}
		if c := r.Mean(figure.Memory); c != nil {
			memory = c.ChangeText()
		}
		rows = append(rows, []string{r.Name(), time, interval, memory, troubles(r), placing(r)})
	}
	l.table([]column{
		{name: "Arm"}, number("Time"), number("Interval"), number("Memory"), {name: "Checks"}, {name: "Verdict"},
	}, rows)
	l.paragraph(aboutArms(arms))
}

func aboutArms(arms []model.Result) string {
	about := fmt.Sprintf("Each arm is compared with %s.", cmp.Or(arms[0].Baseline.Title(), "the baseline"))
	if !slices.ContainsFunc(arms, model.Result.IsBest) {
		about += " No arm is clearly the best."
	}
	return about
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

// troubles sums up an arm's checks: the most urgent of those that block its rollout, or else what could not be checked.
func troubles(r model.Result) string {
	switch blocking, unwatched := blockingChecks(r), r.Unwatched(); {
	case len(blocking) > 1:
		return fmt.Sprintf("%s, %d more", blocking[0], len(blocking)-1)
	case len(blocking) == 1:
		return blocking[0]
	case unwatched != nil:
		return "ok; " + format.List(unwatched) + " not watched"
	}
	return "ok"
}
