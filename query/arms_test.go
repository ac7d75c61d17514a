package query

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// arms returns a world with three hosts of each value of $group. Each group's Ruby takes 30% less than the last's.
func arms(groups ...string) fixture.World {
	w := named("")
	w.Hosts = nil
	speed := 1.0
	for _, group := range groups {
		for range 3 {
			w.Hosts = append(w.Hosts, fixture.Host{Name: fmt.Sprint("app-", len(w.Hosts)), Group: group, Slowdown: speed - 1})
		}
		speed *= 0.7
	}
	return w
}

// standings polls, and lists each result's name, hosts and verdict.
func standings(t *testing.T, poller *Poller, until time.Time) (string, []model.Result) {
	t.Helper()
	poll(t, poller, until)
	var lines []string
	var results []model.Result
	for _, s := range poller.Snapshots() {
		r := model.Compare(s, model.DefaultExperiment())
		line := fmt.Sprintf("%s×%d/%s×%d %s", r.Name(), r.Candidate.Hosts, r.Baseline.Name, r.Baseline.Hosts, r.Verdict.State)
		if r.IsBest() {
			line += " best"
		}
		lines, results = append(lines, line), append(results, r)
	}
	return strings.Join(lines, "; "), results
}

// probed stores the probe's metrics for groups named JIT or JIT-MiB, which no label of the hosts tells apart.
func probed(t *testing.T, w fixture.World) *embedded.Store {
	t.Helper()
	store := embedded.New()
	for _, host := range w.Hosts {
		jit, size, _ := strings.Cut(host.Group, "-")
		text := `target job="shop",instance="$host"
			histogram jitdash_request_duration_seconds{route="$controller"} total le=0.05,0.1
			gauge jitdash_info{role="master",worker="master",jit="none"} 1
			gauge jitdash_info{role="worker",worker="0",jit="` + jit + `",budget="` + size + `"} 1
			`
		if jit != "none" {
			text += `gauge jitdash_jit_enabled{role="worker",worker="0"} 1
				gauge jitdash_jit_limit_bytes{role="worker",worker="0"} 1048576 x=` + size
		} else {
			text += `gauge jitdash_jit_enabled{role="worker",worker="0"} 0`
		}
		one := w
		one.Hosts = []fixture.Host{host}
		one.Play(fixture.Parse(t, text), func(s fixture.Sample) {
			store.Append(s.Labels.WithoutEmpty(), s.Time.UnixMilli(), s.Value)
		})
	}
	return store
}

