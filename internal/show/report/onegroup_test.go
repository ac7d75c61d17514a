package report

import (
	"encoding/csv"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/model"
)

// oneGroup is the sample's candidate with nothing to compare it with.
func oneGroup() model.Report {
	report := withTrends(sampleReport(""))
	r := &report.Results[0]
	r.Design, r.HowToCompare, r.Split = "one_group", "To compare, set JITDASH_SPLIT=yjit", nil
	r.Verdict.State, r.Verdict.Reasons = model.OneGroup, []string{"YJIT is on in 4 of 4 workers"}
	r.Baseline, r.JIT.Baseline, r.Trade, r.Notes = model.Group{}, model.JITGroup{}, nil, nil
	r.Checks, r.Routes = []model.Finding{{Title: "errors", Standing: model.Waiting}}, r.Routes[:1]
	for i := range r.Comparisons {
		c := &r.Comparisons[i]
		c.Baseline, c.Change, c.RawChange, c.Low, c.High = missing, missing, missing, missing, missing
		c.Standing, c.Outcome, c.Trend.Levels[0] = model.NotJudged, model.Unknown, nil
	}
	return report
}

// ended is a group that is left of a comparison that passed, an hour earlier.
func ended() model.Report {
	report, last := oneGroup(), withTrends(sampleReport("")).Results
	last[0].Verdict.State, last[0].Checks, last[0].Window.End = model.Better, nil, noon.Add(-time.Hour)
	r := &report.Results[0]
	r.Verdict.Reasons[0] += " since 11:02 UTC"
	r.Ended = &result.Ending{Text: r.Verdict.Reasons[0], Title: "Last result, as of 11:00 UTC", Last: last}
	return report
}

func forPeople(t *testing.T, report model.Report) (texts []string) {
	_, page := parsePage(t, report)
	for _, text := range []string{render(t, report, "text"), render(t, report, "markdown"), page} {
		texts = append(texts, strings.Join(strings.Fields(strings.ReplaceAll(text, "|", " ")), " "))
	}
	return texts
}

func TestOneGroupIsNotShownAsHalfAComparison(t *testing.T) {
	compares := regexp.MustCompile(`(?i)baseline|candidate|change|interval|not judged|rollout|go ahead`)
	report := oneGroup()
	report.Command = ""
	for _, text := range forPeople(t, report) {
		inOrder(t, text, "YJIT on 1 host", "Nothing is being compared", "YJIT is on in 4 of 4 workers", "102ms",
			"JITDASH_SPLIT=yjit", "topics#show", "93.8ms", "JIT budget exhausted")
		if word := compares.FindString(strings.ReplaceAll(text, "need no baseline", "")); word != "" {
			t.Errorf("%q in:\n%s", word, text)
		}
	}
}

func TestTheLastResultIsDatedAndGivesNoAdvice(t *testing.T) {
	for _, text := range forPeople(t, ended()) {
		inOrder(t, text, "since 11:02 UTC", "last verdict was FASTER, on 2 March 2026, 11:00 UTC", "JITDASH_SPLIT",
			"Last result, as of 11:00 UTC", "2 March 2026, 09:00 to 11:00 UTC", "The verdict was FASTER", "-18.8%")
		if strings.Contains(text, "Go ahead") {
			t.Errorf("old advice in:\n%s", text)
		}
	}
}

func TestAProgramCannotTakeTheLastResultForTheVerdict(t *testing.T) {
	lines, err := csv.NewReader(strings.NewReader(render(t, ended(), "csv"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, line := range lines {
		got = append(got, strings.Join(slices.Concat(line[12:13], line[16:]), "|"))
	}
	want := []string{
		"verdict|as_of|last_verdict|note",
		"one_group|2026-03-02T12:00:00Z||YJIT is on in 4 of 4 workers since 11:02 UTC. To compare, set JITDASH_SPLIT=yjit",
		"ended|2026-03-02T11:00:00Z|better|Last result, as of 11:00 UTC",
	}
	if got = slices.Compact(got); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}

	var read model.Report
	if err = json.Unmarshal([]byte(render(t, ended(), "json")), &read); err != nil {
		t.Fatal(err)
	}
	if last := read.Results[0].Ended.Last[0]; read.State() != model.OneGroup || last.Checks == nil {
		t.Errorf("the state is %s, and the last result's checks are %v", read.State(), last.Checks)
	}
}
