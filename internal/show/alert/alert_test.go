package alert

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/model"
)

var noon = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

func minute(n int) time.Time { return noon.Add(time.Duration(n) * time.Minute) }

// A script has a letter for each minute: the verdict's, s for a suspect check, x for no answer,
// and a capital if a host crashes too. At | jitdash restarts, and continues its recording.
var states = map[rune]model.Standing{
	'k': model.Undecided, 'f': model.Better, 'n': model.NoChange, 'r': model.Worse, 'c': model.Unknown,
	's': model.Undecided, 'j': model.Undecided, 'o': model.OneGroup, 'w': model.Warning, 'v': model.Warning,
}

// messages plays a script, and returns each message as its minute and its events.
func messages(script string) (sent []string) {
	tracker, batcher, posted := Tracker{Refresh: 15 * time.Second}, Batcher{}, Posted{}
	crashes := []model.Event{{Time: minute(-1), Kind: "crash", Host: "old"}}
	for i, letter := range script {
		if letter == '|' {
			tracker, batcher = Tracker{Refresh: tracker.Refresh, Earlier: maps.Clone(posted)}, Batcher{}
			continue
		}
		lower := []rune(strings.ToLower(string(letter)))[0]
		if lower != letter {
			crashes = append(crashes, model.Event{Time: minute(i), Kind: "crash", Host: fmt.Sprint("web-", i%2)})
		}
		r := model.Result{StepSeconds: 60, Verdict: model.Verdict{State: states[lower]}, Events: crashes}
		switch lower {
		case 'r':
			r.Checks = []model.Finding{{Code: "errors", Standing: model.Breached}}
		case 's':
			r.Checks = []model.Finding{{Code: "errors", Standing: model.Suspect}}
		}
		if strings.ContainsRune("owv", lower) { // one group: well, with a warning, and with two
			r.Design, r.Verdict.Reasons = "one_group", []string{"full"}
			r.Checks = []model.Finding{
				{Code: "memory_limit", Standing: model.Suspect, Text: "full"}, {Code: "restarts", Standing: model.Suspect},
			}[:strings.IndexRune("owv", lower)]
		}
		if lower == 'j' {
			r.JIT.Findings = []model.Finding{
				{Code: "jit_budget_exhausted", Standing: model.Warning, Text: fmt.Sprint(i, " workers")},
				{Code: "jit_warming_up", Standing: model.Info},
			}
		}
		look := Look{Time: minute(i), Report: model.Report{Results: []model.Result{r}}}
		if letter == 'x' {
			look.Trouble = "connection refused"
		}
		var words []string
		for _, e := range batcher.Add(look.Time, tracker.See(look)) {
			posted.Add([]Event{e})
			if e.Kind == Verdict {
				words = append(words, string(e.State))
			} else {
				words = append(words, string(e.Kind))
			}
		}
		if words != nil {
			sent = append(sent, fmt.Sprint(i, " ", strings.Join(words, " ")))
		}
	}
	return sent
}

