package query

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/yamlfile"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// Options say what to compare. Discovery finds whatever is left empty.
type Options struct {
	Baseline, Candidate string // selectors
	// BaselineName and CandidateName are shown for the groups. By default they come from the selectors.
	BaselineName, CandidateName string

	// Arms is a label. Each of its values is compared with the one baseline. Candidate, if given, narrows them.
	Arms string

	Filter string // matchers for both groups
	Split  string // a label, or "none"

	Profile     string // a built-in profile's name, or a file
	ProfileText string // the YAML of a profile, in place of Profile
	Workload    string // "web" or "jobs"

	Deploy     time.Time // compares before with after
	FindDeploy bool      // the same, for the latest deploy in the data

	Design   string    // insists on "groups", "history", "crossover" or "workers"
	Switched time.Time // when the candidate's hosts were switched, if no label or gauge shows it

	Since  time.Time
	Until  time.Time // now by default
	Step   time.Duration
	Warmup time.Duration // 0 keeps warm-up in

	Measures []Measure

	IgnoreRoutes []string // are shown and do not decide; * stands for any text
}

// Measure is a figure given as PromQL. In Query, $group stands for the matchers
// of each group in turn.
type Measure struct {
	Name, Query, Unit string
	HigherIsBetter    bool
}

// Check reports what is wrong with the options, without asking a server.
func (o Options) Check() error {
	_, err := parse(&o)
	return err
}

// parse checks the options. It reads a profile's file into ProfileText, so that they can be repeated without it.
func parse(o *Options) (r discovery.Request, err error) {
	r = discovery.Request{
		Split: o.Split, Workload: profile.Kind(o.Workload), BeforeAfter: o.FindDeploy || !o.Deploy.IsZero(),
		Deploy: o.Deploy, Since: o.Since, Until: o.Until, Step: o.Step, Warmup: o.Warmup, IgnoredRoutes: o.IgnoreRoutes,
		Arms:  strings.TrimSpace(o.Arms),
		Names: [2]string{strings.TrimSpace(o.BaselineName), strings.TrimSpace(o.CandidateName)},
	}
	if err = parseDesign(o, &r); err != nil {
		return r, err
	}
	if r.Baseline, err = parseGroup("--baseline", o.Baseline); err != nil {
		return r, err
	}
	if r.Candidate, err = parseGroup("--candidate", o.Candidate); err != nil {
		return r, err
	}
	if r.Filter, err = promql.ParseMatchers(o.Filter); err != nil {
		return r, fmt.Errorf("--filter: %w", err)
	}
	switch {
	case r.BeforeAfter && o.Baseline+o.Candidate != "":
		return r, errors.New(
			"--deploy compares one group with its own past, so it cannot go with --baseline or --candidate; use --filter")
	case r.Workload != "" && r.Workload != profile.Web && r.Workload != profile.Jobs:
		return r, fmt.Errorf("--workload is %q, and must be web or jobs", o.Workload)
	case r.Names[0] != "" && r.Names[0] == r.Names[1]:
		return r, fmt.Errorf("--baseline-name and --candidate-name are both %q, and must differ", r.Names[0])
	case o.Step < 0 || o.Step%time.Second != 0:
		return r, errors.New("--step must be a whole number of seconds")
	case o.Warmup > 7*24*time.Hour: // the time before the window that it takes to judge it would have to be read
		return r, errors.New("--warmup is longer than the limit of 7d; a JIT warms up in minutes")
	case strings.ContainsAny(o.Split, "=,{}\"' "):
		return r, fmt.Errorf("--split is %q, and must be the name of one label, or none", o.Split)
	}
	if r.Extras, err = parseMeasures(o.Measures); err != nil {
		return r, err
	}
	err = cmp.Or(checkArms(r), loadProfiles(o, &r))
	return r, err
}

func checkArms(r discovery.Request) error {
	switch {
	case r.Arms == "":
	case strings.ContainsAny(r.Arms, "=,{}\"' "):
		return fmt.Errorf("--arms is %q, and must be the name of one label; --candidate picks values", r.Arms)
	case r.BeforeAfter:
		return errors.New("--deploy compares one group with its own past, so it cannot go with --arms")
	case r.Arms == r.Split:
		return fmt.Errorf("--arms and --split are both %q: its values can be compared with each other or apart", r.Arms)
	case r.Names[1] != "":
		return errors.New("--candidate-name cannot go with --arms, whose values name the candidates")
	}
	return nil
}

