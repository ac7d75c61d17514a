package query

import (
	"errors"
	"strings"
	"testing"
)

func TestARolloutControllersSidesAreKnown(t *testing.T) {
	const (
		pods = `job="pods",instance="$host:80",`
		pod  = pods + `pod="$group-x2k9v"`
		hash = pods + `rollouts_pod_template_hash="$group"`
	)
	for name, c := range map[string]struct {
		stable, canary, target string
		from                   int    // the canary's first minute, of 90
		stableGap              [2]int // when the stable side was gone
		candidate              string // "" if it must ask
	}{
		"Flagger":                {stable: "shop-primary", canary: "shop", target: pods + `app="$group"`, candidate: "shop"},
		"Flagger by pod names":   {"shop-primary-7bf84f9696", "shop-5c9d6b8d44", pod, 0, [2]int{}, "shop"},
		"a primary and the rest": {stable: "primary", canary: "replica", target: pods + `role="$group"`},
		"Argo":                   {"7bf84f9696", "5c9d6b8d44", hash, 60, [2]int{}, "5c9d6b8d44"},
		"Argo, the other way":    {"5c9d6b8d44", "7bf84f9696", hash, 6, [2]int{}, "7bf84f9696"},
		"Argo, as old":           {"7bf84f9696", "5c9d6b8d44", hash, 1, [2]int{}, ""},
		"Argo, rolling back":     {"7bf84f9696", "5c9d6b8d44", hash, 20, [2]int{35, 75}, ""},
		"any newer label":        {"a", "b", pods + `batch="$group"`, 60, [2]int{}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := named(c.stable, c.canary)
			w.Minutes = 90
			for i := range 3 {
				w.Hosts[i].Gap, w.Hosts[3+i].From = c.stableGap, c.from
			}
			poller, err := Discover(t.Context(), connect(t, w.Store(app(t, c.target)).Transport()), Options{Until: end})
			if c.candidate == "" {
				asks, ok := errors.AsType[*AmbiguousError](err)
				guessed := c.stable != "primary"
				if !ok || asks.Choices[0].Guessed != guessed || strings.Contains(err.Error(), "guess") != guessed {
					t.Errorf("got %v", err)
				}
				return
			} else if err != nil {
				t.Fatal(err)
			}
			r := poll(t, poller, end)
			change := r.Find("total_time", "mean", "").Change
			if r.Candidate.Name != c.candidate || !near(change, -0.1786, 0.005) ||
				!strings.Contains(notes(r), "sides_inferred") {
				t.Errorf("the candidate %s changes by %v\n%s", r.Candidate.Name, change, notes(r))
			}
		})
	}
}

func TestOnlyAGuessIsCalledOne(t *testing.T) {
	blog := app(t, `job="blog",instance="$host:81",variant="$group"`)
	for groups, guessed := range map[[2]string]bool{
		{"interp", "yjit"}: false, {"web", "stable"}: false, {"blue", "green"}: true,
	} {
		store := named(groups[:]...).Store(app(t, usualTarget), blog)
		_, err := Discover(t.Context(), connect(t, store.Transport()), Options{Until: end})
		if err == nil || strings.Contains(err.Error(), "is a guess") != guessed ||
			strings.Contains(err.Error(), `--baseline 'variant="web"'`) {
			t.Errorf("%v: %v", groups, err)
		}
	}
}
