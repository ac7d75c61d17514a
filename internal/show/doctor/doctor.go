// Package doctor lists what discovery found and what is missing, with advice on each gap and one next step.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/read/promapi"
	"jitdash/model"
	"jitdash/query"
)

// Exam is what is known of a source.
type Exam struct {
	Source  model.Source
	Version string
	Report  *model.Report // nil if discovery failed
	Err     error         // of discovery or of the first poll

	Applications []query.Application
	Plan         query.Plan
	Snapshot     *model.Snapshot // nil if no one application was found
	findDeploy   bool
}

// Examine fills in the applications and what they export. The poller is nil if discovery failed.
// What a server will not answer is left out, as Err has already said what is wrong with it.
func (e *Exam) Examine(ctx context.Context, client *query.Client, o query.Options, poller *query.Poller) {
	_, serverFailed := errors.AsType[*promapi.Error](e.Err)
	e.findDeploy = o.FindDeploy
	if serverFailed && poller == nil {
		return
	}
	all := query.Options{Until: o.Until, Baseline: o.Baseline, Candidate: o.Candidate, Arms: o.Arms}
	all.ProfileText = o.ProfileText
	if strings.ContainsAny(o.Profile, "./") {
		all.Profile = o.Profile // the user's own file may be the only way to see it
	}
	e.Applications, _ = query.Applications(ctx, client, all)
	if poller == nil {
		// With no groups, an application can still be planned against its own past.
		o.Baseline, o.Candidate, o.Arms, o.FindDeploy, o.Split = "", "", "", false, ""
		o.Deploy = cmp.Or(o.Until, time.Now())
		poller, _ = query.Discover(ctx, client, o)
	}
	if poller != nil {
		e.Plan, e.Snapshot = poller.Plan(), poller.Snapshots()[0]
	}
}

// row writes a title, a status and a wrapped text.
func row(w io.Writer, title, status, text string) {
	fmt.Fprint(w, format.Wrap(fmt.Sprintf("%-16s %-9s", title, status), text, 100))
}

// Write prints the findings.
func (e Exam) Write(w io.Writer) {
	row(w, "Source", "", e.source())
	for _, app := range e.Applications {
		row(w, "Application", "found", e.application(app))
	}
	if e.Snapshot != nil {
		if len(e.Applications) > 1 {
			row(w, "Examined", "", e.Plan.Application+"; choose another with --filter or --workload")
		}
		row(w, "Profile", "found", e.Plan.Profile+": "+e.Plan.Exporter+", "+e.Plan.Workload+" workload")
		if e.Report != nil {
			for _, r := range e.Report.All() {
				if r.Alone() {
					row(w, "Groups", "missing", lead(r)+"Only one group, on "+format.Count(r.Candidate.Hosts, "host", "hosts"))
				} else {
					row(w, "Groups", "found", groups(r))
				}
			}
		}
		if e.Source.Kind != model.SourcePages {
			row(w, "Scrape interval", "found",
				format.Duration(e.Plan.ScrapeInterval)+", for steps of "+format.Duration(e.Plan.Step))
		}
		fmt.Fprintln(w)
		e.writeMeasures(w)
		fmt.Fprintln(w)
		e.writeFindings(w)
	}
	if ambiguous, ok := errors.AsType[*query.AmbiguousError](e.Err); ok {
		lines := strings.Split(ambiguous.Error(), "\n")
		row(w, "Groups", "missing", lines[0])
		for _, line := range lines[1:] {
			if strings.HasPrefix(line, " ") { // a choice, whose flags must stay on one line
				fmt.Fprintln(w, format.Plain(line))
			}
		}
	}
	if next := e.nextStep(); next != "" {
		fmt.Fprintln(w)
		row(w, "Next step", "", next)
	}
}

