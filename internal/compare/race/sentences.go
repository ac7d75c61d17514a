package race

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/format"
	"jitdash/internal/setting"
)

// Points formats a change as a whole percentage, since like processes differ by more than one: "-34%".
func Points(change float64) string { return format.Change(change, math.Inf(-1), math.Inf(1)) }

// ChangeText formats the change in time.
func (o *Outcome) ChangeText() string { return Points(float64(o.Change)) }

// IntervalText formats its confidence interval.
func (o *Outcome) IntervalText() string {
	if !o.Low.Known() {
		return format.Missing
	}
	return Points(float64(o.Low)) + " to " + Points(float64(o.High))
}

// MemoryText formats the memory.
func (o *Outcome) MemoryText() string { return format.Bytes(float64(o.Memory)) }

func (s *Standings) names(keep func(*Outcome) bool) (names []string) {
	for _, o := range s.outcomes {
		if keep(o) {
			names = append(names, o.Name)
		}
	}
	return names
}

func (s *Standings) having(status Status) []string {
	return s.names(func(o *Outcome) bool { return o.Status == status })
}

func (s *Standings) summary() []string {
	limit, choice := format.Bytes(s.limit), s.choice
	measured := slices.DeleteFunc(slices.Clone(s.outcomes), func(o *Outcome) bool { return o.Processes == 0 })
	switch {
	case !s.contested():
		return []string{"No setting has been measured against the interpreter, so there is nothing to choose from."}
	case choice == nil:
		least := slices.MinFunc(measured, func(a, b *Outcome) int { return cmp.Compare(a.Memory, b.Memory) })
		return []string{fmt.Sprintf("No setting fits in %s. The smallest is %s, at %s: raise --memory.",
			limit, least.Name, least.MemoryText())}
	}

	why := "It is the smallest setting that is as fast as the best."
	if s.race.Limit != nil {
		why = "It measured fastest of the settings that fit in " + limit + "."
	}
	sentences := []string{fmt.Sprintf("Use %s: Ruby time %s (%s), in %s a process. The interpreter takes %s.",
		choice.Name, choice.ChangeText(), choice.IntervalText(), choice.MemoryText(), s.baseline().MemoryText()), why}
	if choice == s.baseline() {
		sentences = []string{"Keep the interpreter, which takes " + choice.MemoryText() + ".", "No setting is surely faster."}
		if s.race.Limit != nil {
			sentences[1] = "No setting that fits in " + limit + " is surely faster."
		}
		if len(measured) == 1 {
			sentences[1] = "Every other setting that ran has failed."
		}
	}
	if tied := s.having(Tied); tied != nil {
		sentences[1] += " It is tied with " + format.Some(tied) + "."
	}
	faster := slices.DeleteFunc(measured, func(o *Outcome) bool {
		return o.Status != TooBig || !s.beats(o, choice, RubyTime)
	})
	if len(faster) > 0 {
		next := slices.MinFunc(faster, func(a, b *Outcome) int { return cmp.Compare(a.Memory, b.Memory) })
		sentences = append(sentences,
			fmt.Sprintf("With %s, %s would give %s.", next.MemoryText(), next.Name, next.ChangeText()))
	}
	return sentences
}

func (s *Standings) notes() []string {
	notes := []string{}
	for _, o := range s.outcomes {
		if o.Failure != "" {
			notes = append(notes, o.Name+" "+strings.TrimSuffix(o.Failure, ".")+".")
		}
	}
	if names := s.names(func(o *Outcome) bool { return o.StillCompiling }); names != nil {
		notes = append(notes, "Still compiling when the time was up, and so likely to get faster and larger: "+
			format.List(names)+". A longer --duration gives more time.")
	}
	if names := s.having(Unmeasured); names != nil {
		notes = append(notes, "There was no time to measure "+format.List(names)+".")
	}
	if s.choice != nil && s.choice != s.baseline() && s.choice.Processes == 1 {
		notes = append(notes, "The choice was measured in only one process, and like processes differ by several points.")
	}
	return notes
}

func (s *Standings) advice() (use, confirm Advice) {
	use.Lines, confirm.Lines = []string{}, []string{}
	if s.choice == nil {
		return use, confirm
	}
	entry := s.choice.entry
	otherRuby := entry.Ruby != s.baseline().entry.Ruby
	use.Lines = append(use.Lines, entry.Lines()...)
	var sentences []string
	if otherRuby {
		sentences = append(sentences, fmt.Sprintf("Run Ruby %s, as in %s.", entry.Version, entry.Ruby))
	}
	if entry.JIT != setting.YJIT {
		sentences = append(sentences, "From Rails 7.2, set config.yjit = false.")
	}
	if len(use.Lines) > 0 {
		sentences = append(sentences, "Add this to the application's environment:")
	}
	use.Text = strings.Join(sentences, " ")

	switch split := entry.SplitLines(entry.Version); {
	case s.choice == s.baseline():
	case split == nil:
		confirm.Text = "No split of one host's workers can test this. Give it to some of your hosts, and compare them " +
			"with the others."
	default:
		confirm.Lines = split
		confirm.Text = "Run jitdash probe --install, and set config.yjit = false. Then this gives the JIT to half of " +
			"each host's workers:"
		if otherRuby || len(entry.Env) > 0 {
			confirm.Text = "A split tests only the JIT, since both halves share the rest. " + confirm.Text
		}
	}
	return use, confirm
}
