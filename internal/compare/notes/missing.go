package notes

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
)

// The notes of this file say what the verdict had to do without.

func missingMetric(code string, standing result.Standing, text string) []result.Finding {
	return []result.Finding{{Code: code, Standing: standing, Text: text, Topic: result.AboutMissingMetric}}
}

// notWatched names errors and memory if they cannot be checked although both sides are reporting.
func notWatched(c comparison) (notes []result.Finding) {
	if silentGroups(c) != nil {
		return nil
	}
	if check := c.judgement.Of(figure.ErrorRate); check.Standing == result.NotExported {
		notes = missingMetric("errors_missing", result.Warning, "Errors are not watched. "+check.Text)
	}
	if check := c.judgement.Of(figure.Memory); check.Standing == result.NotExported {
		notes = append(notes, missingMetric("memory_missing", result.Info, "Memory is not watched. "+check.Text)...)
	}
	return notes
}

func crashesMissing(c comparison) []result.Finding {
	if c.judgement.Of(figure.Crashes).Standing != result.NotExported {
		return nil
	}
	advice := "The probe counts them: add it with jitdash probe --install"
	if c.study.Probe.Installed {
		advice = "The probe counts them only among forked workers"
	} else if c.study.Probe.Advice != "" {
		advice = "jitdash doctor says how to count them"
	}
	return missingMetric("crashes_missing", result.Info,
		"Nothing counts crashes, so one would show only as a restart. "+advice)
}

func rubyTimeMissing(c comparison) []result.Finding {
	if c.study.Deciding != figure.TotalTime {
		return nil
	}
	if c.study.RubyTimeDisagrees {
		return note("ruby_time_disagrees", result.Warning, "Total time decides: Ruby time has changed, and total time "+
			"has not changed with it. The groups may count their waits differently, as when a gem times each query twice")
	}
	return missingMetric("ruby_time_missing", result.Info,
		"Without Ruby-only time the verdict rests on total time, which includes waits that no JIT shortens")
}

func jitStatsMissing(c comparison) []result.Finding {
	jit := c.result.JIT
	if len(jit.Missing) == 0 {
		return nil
	}
	text := "Some JIT statistics are not exported; the JIT section says how to get them"
	if jit.Baseline.State == result.JITUnknown && jit.Candidate.State == result.JITUnknown {
		text = "JIT statistics are not exported. " + jit.Missing[0].Advice
	}
	notes := missingMetric("jit_stats_missing", result.Info, text)
	notes[0].Repeats = true // the JIT section lists them
	return notes
}
