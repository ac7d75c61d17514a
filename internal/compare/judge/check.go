package judge

import (
	"cmp"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

// check declares one rule of the verdict.
type check struct {
	code     string // in the JSON report, where it never changes
	title    string // for people; at most 14 characters
	looksFor string // completes "no sign of …"

	// judges is the figure that the check tests. One that tests none may name the figure that shows it best.
	// A finding may name another.
	judges, shows figure.Key

	// run returns what the check finds. It sees only the steps before j.to, so that past verdicts can be replayed.
	run func(j *Judgement) result.Finding

	isCost            bool // its figure may be worse, and yet within its budget
	bothSides         bool // the hosts that it names may be the baseline's too
	lasting           bool // waiting will not settle what it objects to
	outlastsCandidate bool // a breach stands when the candidate falls silent, which it may have caused
	certain           bool // a breach stands whatever else the data shows or lacks
	voidsBreaches     bool // unless it is ok, the figures of later checks mean nothing

	// mark may overrule how a figure stands, given what the check found.
	mark func(found result.Standing, c *result.Comparison)
	// guardrail is the field of the JSON report's guardrails that repeats the check, if there is one.
	guardrail func(*result.Guardrails) *result.Standing
}

// decidingMean stands for the mean of Ruby time or of total time, whichever decides.
var decidingMean = figure.Key{Stat: figure.Mean}

// find runs a check, and completes its finding from the declaration.
func (c *check) find(j *Judgement) result.Finding {
	f := c.run(j)
	f.Code, f.Title, f.LooksFor = c.code, c.title, c.looksFor
	f.Figure, f.Judges = cmp.Or(f.Figure, c.judges, c.shows), c.judges != figure.Key{}
	if f.Figure == decidingMean {
		f.Figure = j.study.Deciding.Mean()
	}
	f.Side = result.Sides[candidate]
	if c.bothSides {
		f.Side = ""
	}
	f.Lasting = f.Lasting || c.lasting && f.Standing.NeedsAttention()
	return f
}

// These make the finding that a check returns. Their text is formatted as by fmt.Sprintf.

func ok() result.Finding { return result.Finding{Standing: result.OK} }

func waiting(text string, args ...any) result.Finding {
	return result.Newf("", result.Waiting, text, args...)
}

func suspect(text string, args ...any) result.Finding {
	return result.Newf("", result.Suspect, text, args...)
}

func cannotTell(text string, args ...any) result.Finding {
	return result.Newf("", result.CannotTell, text, args...)
}

func breached(text string, args ...any) result.Finding {
	return result.Newf("", result.Breached, text, args...)
}

func notExported(needs string) result.Finding {
	return result.Finding{Standing: result.NotExported, Text: "Needs " + needs}
}

// noFigures is notExported, unless one of some signals is exported and has only had no time to give figures.
func (j *Judgement) noFigures(on, needs string, signals ...fleet.Signal) result.Finding {
	exported := func(signal fleet.Signal) bool { return j.study.Origins[string(signal)].Method != "" }
	if slices.ContainsFunc(signals, exported) && j.study.Young(j.to) {
		return waiting("Too early to judge %s", on)
	}
	return notExported(needs)
}

// markHarm returns a mark that lets a measure's figure show the harm that its check found.
func markHarm(measure figure.Measure) func(result.Standing, *result.Comparison) {
	return func(found result.Standing, c *result.Comparison) {
		switch {
		case c.Measure == measure && found == result.Breached:
			c.Standing = result.Worse
		case c.Measure == measure && found == result.Suspect:
			c.Standing = result.Suspect
		}
	}
}
