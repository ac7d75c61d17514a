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
func Check(o Options) error { return discovery.Check(o, builtIn()) }

//go:embed profiles/*.yaml
var profileFiles embed.FS

// builtIn returns the profiles that are compiled in. A mistake in one fails every test.
var builtIn = sync.OnceValue(func() (all []*profile.Profile) {
	names, _ := fs.Glob(profileFiles, "profiles/*.yaml")
	for _, name := range names {
		text, _ := profileFiles.ReadFile(name)
		p, err := profile.Parse(name, text)
		if err != nil {
			panic(err)
		}
		all = append(all, p)
	}
	slices.SortStableFunc(all, func(a, b *profile.Profile) int { return cmp.Compare(b.Priority, a.Priority) })
	return all
})
