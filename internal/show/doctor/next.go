package doctor

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"jitdash/internal/choice"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/model"
	"jitdash/query"
)

// essentials are the measures without which a pass says little, the most needed first.
var essentials = []string{"error_rate", "memory", "crashes"}

// armsNotes are the notes that end with the --arms to give.
var armsNotes = []string{"arms_left_out", "arms_pooled"}

// nextStep returns the one thing to do now: get two groups, fix their data, tell arms apart, watch
// errors, memory and crashes, or look. It returns "" if Err says all that is known.
func (e Exam) nextStep() string {
	if ambiguous, ok := errors.AsType[*query.AmbiguousError](e.Err); ok {
		return e.getGroups(ambiguous.Choices)
	} else if e.Report == nil {
		return ""
	}
	for _, r := range e.Report.Results {
		if faults := result.Faults(r.Checks); len(faults) > 0 {
			return sentences("Fix the data, which cannot support a verdict: "+lead(r)+faults[0].Text, faults[0].Remedy)
		}
	}
	for _, r := range e.Report.Results {
		if i := slices.IndexFunc(r.Notes, func(note result.Finding) bool { return note.Code == "split_problem" }); i >= 0 {
			return sentences(r.Notes[i].Text, "Then run doctor again.")
		}
		if r.Alone() {
			return r.HowToCompare + ". Until then, run the same command without `doctor` to watch the one group."
		}
		for _, note := range r.Notes {
			if slices.Contains(armsNotes, note.Code) && note.Standing == model.Warning {
				return note.Text
			}
		}
	}
	for _, m := range measures {
		// Where the probe cannot supply one, getting it needs more than one step, and can wait.
		missing := m.method(e.Snapshot.Origins) == ""
		if missing && slices.Contains(essentials, m.name) && strings.Contains(e.adviceOn(m), "$probe") {
			addProbe := cmp.Or(e.Snapshot.Probe.Advice,
				"Add the probe to both groups: jitdash probe --install")
			return sentences("Nothing watches "+strings.ToLower(m.title)+". "+addProbe, "Then run doctor again.")
		}
	}
	return "Run the same command without `doctor` to open the dashboard, or with `check --wait 30m` to gate a rollout."
}

func (e Exam) getGroups(choices []choice.Choice) string {
	const turnOn = "Turn the JIT on for some of the hosts only, with RUBY_YJIT_ENABLE=1"
	// Any label makes a choice, even that of two hosts, but only a side or a deploy makes an experiment.
	begun := slices.ContainsFunc(choices, func(c choice.Choice) bool {
		return len(c.Deploys) > 0 || len(c.Groups) > 0 && !c.Guessed
	})
	start := turnOn + `, and label their targets variant="yjit".`
	switch {
	case e.findDeploy && e.Snapshot != nil:
		return "A deploy shows as most hosts restarting, and none does. Give its time instead: --deploy 14:05"
	case e.Snapshot == nil || begun:
		return "Choose one of the comparisons above, and run doctor again with its flags."
	case e.Snapshot.Origins[string(fleet.JITEnabled)].Method != "":
		start = turnOn + ". Their metrics show it, so they need no label."
	}
	if len(choices) > 0 {
		return start + " If that is done, choose one of the comparisons above."
	}
	return start
}
