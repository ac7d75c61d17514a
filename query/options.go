package query

import (
	"cmp"
	"embed"
	"io/fs"
	"slices"
	"sync"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/discovery"
	"jitdash/query/internal/plan"
	"jitdash/query/internal/profile"
)

// Options say what to compare. Each field is the flag of the same name in docs/reference.md, with selectors as
// text and times as time.Time. Discovery finds whatever is left empty, and a Warmup of 0 keeps warm-up in.
type Options = plan.Options

// Measure is a figure given as PromQL. In its Query, $group stands for the matchers of each group in turn.
type Measure = fleet.Extra

// Check reports what is wrong with some options, without asking a server.
func Check(o Options) error {
	profiles, err := builtIn()
	if err != nil {
		return err
	}
	return discovery.Check(o, profiles)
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