func parseDesign(o *Options, r *discovery.Request) error {
	if r.Switched = o.Switched; o.Design != "auto" {
		r.Design = fleet.Design(o.Design)
	}
	switch {
	case !slices.Contains([]fleet.Design{"", fleet.Groups, fleet.History, fleet.Crossover, fleet.Workers}, r.Design):
		return fmt.Errorf("--design is %q, and must be auto, groups, history, crossover or workers", o.Design)
	case r.BeforeAfter && (r.Design != "" || !o.Switched.IsZero()):
		return errors.New("--deploy compares one group with its own past, so it cannot go with --design or --switched")
	}
	return nil
}

func parseGroup(flag, text string) (*promql.Selector, error) {
	if text == "" {
		return nil, nil
	}
	s, err := promql.ParseSelector(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if s.Metric == "" && len(s.Matchers) == 0 {
		return nil, fmt.Errorf(`%s is empty: write label="value"`, flag)
	}
	return &s, nil
}

func parseMeasures(measures []Measure) ([]plan.Extra, error) {
	taken := slices.Clone(figure.Measures)
	var extras []plan.Extra
	for _, m := range measures {
		if m.Name == "" {
			return nil, errors.New("each extra measure needs a name")
		} else if slices.Contains(taken, figure.Measure(m.Name)) {
			return nil, fmt.Errorf("each extra measure needs a name of its own, and the report already has %q", m.Name)
		}
		if err := promql.Check(strings.ReplaceAll(m.Query, plan.GroupPlaceholder, `a="bc"`)); err != nil {
			return nil, fmt.Errorf("the query of the measure %q: %w", m.Name, err)
		}
		taken, extras = append(taken, figure.Measure(m.Name)), append(extras, plan.Extra(m))
	}
	return extras, nil
}

//go:embed profiles/*.yaml
var profileFiles embed.FS

var builtIn = sync.OnceValues(func() ([]*profile.Profile, error) {
	names, err := fs.Glob(profileFiles, "profiles/*.yaml")
	if err != nil {
		return nil, err
	}
	all := make([]*profile.Profile, len(names))
	for i, name := range names {
		text, err := profileFiles.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if all[i], err = profile.Parse(name, text); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b *profile.Profile) int { return cmp.Compare(b.Priority, a.Priority) })
	return all, nil
})

// loadProfiles puts the user's own profile, if there is one, ahead of the built-in ones.
func loadProfiles(o *Options, r *discovery.Request) (err error) {
	if r.Profiles, err = builtIn(); err != nil {
		return err
	}
	if o.ProfileText == "" && (filepath.Ext(o.Profile) != "" || strings.Contains(o.Profile, "/")) {
		text, err := yamlfile.Read(o.Profile)
		if err != nil {
			return fmt.Errorf("--profile: %w", err)
		}
		if o.ProfileText = string(text); o.ProfileText == "" {
			return fmt.Errorf("--profile: %s is empty", o.Profile)
		}
	}
	if o.ProfileText != "" {
		own, err := profile.Parse(cmp.Or(o.Profile, "profile"), []byte(o.ProfileText))
		if err != nil {
			return err
		}
		if r.Profiles = append([]*profile.Profile{own}, r.Profiles...); own.Web != nil || own.Jobs != nil {
			r.Chosen = own
		}
	} else if o.Profile != "" {
		if r.Chosen, err = profileNamed(o.Profile, r.Profiles); err != nil {
			return err
		}
	}
	if r.Workload == "" && r.Chosen != nil && r.Chosen.Web == nil {
		r.Workload = profile.Jobs
	}
	if r.Chosen != nil && r.Chosen.Workload(r.Workload) == nil {
		return fmt.Errorf("the profile %s has no metrics for --workload %s", r.Chosen.Name, r.Workload)
	}
	return nil
}

func profileNamed(name string, all []*profile.Profile) (*profile.Profile, error) {
	var names []string
	for _, p := range all {
		if p.Web == nil && p.Jobs == nil {
			continue
		}
		if p.Name == strings.ReplaceAll(strings.ToLower(name), "-", "_") {
			return p, nil
		}
		names = append(names, p.Name)
	}
	slices.Sort(names)
	return nil, fmt.Errorf("there is no profile %q: give a .yaml file, or one of %s", name, strings.Join(names, ", "))
}