func TestEachArmIsComparedWithOneBaseline(t *testing.T) {
	variants := func(groups ...string) *embedded.Store { return arms(groups...).Store(app(t, usualTarget)) }
	usual, byVariant := variants("interp", "zjit", "yjit"), Options{Arms: "variant"}
	budgets := probed(t, arms("none", "yjit-48", "yjit-128"))
	died, old := arms("interp", "zjit", "yjit"), arms("interp", "zjit", "yjit")
	old.Minutes = 150
	for i := 3; i < 6; i++ {
		died.Hosts[i].To, old.Hosts[i].To, old.Hosts[i+3].From = 8, 20, 120
	}
	regions := relabelled(arms("interp", "zjit", "yjit"), app(t, usualTarget), func(b *labels.Builder) {
		if b.Set("region", "eu"); slices.Contains([]string{"app-0:80", "app-3:80"}, b.Get("instance")) {
			b.Set("region", "us")
		}
	})
	jobs := arms("interp", "zjit", "yjit").Store(app(t, `job="$group",instance="$host"`))
	const both = "yjit×3/interp×3 better best; zjit×3/interp×3 better"
	for name, c := range map[string]struct {
		store *embedded.Store
		o     Options
		want  string
	}{
		"found":           {usual, byVariant, both},
		"each in own job": {jobs, Options{Arms: "job"}, both},
		"another baseline": {usual, Options{Arms: "variant", Baseline: "variant=zjit", BaselineName: "old"},
			"interp×3/old×3 worse; yjit×3/old×3 better best"},
		"narrowed": {variants("interp", "zjit", "yjit", "rjit"),
			Options{Arms: "variant", Candidate: `variant=~"[yz]jit"`}, both},
		"sizes": {variants("off", "48MiB", "128MiB"), byVariant,
			"48MiB×3/variant=off×3 better; 128MiB×3/variant=off×3 better best"},
		"an arm that died stays": {died.Store(app(t, usualTarget)), byVariant,
			"yjit×3/interp×3 better; zjit×3/interp×3 unknown"},
		"an earlier experiment's goes": {old.Store(app(t, usualTarget)), byVariant, "yjit×3/interp×3 better best"},
		"an arm that never came up": {
			arms("interp", "yjit").Store(app(t, usualTarget, "gauge up 1"), fixture.Parse(t,
				`target job="shop",instance="new-$host",variant="zjit"`+"\ngauge up 0")),
			byVariant, "yjit×3/interp×3 better; zjit×0/interp×3 unknown"},
		"in each split that has it": {regions, byVariant,
			"region=eu yjit×3/interp×2 better best; region=eu zjit×2/interp×2 better; region=us zjit×1/interp×1 undecided"},
		"by the probe's JIT": {probed(t, arms("none", "zjit-64", "yjit-128")), Options{Arms: "jit"},
			"yjit×3/jit=none×3 better best; zjit×3/jit=none×3 better"},
		"by the probe's gauge": {budgets, Options{Arms: "jitdash_jit_limit_bytes", BaselineName: "off"},
			"48.0MiB×3/off×3 better; 128MiB×3/off×3 better best"},
		"by a label of its info": {budgets, Options{Arms: "budget", Baseline: "jit=none", Candidate: "jit=yjit"},
			"budget=48×3/jit=none×3 better; budget=128×3/jit=none×3 better best"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			poller := discover(t, c.store.Transport(), c.o)
			if got, _ := standings(t, poller, end); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if got, _ := standings(t, discover(t, c.store.Transport(), poller.Plan().Options), end); got != c.want {
				t.Errorf("from the plan's options: %s", got)
			}
		})
	}
}