func (e Exam) writeMeasures(w io.Writer) {
	probe := e.Snapshot.Probe
	add := "Add the probe (jitdash probe --install)"
	if probe.Advice != "" && !probe.Installed {
		add = "Add the probe on its own page (see above)"
		row(w, "Probe", "missing", probe.Advice)
	}
	for _, m := range measures {
		if method := m.method(e.Snapshot.Origins); method != "" {
			row(w, m.title, "found", method)
		} else {
			row(w, m.title, "missing", strings.ReplaceAll(e.adviceOn(m), "$probe", add))
		}
	}
	if e.Report == nil {
		return
	}
	for _, m := range e.Plan.Measures {
		if c := e.Report.Results[0].Find(m.Name, "mean", ""); c != nil && c.Standing != model.NoData {
			row(w, format.Plain(m.Name), "found", "your PromQL")
		} else {
			row(w, format.Plain(m.Name), "missing", "Its query returns nothing for one of the groups.")
		}
	}
}

// writeFindings lists the checks that found something, and the notes.
func (e Exam) writeFindings(w io.Writer) {
	var shown []string
	once := func(title, status, text, more string) {
		if !slices.Contains(shown, text) {
			shown = append(shown, text)
			row(w, title, status, sentences(text, more))
		}
	}
	if e.Report == nil {
		for _, note := range e.Snapshot.Findings {
			if note.Standing != result.CannotTell {
				once("Note", string(note.Standing), note.Text, "")
			}
		}
		return
	}
	if warning := coarseBuckets(e.Report.Results[0]); warning != "" {
		once("Buckets", "warning", warning, e.Plan.Advice["buckets"])
	}
	for _, r := range e.Report.Results {
		for _, c := range r.Checks {
			if status := findings[c.Standing]; status != "" {
				once("Check", status, lead(r)+c.Text, sentences(c.Remedy, "("+c.Title+")"))
			}
		}
		for _, note := range r.Notes {
			// The lists of applications and of measures have said these, with better advice.
			if note.Topic != result.AboutMissingMetric && note.Code != "other_applications" {
				once(cmp.Or(noteTitles[note.Code], "Note"), string(note.Standing), note.Text, note.Remedy)
			}
		}
	}
}

// noteTitles gives some notes a title of their own.
var noteTitles = map[string]string{"split_problem": "Split", "split_share": "Split"}

// findings names the standings of a check that has found something.
var findings = map[model.Standing]string{
	model.CannotTell: "fault", model.Breached: "breached", model.Suspect: "suspect",
}

// sentences joins two texts, of which the first may lack its full stop and either may be empty.
func sentences(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return strings.TrimSuffix(first, ".") + ". " + second
}

func (e Exam) source() string {
	text := string(e.Source.Kind) + " " + e.Source.Name
	if e.Version != "" {
		text += ", which reports version " + e.Version
	}
	if e.Source.Simulated {
		text += " (SIMULATED)"
	}
	return text
}

func (e Exam) application(app query.Application) string {
	hosts := format.Count(app.Hosts, "host", "hosts")
	text := fmt.Sprintf("%s {%s}: %s on %s", app.Name, app.Filter, app.Workload, hosts)
	if e.Source.Kind == model.SourcePages {
		return text // the rate is an average over minutes, and pages were scraped for seconds
	}
	return text + ", " + format.Value(app.PerSecond, figure.PerSecond)
}

// lead begins a text with the name of its result, if the report has several.
func lead(r model.Result) string {
	if r.Name() == "" {
		return ""
	}
	return r.Name() + ": "
}

func groups(r model.Result) string {
	var parts []string
	for side, g := range []model.Group{r.Baseline, r.Candidate} {
		parts = append(parts, r.Wording().Roles[side]+" "+g.Selector+" on "+format.Count(g.Hosts, "host", "hosts"))
	}
	for _, m := range r.Milestones() {
		parts = append(parts, m.Name+" at "+m.Time.Format(time.RFC3339))
	}
	return lead(r) + strings.Join(parts, ", ")
}
