package result

import (
	"cmp"
	"strings"
	"time"
)

// Wording is how sentences and screens refer to the two sides. It is the one place
// where they differ between groups that run side by side and a before/after comparison.
type Wording struct {
	Roles [2]string // "baseline" and "candidate", or "before" and "after"
	Hosts [2]string // "No data from yjit"
	In    [2]string // "2 restarts in the candidate"
	Of    [2]string // "3 hosts of yjit", with its leading space, or ""
	Was   string    // introduces the baseline's figure: "2% (baseline 1%)"

	Subject    string // what is rolled back or kept: "yjit", "the deploy"
	Against    string // opens a sentence about the change: "Compared with interp"
	On         string // "the time of a request on yjit", with its leading space, or ""
	Everywhere string // opens a sentence about the cost: "Rolled out to every host"
	GoAhead    string // the advice on a pass: "Go ahead with yjit"
	StartOver  string // the flag that starts a new comparison

	// Lanes says which sides share a plot: each has its own, or one follows the other in time.
	Lanes [][]int
}

// Wording returns the words for the result's two sides.
func (r Result) Wording() Wording {
	if r.Alone() {
		return OnItsOwn()
	} else if r.Deploy != nil {
		return BeforeAndAfter()
	}
	return SideBySide(r.Baseline, r.Candidate)
}

// SideBySide returns the words for two groups that run at the same time.
func SideBySide(first, second Group) Wording {
	baseline, candidate := first.inSentence("the baseline"), second.inSentence("the candidate")
	return Wording{
		Roles: Sides, Hosts: [2]string{baseline, candidate}, In: [2]string{"in the baseline", "in the candidate"},
		Of: [2]string{" of " + baseline, " of " + candidate}, Was: "baseline",
		Subject: candidate, Against: "Compared with " + baseline, On: " on " + candidate,
		Everywhere: "Rolled out to every host", GoAhead: "Go ahead with " + candidate, StartOver: "--since",
		Lanes: [][]int{{0}, {1}},
	}
}

func (g Group) inSentence(unnamed string) string {
	if g.Title() == "interpreter" && g.Title() != g.Name {
		return "the interpreter"
	}
	return cmp.Or(g.Title(), unnamed)
}

// BeforeAndAfter returns the words for one group before and after a deploy.
func BeforeAndAfter() Wording {
	return Wording{
		Roles: [2]string{"before", "after"}, Hosts: [2]string{"the hosts before the deploy", "the hosts"},
		In: [2]string{"before the deploy", "after the deploy"}, Was: "was",
		Subject: "the deploy", Against: "Since the deploy",
		Everywhere: "Across all hosts", GoAhead: "Keep the deploy", StartOver: "--deploy",
		Lanes: [][]int{{0, 1}},
	}
}

// OnItsOwn returns the words for one group that is compared with nothing. It is the second side.
func OnItsOwn() Wording {
	return Wording{
		Roles: [2]string{"", "fleet"}, Hosts: [2]string{"", "the hosts"}, In: [2]string{"", "in the fleet"},
		Subject: "the JIT", StartOver: "--since", Lanes: [][]int{{1}},
	}
}

// Milestone is a named moment of the experiment.
type Milestone struct {
	Name string // "switched" or "deploy"
	Time time.Time
}

// Milestones returns the moments at which the experiment was set up, where they are known.
func (r Result) Milestones() (milestones []Milestone) {
	if r.Switched != nil {
		milestones = append(milestones, Milestone{"switched", *r.Switched})
	}
	if r.Deploy != nil {
		milestones = append(milestones, Milestone{"deploy", *r.Deploy})
	}
	return milestones
}

// designs says in a few words what each design compares.
var designs = map[string]string{
	"groups":       "two sets of hosts, side by side",
	"history":      "side by side, corrected for how the same hosts differed before the switch",
	"crossover":    "the groups were swapped, so differences between the hosts cancel out",
	"workers":      "the workers of each host are compared with one another",
	"before_after": "the same hosts, before and after a deploy",
	"one_group":    "nothing is compared, so only the checks that need no baseline run",
}

// DescribeDesign returns the design's name for people, and what it compares.
func (r Result) DescribeDesign() (name, compares string) {
	return strings.NewReplacer("before_", "before/", "_", " ").Replace(r.Design), designs[r.Design]
}

// DescribeGroups says in one line what was compared with what.
func (r Result) DescribeGroups() string {
	if r.Alone() {
		return r.Candidate.Selector + " as one group"
	} else if r.Deploy != nil {
		return r.Candidate.Selector + " before and after " + r.Deploy.Format(time.RFC3339)
	}
	text := r.Candidate.Selector + " against " + r.Baseline.Selector
	if r.Design != "groups" {
		text += ", by " + r.Design
	}
	return text
}
