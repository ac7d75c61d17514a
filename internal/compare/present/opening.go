package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Gist is what the opening of a report needs to know of one result.
type Gist struct {
	Split               string
	Baseline, Candidate string // the groups' names
	Deploy              bool   // it is before against after
	Jobs                bool
	Arm                 string
	Best, Tied          bool

	Verdict   estimate.Outcome
	Reason    string   // the weightiest
	Unwatched []string // guardrails that are not exported

	Measure           figure.Measure // the deciding one
	Adjusted          bool           // the design has taken the luck of the hosts out of Speed
	Speed             Change
	CPU, Memory       Change
	Cores, Bytes, RSS float64 // the trade; RSS stands in when there are no Bytes
	RSSLabel          string  // says whether that is of a worker or of a host
	Money             *estimate.Money
	Currency          string
}

// Change is a relative change with its interval.
type Change struct {
	Outcome         estimate.Outcome
	Size, Low, High float64
}

// mostNamed is how many results one sentence names.
const mostNamed = 3

// Opening says in a sentence each what changed, what it costs and what to do.
// The results come with the most pressing first or, if they are arms, the best.
func Opening(results []Gist) [3]string {
	known := slices.DeleteFunc(slices.Clone(results), func(g Gist) bool { return g.Verdict == estimate.Unknown })
	switch {
	case len(results) == 0:
		return [3]string{"There is nothing to compare.", "No cost is known.", "Run jitdash doctor to see what is missing."}
	case len(known) == 0:
		return [3]string{"The data cannot show what changed.", "Nor can it show the cost.", whatToDo(results) + "."}
	}
	// The cost is that of one candidate, in all its splits.
	otherArm := func(g Gist) bool { return g.Arm != known[0].Arm }
	costed, all := slices.DeleteFunc(slices.Clone(known), otherArm), slices.DeleteFunc(slices.Clone(results), otherArm)
	return [3]string{whatChanged(known) + ".", whatItCosts(costed, len(costed) < len(all)) + ".", whatToDo(results) + "."}
}

// subject names the candidate as the subject or object of a verb.
func (g Gist) subject() string {
	if g.Deploy {
		return "the deploy"
	}
	return cmp.Or(g.Candidate, "the candidate")
}

func whatChanged(results []Gist) string {
	g := results[0]
	work := map[bool]string{false: "request", true: "job"}[g.Jobs]
	time := "the average time of a " + work
	if g.Measure == figure.RubyTime {
		time = "the time that a " + work + " spends in Ruby"
	}
	if g.Arm == "" && !g.Deploy {
		time += " on " + g.subject()
	}
	if g.Adjusted {
		time = "and allowing for the luck of the hosts, " + time
	}
	lead := fmt.Sprintf("Compared with %s, %s is ", cmp.Or(g.Baseline, "the baseline"), time)
	if g.Deploy {
		lead = "Since the deploy, " + time + " is "
	}
	var parts []string
	for _, g := range results[:min(len(results), mostNamed)] {
		part := g.Speed.words()
		if g.Arm != "" {
			part += " on " + g.Arm
		}
		parts = append(parts, part+in(g.Split))
	}
	if rest := len(results) - len(parts); rest > 0 {
		return lead + strings.Join(parts, ", ") + fmt.Sprintf(", with %d more below", rest)
	}
	return lead + listed(parts)
}

// words spells a change, and claims no more than its outcome.
func (c Change) words() string {
	signed := func(v float64) string {
		return wholePercent(v) + map[bool]string{true: " lower", false: " higher"}[v < 0]
	}
	switch {
	case math.IsNaN(c.Low + c.High):
		return "not known yet"
	case c.Outcome == estimate.Better:
		return fmt.Sprintf("%s (%s to %s)", signed(c.Size), wholePercent(c.High), wholePercent(c.Low))
	case c.Outcome == estimate.Worse:
		return fmt.Sprintf("%s (%s to %s)", signed(c.Size), wholePercent(c.Low), wholePercent(c.High))
	case c.Outcome == estimate.NoChange:
		return fmt.Sprintf("about the same (%s to %s)", signed(c.Low), signed(c.High))
	}
	return fmt.Sprintf("not settled (%s to %s)", signed(c.Low), signed(c.High))
}

