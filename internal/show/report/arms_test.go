package report

import (
	"regexp"
	"strings"
	"testing"

	"jitdash/model"
)

// withArms has a quick arm that crashes, and two that pass.
func withArms(split string) (results []model.Result) {
	for i, name := range []string{"big", "yjit", "zjit"} {
		r := passing(split)
		r.Arm, r.Candidate.Name, r.Best = name, name, new(name == "zjit")
		c := &r.Comparisons[0]
		c.Change = []model.Number{-0.5, -0.1, -0.3}[i]
		c.RawChange = c.Change
		c.Low, c.High, c.Standing, r.Trade.CPUCores = c.Change-0.05, c.Change+0.05, "better", 10*c.Change
		results = append(results, r)
	}
	results[0].Verdict.State = model.Worse
	results[0].Checks = []model.Finding{{Title: "crashes", Standing: model.Breached, Text: "9 crashes"}}
	return results
}

func TestTheRankingLeadsWithTheBestAndEndsWithTheBroken(t *testing.T) {
	report := model.Report{Results: withArms("")}
	rows := regexp.MustCompile(`zjit -30.0% -35.0% to -25.0% \+20.0% ok FASTER, best ` +
		`yjit -10.0% -15.0% to -5.0% \+20.0% ok FASTER big -50.0% \S+ to \S+ \+20.0% crashes BREACHED ROLL BACK`)
	_, page := parsePage(t, report)
	inOrder(t, page, "The arms", "zjit: FASTER, best", "Memory +20.0%", "-30.0%", "yjit: FASTER", "big: ROLL BACK",
		"9 crashes", "-50.0%")
	for _, text := range []string{render(t, report, "text"), render(t, report, "markdown")} {
		if !rows.MatchString(strings.Join(strings.Fields(strings.ReplaceAll(text, "|", " ")), " ")) {
			t.Errorf("no ranking in:\n%s", text)
		}
	}
	want := summary{
		changed: "Compared with interp, the time that a request spends in Ruby is 30% lower " +
			"(confidence interval 25% to 35%) on zjit, 10% lower (5% to 15%) on yjit and 50% lower (45% to 55%) on big.",
		costs: "Rolled out to every host, zjit saves 3.00 CPU cores and costs 1.00GiB of memory.",
		advice: "Roll back big: 9 crashes; go ahead with zjit: it is clearly the best of the 3 arms, " +
			"and no check has found harm.",
	}
	if got := opening(report); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestTheBestIsNamedOnlyWhenTheResultsSaySo(t *testing.T) {
	tied := withArms("b")
	tied[2].Best, tied[1].Tied, tied[2].Tied = new(false), true, true
	for want, report := range map[string]model.Report{
		"with zjit or yjit would be faster": {Results: tied},
		"with zjit would be faster":         {Results: append(withArms("a"), tied...)},
		"Decide nothing":                    model.Report{Results: withArms("")}.Withheld("no answer"),
	} {
		if advice := opening(report).advice; !strings.Contains(advice, want) || strings.Contains(advice, "it is clearly") {
			t.Errorf("got %q, want %q", advice, want)
		}
	}
	if text := render(t, model.Report{Results: tied}, "text"); strings.Contains(text, ", best") {
		t.Errorf("the fastest is called best:\n%s", text)
	}
}

func TestTheOpeningSaysWhyTheFastestArmLost(t *testing.T) {
	for held, want := range []string{
		"harm. The fastest arm, big, is held back: Memory 10% higher.", "harm. Keep watching yjit: Memory 10% higher.",
	} {
		arms := withArms("")
		arms[0].Verdict.State, arms[0].Checks = model.Better, nil
		arms[held].Verdict.State = model.Undecided
		arms[held].Checks = []model.Finding{{Standing: model.Suspect, Text: "Memory 10% higher"}}
		advice := opening(model.Report{Results: arms}).advice
		if !strings.HasSuffix(advice, want) {
			t.Errorf("with %s held back: %s", arms[held].Arm, advice)
		}
	}
}