func TestMessages(t *testing.T) {
	times := strings.Repeat
	for _, c := range []struct{ name, script, want string }{
		{"a JIT's problem is told once, until it has long been gone", "kjjkj" + times("k", 62) + "j", "1 jit, 67 jit"},
		{"one group is no news", times("o", 200), ""},
		{"its warning is, and has to end for good", "owowo" + times("o", 20), "1 warning, 19 one_group"},
		{"a warning does not hide the next", "owwvvwv", "1 warning, 3 warning"},
		{"nor a crash", "owwW", "1 warning, 3 crash"},
		{"an ending is told at once", "fffo", "0 better, 3 one_group"},
		{"a comparison begins", "ookkkkk", "5 undecided"},
		{"workers that change one by one begin none", "ookkooo", ""},
		{"a pass waits", "kk" + times("f", 30), "12 better"},
		{"seven changes in twenty minutes", "kkkkknnnknkkkknnnnnkkkk" + times("n", 12), "33 no_change"},
		{"either pass is a pass", "k" + times("fn", 40), "11 better"},
		{"a restart is no news", "f|ccff|kf", "0 better"},
		{"nor before anything was posted", "k|cckk", ""},
		{"nor during a ROLL BACK", "r|crr|rr|krr", "0 worse breach"},
		{"a ROLL BACK after a restart", "f|cr", "0 better, 3 worse breach"},
		{"a ROLL BACK that ended meanwhile", "r|" + times("k", 16), "0 worse breach, 17 undecided"},
		{"hosts that stay silent after a restart", "f|cccc", "0 better, 5 unknown"},
		{"a restart during an outage", "rx|r", "0 worse breach, 1 stale, 3 worse breach"},
		{"a short doubt", "f" + times("s", 20) + "f", "0 better"},
		{"a long doubt", "f" + times("s", 31) + times("f", 25), "0 better, 31 undecided, 52 better"},
		{"a pass that lapses", "f" + times("k", 130), "0 better, 121 undecided"},
		{"a breach and its verdict", "frrr", "0 better, 1 worse breach"},
		{"a breach that flickers", "frkrkkrk" + times("k", 15), "0 better, 1 worse breach, 22 undecided"},
		{"a silent group", "fccfcfffff", "0 better, 1 unknown, 8 better"},
		{"no pass slips in behind it", "kc" + times("f", 11), "1 unknown, 12 better"},
		{"an outage", "fxxfxxffff", "0 better, 1 stale, 7 fresh better"},
		{"a flapping server", "f" + times("xff", 9) + times("f", 9),
			"0 better, 1 stale, 3 fresh better, 4 stale, 36 fresh better"},
		{"a breach ends an outage", "xxr", "0 stale, 2 fresh worse breach"},
		{"a crash and its verdict", "ffKk", "0 better, 2 undecided crash"},
		{"a burst of crashes", "kKKKK" + times("k", 30), "1 crash, 31 crash crash crash"},
		{"crashes go with the breach", "kKKR", "1 crash, 3 crash worse breach crash"},
	} {
		if got := strings.Join(messages(c.script), ", "); got != c.want {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

// Whatever came before, the last word is ROLL BACK or CANNOT TELL whenever the verdict is, and is never a false pass.
func TestAnAlarmIsNeverDelayed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var letters strings.Builder
		for range 30 {
			letters.WriteString(strings.Repeat(string("ksfnrcxK"[random.IntN(8)]), 1+random.IntN(3)*random.IntN(8)))
		}
		script := letters.String()
		sent, last := messages(script), ""
		for i, letter := range strings.ToLower(script) {
			state := states[letter]
			if len(sent) > 0 && strings.HasPrefix(sent[0], fmt.Sprint(i, " ")) {
				for _, word := range strings.Fields(strings.Replace(sent[0], "stale", "unknown", 1))[1:] {
					if !slices.Contains([]Kind{Crash, Breach, Fresh}, Kind(word)) {
						last = word
					}
				}
				if said := model.Standing(last); strings.Contains(sent[0], last) && said.Passes() && said != state {
					t.Fatalf("%s: minute %d told %s", script, i, sent[0])
				}
				sent = sent[1:]
			}
			if letter == 'x' {
				state = model.Unknown
			}
			if urgent(state) && last != string(state) {
				t.Fatalf("%s: at minute %d the last word is %s", script, i, last)
			}
		}
	}
}

func TestARestartedRunPrintsTheVerdictWhenItReturnsToWhatWasPosted(t *testing.T) {
	for _, c := range []struct {
		posted       model.Standing
		script, want string
	}{
		{model.Worse, "kkrr", "KEEP WATCHING, ROLL BACK (was KEEP WATCHING)"},
		{model.Better, "kff", "KEEP WATCHING, FASTER (was KEEP WATCHING)"},
		{model.Worse, "rrkr", "ROLL BACK"},
	} {
		tracker, batcher := Tracker{Earlier: Posted{"": c.posted}}, Batcher{}
		var printed []string
		for i, letter := range c.script {
			r := model.Result{StepSeconds: 60, Verdict: model.Verdict{State: states[letter], Reasons: []string{"why"}}}
			events := tracker.See(Look{Time: minute(i), Report: model.Report{Results: []model.Result{r}}})
			for _, e := range events {
				printed = append(printed, strings.TrimSuffix(e.Text, ": why"))
			}
			if posted := batcher.Add(minute(i), events); len(posted) > 0 {
				t.Errorf("%s: posted %v", c.script, posted)
			}
		}
		if got := strings.Join(printed, ", "); got != c.want {
			t.Errorf("%s: printed %s, want %s", c.script, got, c.want)
		}
	}
}

func TestSplitsAreFollowedApartAndAPartialLookEndsNoAlarm(t *testing.T) {
	var tracker Tracker
	see := func(at int, partial bool, a, b model.Standing) (texts []string) {
		look := Look{Time: minute(at), Partial: partial}
		for i, state := range []model.Standing{a, b} {
			r := model.Result{StepSeconds: 60, Split: map[string]string{"zone": "ab"[i : i+1]}}
			r.Verdict = model.Verdict{State: state, Reasons: []string{"why"}}
			look.Report.Results = append(look.Report.Results, r)
		}
		for _, e := range tracker.See(look) {
			texts = append(texts, e.Text)
		}
		return texts
	}
	got := slices.Concat(see(0, false, model.Better, model.Better), see(1, true, model.Better, model.Worse),
		see(2, true, model.Better, model.Better), see(90, true, model.Better, model.Better))
	want := []string{"FASTER for zone=a: why", "FASTER for zone=b: why", "ROLL BACK (was FASTER) for zone=b: why"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheBaselinesCrashIsToldOnceForAllArms(t *testing.T) {
	var tracker Tracker
	look := Look{Time: noon, Report: model.Report{Results: []model.Result{{Arm: "yjit"}, {Arm: "zjit"}}}}
	tracker.See(look)
	for i := range look.Report.Results {
		crash := model.Event{Time: minute(1), Kind: "crash", Side: "baseline", Host: "web-1", Text: "web-1 crashed"}
		look.Report.Results[i].Events = []model.Event{crash}
	}
	if got := tracker.See(look); len(got) != 1 || got[0].Text != "Crash in the baseline: web-1 crashed at 12:01 UTC" {
		t.Errorf("got %v", got)
	}
}