// whatItCosts adds up the splits. Where some have no verdict, it names those that it counts.
func whatItCosts(results []Gist, partly bool) string {
	total := results[0]
	for _, g := range results[1:] {
		total.Cores, total.Bytes, total.RSS = total.Cores+g.Cores, total.Bytes+g.Bytes, total.RSS+g.RSS
		total.CPU, total.Memory = total.CPU.beside(g.CPU), total.Memory.beside(g.Memory)
		if a, b := total.Money, g.Money; a != nil && b != nil && a.Omits == b.Omits {
			total.Money = &estimate.Money{Amount: a.Amount + b.Amount, Low: a.Low + b.Low, High: a.High + b.High, Omits: a.Omits}
		} else {
			total.Money = nil
		}
	}
	var parts []string
	unknown := ""
	if math.IsNaN(total.Cores) {
		unknown = "; its use of CPU is not known"
	} else {
		parts = append(parts, tradePart(total.CPU.signed(total.Cores), "CPU", cores(total.Cores)))
	}
	if perWorker := total.RSS / float64(len(results)); math.IsNaN(total.Bytes) && math.IsNaN(perWorker) {
		unknown = "; its use of memory is not known"
	} else {
		change := total.Memory.signed(total.RSS)
		if !math.IsNaN(total.Bytes) {
			change = total.Memory.signed(total.Bytes)
		}
		parts = append(parts, tradePart(change, "memory", memory(total.Bytes, perWorker, total.RSSLabel)))
	}
	if len(parts) == 0 {
		return "What it costs is not known, for want of figures on CPU and memory"
	}
	hosts := "Rolled out to every host"
	if total.Deploy {
		hosts = "Across all hosts"
	}
	if partly {
		hosts += in(splitsOf(results))
	}
	text := fmt.Sprintf("%s, %s %s", hosts, total.subject(), strings.Join(parts, " and "))
	if total.Money != nil {
		text += ", which comes to " + Money(*total.Money, total.Currency)
	}
	return text + unknown
}

// beside returns the change of two splits together, which is sure only if both are.
func (c Change) beside(other Change) Change {
	if c.Outcome != other.Outcome {
		c.Outcome = estimate.Undecided
	}
	c.Size = max(math.Abs(c.Size), math.Abs(other.Size))
	return c
}

func (c Change) signed(amount float64) Change {
	c.Size = math.Copysign(c.Size, amount)
	return c
}

func whatToDo(results []Gist) string {
	g := results[0]
	if g.Arm != "" {
		return whichArm(results)
	}
	alike := slices.DeleteFunc(slices.Clone(results), func(other Gist) bool { return other.Verdict != g.Verdict })
	where := ""
	if len(alike) < len(results) {
		where = in(splitsOf(alike))
	}
	because := ": " + strings.TrimSuffix(g.Reason, ".")
	if len(alike) > 1 {
		because += in(g.Split)
	}
	safe := g.safe()
	switch {
	case g.Verdict == estimate.Worse:
		return "Roll back " + g.subject() + where + because
	case g.Verdict == estimate.Undecided:
		return "Keep watching, and go no further yet" + where + because
	case g.Verdict == estimate.Better && g.Deploy:
		return "Keep the deploy: it is faster" + where + ", and " + safe
	case g.Verdict == estimate.Better:
		return "Go ahead with " + g.subject() + ": it is faster" + where + ", and " + safe
	case g.Verdict == estimate.NoChange:
		return "Keep " + g.subject() + " only if it is worth its cost for another reason: it is no faster, and " + safe
	}
	return "Decide nothing" + where + " until this is fixed" + because
}

func (g Gist) safe() string {
	if len(g.Unwatched) > 0 {
		return "no check has found harm, though there are no figures on " + listed(g.Unwatched)
	}
	return "no check has found harm"
}

func splitsOf(results []Gist) string {
	var names []string
	for _, g := range results {
		names = append(names, g.Split)
	}
	return someNames(names)
}

func in(split string) string {
	if split == "" {
		return ""
	}
	return " in " + split
}

// listed joins some phrases as prose does: "a, b and c".
func listed(phrases []string) string {
	if last := len(phrases) - 1; last > 0 {
		return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
	}
	return strings.Join(phrases, "")
}

func cores(n float64) string { return format.Value(math.Abs(n), figure.Cores) + " CPU cores" }

// memory spells the memory of a trade or, where it cannot be added up, the RSS that its label names.
func memory(bytes, rss float64, label string) string {
	if math.IsNaN(bytes) {
		return format.Bytes(math.Abs(rss)) + " of " + strings.Replace(label, "/", " per ", 1)
	}
	return format.Bytes(math.Abs(bytes)) + " of memory"
}
