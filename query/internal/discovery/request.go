package discovery

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/yamlfile"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

// request is the user's options, and what they were parsed into.
type request struct {
	plan.Options
	baseline, candidate *promql.Selector
	filter              promql.Matchers
	kind                profile.Kind
	profiles            []*profile.Profile // all of them, the highest priority first
	chosen              *profile.Profile   // nil unless the user named one
}

// Check reports what is wrong with some options.
func Check(o plan.Options, builtIn []*profile.Profile) error {
	_, err := parse(o, builtIn)
	return err
}

func parse(o plan.Options, builtIn []*profile.Profile) (r request, err error) {
	o.Arms = strings.TrimSpace(o.Arms)
	o.BaselineName, o.CandidateName = strings.TrimSpace(o.BaselineName), strings.TrimSpace(o.CandidateName)
	r = request{Options: o, kind: profile.Kind(o.Workload), profiles: builtIn}
	if r.baseline, err = parseGroup("--baseline", o.Baseline); err != nil {
		return r, err
	}
	if r.candidate, err = parseGroup("--candidate", o.Candidate); err != nil {
		return r, err
	}
	if r.filter, err = promql.ParseMatchers(o.Filter); err != nil {
		return r, fmt.Errorf("--filter: %w", err)
	}
	if err := cmp.Or(checkValues(o), checkDeploy(o), checkArms(o), checkMeasures(o.Measures)); err != nil {
		return r, err
	}
	err = r.chooseProfile()
	return r, err
}

func checkValues(o plan.Options) error {
	designs := []fleet.Design{"", fleet.Groups, fleet.History, fleet.Crossover, fleet.Workers, fleet.OneGroup}
	switch {
	case !slices.Contains(designs, o.RequiredDesign()):
		return fmt.Errorf("--design is %q, and must be auto, groups, history, crossover, workers or one_group", o.Design)
	case !slices.Contains([]profile.Kind{"", profile.Web, profile.Jobs}, profile.Kind(o.Workload)):
		return fmt.Errorf("--workload is %q, and must be web or jobs", o.Workload)
	case o.BaselineName != "" && o.BaselineName == o.CandidateName:
		return fmt.Errorf("--baseline-name and --candidate-name are both %q, and must differ", o.BaselineName)
	case o.Step < 0 || o.Step%time.Second != 0:
		return errors.New("--step must be a whole number of seconds")
	case o.Warmup > 7*24*time.Hour: // as much again would have to be read before the window
		return errors.New("--warmup is longer than the limit of 7d; a JIT warms up in minutes")
	case strings.ContainsAny(o.Split, "=,{}\"' "):
		return fmt.Errorf("--split is %q, and must be the name of one label, or none", o.Split)
	}
	return nil
}

func checkDeploy(o plan.Options) error {
	var other string
	switch {
	case !o.BeforeAfter():
		return nil
	case o.RequiredDesign() != "" || !o.Switched.IsZero():
		other = "--design or --switched"
	case o.Baseline+o.Candidate != "":
		other = "--baseline or --candidate; use --filter"
	case o.Arms != "":
		other = "--arms"
	default:
		return nil
	}
	return errors.New("--deploy compares one group with its own past, so it cannot go with " + other)
}

func checkTimes(o plan.Options) error {
	const message = "%s %s is after the end of the window, %s"
	switch until := o.Until.Format(time.RFC3339); {
	case o.Deploy.After(o.Until.Add(time.Minute)):
		return fmt.Errorf(message, "--deploy", o.Deploy.Format(time.RFC3339), until)
	case o.Switched.After(o.Until):
		return fmt.Errorf(message, "--switched", o.Switched.Format(time.RFC3339), until)
	}
	return nil
}

func checkArms(o plan.Options) error {
	switch {
	case o.Arms == "":
	case strings.ContainsAny(o.Arms, "=,{}\"' "):
		return fmt.Errorf("--arms is %q, and must be the name of one label; --candidate picks values", o.Arms)
	case o.Arms == o.Split:
		return fmt.Errorf("--arms and --split are both %q: its values can be compared with each other or apart", o.Arms)
	case o.CandidateName != "":
		return errors.New("--candidate-name cannot go with --arms, whose values name the candidates")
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

func checkMeasures(measures []fleet.Extra) error {
	taken := slices.Clone(figure.Measures)
	for _, m := range measures {
		if m.Name == "" {
			return errors.New("each extra measure needs a name")
		} else if slices.Contains(taken, figure.Measure(m.Name)) {
			return fmt.Errorf("each extra measure needs a name of its own, and the report already has %q", m.Name)
		}
		if err := promql.Check(strings.ReplaceAll(m.Query, plan.GroupPlaceholder, `a="bc"`)); err != nil {
			return fmt.Errorf("the query of the measure %q: %w", m.Name, err)
		}
		taken = append(taken, figure.Measure(m.Name))
	}
	return nil
}

// chooseProfile puts the user's own profile, if there is one, ahead of the built-in ones. It reads the profile's
// file into ProfileText, so that the options can be repeated without the file.
func (r *request) chooseProfile() (err error) {
	if r.ProfileText == "" && (filepath.Ext(r.Profile) != "" || strings.Contains(r.Profile, "/")) {
		text, err := yamlfile.Read(r.Profile)
		if err != nil {
			return fmt.Errorf("--profile: %w", err)
		}
		if len(text) == 0 {
			return fmt.Errorf("--profile: %s is empty", r.Profile)
		}
		r.ProfileText = string(text)
	}
	if r.ProfileText != "" {
		own, err := profile.Parse(cmp.Or(r.Profile, "profile"), []byte(r.ProfileText))
		if err != nil {
			return err
		}
		r.profiles = append([]*profile.Profile{own}, r.profiles...)
		if own.Web != nil || own.Jobs != nil {
			r.chosen = own
		}
	} else if r.Profile != "" {
		if r.chosen, err = profileNamed(r.Profile, r.profiles); err != nil {
			return err
		}
	}
	if r.kind == "" && r.chosen != nil && r.chosen.Web == nil {
		r.kind = profile.Jobs
	}
	if r.chosen != nil && r.chosen.Workload(r.kind) == nil {
		return fmt.Errorf("the profile %s has no metrics for --workload %s", r.chosen.Name, r.kind)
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
