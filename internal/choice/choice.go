// Package choice lists the comparisons that the data allows. Discovery finds them, and the user picks one
// in the dashboard or by flags.
package choice

import (
	"fmt"
	"strings"
	"time"

	"jitdash/internal/format"
)

// Choice is a set of groups that could be compared, the deploys of an application, or an application as one group.
type Choice struct {
	Application string
	Filter      string // picks the application
	Label       string
	Groups      []Group     // the likeliest baseline, then the likeliest candidate; none for a choice of deploys
	Deploys     []time.Time // newest first

	// Guessed is set when nothing shows that the first group is the baseline and the second the candidate.
	Guessed bool
	// Arms is set when Label can be given to --arms, with the first group as the baseline.
	Arms bool
	// Alone is set for the application as one group. Insist is set if it would not be taken for one unasked.
	Alone, Insist bool
}

// Group is one value of a Choice's label.
type Group struct {
	Name, Selector string
	Hosts          int
	PerSecond      float64
}

// AmbiguousError is discovery's answer when the data allows no single comparison.
// Its text lists the choices with the flags that make each.
type AmbiguousError struct {
	Choices []Choice
	Problem string
}

func (e *AmbiguousError) Error() string {
	lines := []string{e.Problem}
	for _, c := range e.Choices[:min(len(e.Choices), 10)] {
		flags := "    "
		if c.Filter != "" {
			flags += "--filter " + format.ShellQuote(c.Filter) + " "
		}
		switch {
		case len(c.Groups) > 1:
			var groups []string
			for _, g := range c.Groups {
				groups = append(groups, fmt.Sprintf("%s (%s, %s)",
					format.Plain(g.Name), format.Count(g.Hosts, "host", "hosts"), format.Value(g.PerSecond, "per_second")))
			}
			baseline := flags + "--baseline " + format.ShellQuote(c.Groups[0].Selector)
			lines = append(lines, "  "+c.Application+" by "+format.Plain(c.Label)+": "+strings.Join(groups, ", "),
				baseline+" --candidate "+format.ShellQuote(c.Groups[1].Selector))
			if c.Arms {
				lines = append(lines, baseline+" --arms "+format.ShellQuote(c.Label))
			}
			if c.Guessed {
				lines = append(lines, "    Which is the candidate is a guess: the wrong way round, slower reads as FASTER.")
			}
		case c.Alone && c.Insist:
			lines = append(lines, "  "+c.Application+", as one group:", flags+"--design one_group")
		case c.Alone:
			lines = append(lines, "  "+c.Application+", as one group:", strings.TrimRight(flags, " "))
		case len(c.Deploys) > 0:
			lines = append(lines, "  "+c.Application+", before and after a deploy:")
			for _, deploy := range c.Deploys[:min(len(c.Deploys), 5)] {
				lines = append(lines, flags+"--deploy "+deploy.Format(time.RFC3339))
			}
		default:
			lines = append(lines, "  "+c.Application+", before and after its latest deploy:", flags+"--deploy auto")
		}
	}
	return strings.Join(lines, "\n")
}