func TestArmsThatCannotBeComparedAreRefused(t *testing.T) {
	variants := func(groups ...string) *embedded.Store { return arms(groups...).Store(app(t, usualTarget)) }
	usual, byVariant := variants("interp", "zjit", "yjit"), Options{Arms: "variant"}
	twoApps := arms("interp", "yjit").Store(app(t, usualTarget), app(t, `job="blog",instance="b-$host",variant="$group"`))
	for want, c := range map[string]struct {
		store *embedded.Store
		o     Options
	}{
		`among "variant=a"`:             {variants("a", "b", "c"), byVariant},
		`among "control", "stable"`:     {variants("stable", "control", "yjit"), byVariant},
		"the limit is 8":                {variants(strings.Fields("interp a b c d e f g h i")...), byVariant},
		"No host has the label colour":  {usual, Options{Arms: "colour"}},
		"leaves no arm":                 {variants("interp"), Options{Arms: "variant", Baseline: "variant=interp"}},
		"the groups overlap":            {usual, Options{Arms: "variant", Baseline: `instance=~"app-[03]:80"`}},
		"fits several applications":     {twoApps, byVariant},
		"must be the name of one label": {usual, Options{Arms: "variant=yjit"}},
		"cannot go with --arms":         {usual, Options{Arms: "variant", FindDeploy: true}},
		"--arms and --split are both":   {usual, Options{Arms: "variant", Split: "variant"}},
		`"interp"' --arms 'variant'`:    {usual, Options{}},
		"both run on": {probed(t, arms("none", "zjit-64", "yjit-128")),
			Options{Arms: "jit", Baseline: "jit=zjit"}},
	} {
		c.o.Until = end
		if _, err := Discover(t.Context(), connect(t, c.store.Transport()), c.o); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestTheBaselineIsReadOnceForAllArms(t *testing.T) {
	reads := func(o Options) (n int) {
		s := &server{next: arms("interp", "zjit", "yjit").Store(app(t, usualTarget, rss)).Transport()}
		poller := discover(t, s, o)
		s.queries = []url.Values{}
		poll(t, poller, end)
		for _, q := range s.queries {
			n += strings.Count(q.Get("query"), `variant="interp"`)
		}
		return n
	}
	if one, two := reads(Options{Candidate: "variant=yjit"}), reads(Options{Arms: "variant"}); one != two || one == 0 {
		t.Errorf("the baseline is selected %d times for one candidate, and %d for two", one, two)
	}
}

func TestAThirdValueIsNeverSilent(t *testing.T) {
	usual := arms("interp", "zjit", "yjit").Store(app(t, usualTarget))
	pair := Options{Baseline: "variant=interp", Candidate: "variant=yjit"}
	canary := func(groups ...string) *embedded.Store { return probed(t, arms(groups...)) }
	jitOn := Options{Candidate: "jitdash_jit_enabled == 1"}
	for name, c := range map[string]struct {
		store *embedded.Store
		o     Options
		want  string // "" for no note on arms
	}{
		"left out": {usual, pair,
			`arms_left_out: Also running, and left out: "zjit". Compare every value with --arms variant.`},
		"pooled by a pattern": {usual, Options{Baseline: "variant=interp", Candidate: "variant!=interp"},
			"yjit on 3 hosts, zjit on 3 hosts. Compare them apart with --arms variant."},
		"different JITs": {canary("none", "zjit-64", "yjit-128"), jitOn,
			"yjit on 3 hosts, zjit on 3 hosts. Compare them apart with --arms jit."},
		"unlike budgets": {canary("none", "yjit-48", "yjit-128"), Options{},
			"48.0MiB on 3 hosts, 128MiB on 3 hosts. Compare them apart with --arms jitdash_jit_limit_bytes."},
		"narrowed":      {usual, Options{Arms: "variant", Candidate: "variant=yjit"}, `Left out by --candidate: "zjit"`},
		"like budgets":  {canary("none", "yjit-48", "yjit-48"), Options{}, ""},
		"two values":    {arms("interp", "yjit").Store(app(t, usualTarget)), pair, ""},
		"hosts by name": {usual, Options{Baseline: `instance=~"app-[01]:80"`, Candidate: `instance=~"app-[67]:80"`}, ""},
	} {
		got := notes(compare(t, c.store, c.o))
		if !strings.Contains(got, c.want) || c.want == "" && strings.Contains(got, "arms") {
			t.Errorf("%s: want %q in\n%s", name, c.want, got)
		}
	}
}

func TestWatchingTakesUpANewArm(t *testing.T) {
	late := func(groups ...string) fixture.World {
		w := arms(groups...)
		w.Minutes = 30
		for i := 6; i < 9; i++ {
			w.Hosts[i].From = 18
		}
		return w
	}
	byTrack := app(t, `job="shop",instance="$host",track="$group"`)
	neverUp := fixture.Parse(t, `target job="shop",instance="new-$host",track="zjit"`+"\ngauge up 0 from=8")
	for label, store := range map[string]*embedded.Store{
		"track":                   arms("interp", "yjit").Store(byTrack, neverUp),
		"variant":                 late("interp", "zjit", "yjit").Store(app(t, usualTarget)),
		"jit":                     probed(t, late("none", "zjit-64", "yjit-64")),
		"jitdash_jit_limit_bytes": probed(t, late("none", "yjit-48", "yjit-128")),
	} {
		began := end.Add(-15 * time.Minute)
		watching := discover(t, store.Transport(), Options{Arms: label, Until: began})
		if _, before := standings(t, watching, began); len(before) != 1 {
			t.Fatalf("%s: %d arms at first", label, len(before))
		}
		standings(t, watching, end.Add(-time.Minute))
		watched, results := standings(t, watching, end)
		afresh, _ := standings(t, discover(t, store.Transport(), Options{Arms: label}), end)
		if watched != afresh || len(results) != 2 {
			t.Errorf("%s: watched %s\nafresh %s", label, watched, afresh)
		}
	}
}
