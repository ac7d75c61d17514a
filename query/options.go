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

	"jitdash/internal/fleet"
	"jitdash/internal/yamlfile"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// Options say what to compare. Discovery finds whatever is left empty.
type Options struct {
	Baseline, Candidate string // selectors
	Filter              string // matchers for both groups
	Split               string // a label, or "none"

	Profile     string // a built-in profile's name, or a file
	ProfileText string // the YAML of a profile, in place of Profile
	Workload    string // "web" or "jobs"

	Deploy     time.Time // compares before with after
	FindDeploy bool      // the same, for the latest deploy in the data

	Since  time.Time
	Until  time.Time // now by default
	Step   time.Duration
	Warmup time.Duration // 0 keeps warm-up in

	Measures []Measure
}

// Measure is a figure given as PromQL. In Query, $group stands for the matchers
// of each group in turn.
type Measure struct {
	Name, Query, Unit string
	HigherIsBetter    bool
}

// request is Options, parsed.
type request struct {
	Options
	baseline, candidate *promql.Selector
	filter              promql.Matchers
	chosen              *profile.Profile   // nil unless the user named one
	profiles            []*profile.Profile // all of them, the weightiest first
}

// Check reports what is wrong with the options, without asking a server.
func (o Options) Check() error {
	_, err := o.parse()
	return err
}

func (o Options) parse() (*request, error) {
	r := &request{Options: o}
	var err error
	if r.baseline, err = parseGroup("--baseline", o.Baseline); err != nil {
		return nil, err
	}
	if r.candidate, err = parseGroup("--candidate", o.Candidate); err != nil {
		return nil, err
	}
	if r.filter, err = promql.ParseMatchers(o.Filter); err != nil {
		return nil, fmt.Errorf("--filter: %w", err)
	}
	switch {
	case r.beforeAfter() && o.Baseline+o.Candidate != "":
		return nil, errors.New("--deploy compares one group with its own past, so it cannot go with --baseline or --candidate; use --filter")
	case o.Workload != "" && o.Workload != "web" && o.Workload != "jobs":
		return nil, fmt.Errorf("--workload is %q, and must be web or jobs", o.Workload)
	case o.Step < 0 || o.Step%time.Second != 0:
		return nil, errors.New("--step must be a whole number of seconds")
	case strings.ContainsAny(o.Split, "=,{}\"' "):
		return nil, fmt.Errorf("--split is %q, and must be the name of one label, or none", o.Split)
	}
	if err := checkMeasures(o.Measures); err != nil {
		return nil, err
	}
	return r, r.loadProfiles()
}

func (r *request) beforeAfter() bool { return r.FindDeploy || !r.Deploy.IsZero() }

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

const groupPlaceholder = "$group"

func checkMeasures(measures []Measure) error {
	taken := []string{"memory", "cpu_per_request", "error_rate", "throughput", string(fleet.Requests), string(fleet.Responses), string(fleet.Errors)}
	for _, m := range fleet.Measures {
		taken = append(taken, string(m))
	}
	for _, m := range measures {
		if m.Name == "" || slices.Contains(taken, m.Name) || slices.Contains(profile.Keys, profile.Key(m.Name)) {
			return fmt.Errorf("each extra measure needs a name of its own, and %q is empty or taken", m.Name)
		}
		taken = append(taken, m.Name)
		if err := promql.Check(strings.ReplaceAll(m.Query, groupPlaceholder, `a="bc"`)); err != nil {
			return fmt.Errorf("the query of the measure %q: %w", m.Name, err)
		}
	}
	return nil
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
func (r *request) loadProfiles() (err error) {
	if r.profiles, err = builtIn(); err != nil {
		return err
	}
	if r.ProfileText == "" && (filepath.Ext(r.Profile) != "" || strings.Contains(r.Profile, "/")) {
		text, err := yamlfile.Read(r.Profile)
		if err != nil {
			return fmt.Errorf("--profile: %w", err)
		}
		if r.ProfileText = string(text); r.ProfileText == "" {
			return fmt.Errorf("--profile: %s is empty", r.Profile)
		}
	}
	if r.ProfileText != "" {
		own, err := profile.Parse(cmp.Or(r.Profile, "profile"), []byte(r.ProfileText))
		if err != nil {
			return err
		}
		if r.profiles = append([]*profile.Profile{own}, r.profiles...); own.Web != nil || own.Jobs != nil {
			r.chosen = own
		}
	} else if r.Profile != "" {
		if r.chosen, err = r.named(r.Profile); err != nil {
			return err
		}
	}
	if r.Workload == "" && r.chosen != nil && r.chosen.Web == nil {
		r.Workload = "jobs"
	}
	if r.chosen != nil && r.chosen.Workload(r.Workload) == nil {
		return fmt.Errorf("the profile %s has no metrics for --workload %s", r.chosen.Name, r.Workload)
	}
	return nil
}

func (r *request) named(name string) (*profile.Profile, error) {
	var names []string
	for _, p := range r.profiles {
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
