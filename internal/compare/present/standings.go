package present

import (
	"strings"

	"jitdash/internal/compare/figure"
)

// Tone is how a word is coloured. Meaning never rests on it alone.
type Tone int

// The tones.
const (
	Muted Tone = iota
	Plain
	Good
	Unsure
	Bad
)

// WordWidth is that of the longest word for a figure.
const WordWidth = len("over budget")

var figureTones = map[figure.Standing]Tone{
	figure.Better: Good, figure.Worse: Bad, figure.OverBudget: Bad, figure.Suspect: Unsure, figure.InBudget: Plain,
}

// FigureWord is the word for a figure's standing, on the screen and in every report.
// Where a standing says only that little is known, a short remark says more.
func FigureWord(standing, remark string) (string, Tone) {
	tone := figureTones[figure.Standing(standing)]
	if remark != "" && len(remark) <= WordWidth && tone == Muted && figure.Standing(standing) != figure.NoChange {
		return remark, tone
	}
	return strings.ReplaceAll(standing, "_", " "), tone
}

// CheckWord is the word for the standing of a check or a guardrail.
func CheckWord[Standing ~string](standing Standing) (string, Tone) {
	tones := map[Standing]Tone{"ok": Good, "waiting": Plain, "suspect": Unsure, "cannot_tell": Unsure, "breached": Bad}
	return strings.ReplaceAll(string(standing), "_", " "), tones[standing]
}

// Headline is the words in which a verdict is shown.
func Headline[State ~string](state State) string {
	headlines := map[State]string{
		"worse": "ROLL BACK", "undecided": "KEEP WATCHING", "better": "FASTER", "no_change": "NO CHANGE",
	}
	if headline, ok := headlines[state]; ok {
		return headline
	}
	return "CANNOT TELL"
}
