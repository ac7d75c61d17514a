package notes

import (
	"fmt"
	"slices"

	"jitdash/internal/compare/result"
)

// The notes of this file say where the JIT is not as it should be.

func jitInCandidate(c comparison) []result.Finding {
	before, after := c.result.JIT.Baseline, c.result.JIT.Candidate
	claimed, baselineOff := c.study.Candidate.ClaimsJIT, before.State == result.JITOff
	switch {
	case after.State == result.JITOff && (claimed || !baselineOff):
		off := note("jit_off_in_candidate", result.Warning, "The JIT is off in the candidate")
		if baselineOff { // so that nothing is being compared
			off[0].Standing, off[0].Text = result.Alarm, off[0].Text+", whose label says that it is on"
		}
		return off
	case after.State == result.JITMixed:
		return note("jit_mixed", result.Warning,
			"The JIT is on in only %d of the candidate's %d workers", after.On, after.Workers)
	}
	return nil
}

func jitInBaseline(c comparison) []result.Finding {
	before, after := c.result.JIT.Baseline, c.result.JIT.Candidate
	if !before.Running() {
		return nil
	}
	standing := result.Warning
	text := fmt.Sprintf("The JIT is on in %d of the baseline's %d workers", before.On, before.Workers)
	if before.State == result.JITOn && after.State == result.JITOn {
		// Another JIT or another Ruby is a fair thing to test.
		standing = result.WarningIf(before.Name == after.Name && slices.Equal(before.Ruby, after.Ruby))
		text = "The JIT is on in the baseline too, so this compares JIT with JIT"
	}
	return note("jit_on_in_baseline", standing, "%s", text)
}

// jitWarnings repeats the JIT's findings that need attention.
func jitWarnings(c comparison) (notes []result.Finding) {
	for _, f := range c.result.JIT.Findings {
		if f.Standing.NeedsAttention() {
			where := " in the " + f.Side
			if c.study.Alone {
				where = ""
			}
			notes = append(notes, result.Newf(f.Code, f.Standing, "%s%s: %s", f.Title, where, f.Text))
			notes[len(notes)-1].Repeats, notes[len(notes)-1].Remedy = true, f.Remedy
		}
	}
	return notes
}
