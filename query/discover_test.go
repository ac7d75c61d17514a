package query

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query/internal/plan"
)

// named returns a short world whose six hosts have these values of $group, in equal runs.
func named(groups ...string) fixture.World {
	w := fixture.New(end)
	w.Minutes, w.Scrape = 20, time.Minute
	for i := range w.Hosts {
		w.Hosts[i].Group = groups[i*len(groups)/len(w.Hosts)]
	}
	return w
}

func TestDiscoveryFindsTheGroups(t *testing.T) {
	usual, letters := named("interp", "yjit"), named("a", "b")
	variants := func(groups ...string) *embedded.Store { return named(groups...).Store(app(t, usualTarget)) }
	const unlabelled = `job="shop",instance="$host"`
	compiling := app(t, usualTarget, "gauge ruby_yjit_code_region_size 1e7 only=candidate")
	for name, c := range map[string]struct {
		store                     *embedded.Store
		options                   Options
		baseline, candidate, note string
	}{
		"canary":            {variants("stable", "canary"), Options{}, `variant="stable"`, `variant="canary"`, ""},
		"negated name":      {variants("no-yjit", "yjit"), Options{}, `variant="no-yjit"`, `variant="yjit"`, ""},
		"camel case":        {variants("webJitOff", "webJitOn"), Options{}, `variant="webJitOff"`, `variant="webJitOn"`, ""},
		"unlabelled rest":   {variants("", "canary"), Options{}, `variant=""`, `variant="canary"`, ""},
		"JIT metrics alone": {named("b", "a").Store(compiling), Options{}, `variant="b"`, `variant="a"`, ""},
		"name over metrics": {named("yjit", "interp").Store(compiling), Options{}, `variant="interp"`, `variant="yjit"`, ""},
		"only the candidate given": {variants("a", "b"), Options{Candidate: "variant=b"},
			`variant="a"`, `variant="b"`, ""},
		"only the baseline given": {variants("a", "b"), Options{Baseline: "variant=b"},
			`variant="b"`, `variant="a"`, ""},
		"several baselines": {variants("web-b", "web", "web-yjit"), Options{},
			`variant="web"`, `variant="web-yjit"`, `could also be variant="web-b"`},
		"canary as an environment": {named("production", "canary").Store(app(t, unlabelled+`,env="$group"`)), Options{},
			`env="production"`, `env="canary"`, ""},
		"named groups, one region with both": {
			usual.Store(app(t, usualTarget+`,region="eu"`), app(t, unlabelled+`,variant="interp",region="us"`)),
			Options{Baseline: "variant=interp", Candidate: "variant=yjit"}, `variant="interp"`, `variant="yjit"`, `region "us"`},
		"groups differ in job and pod": {
			named("shop", "shop-yjit").Store(app(t, `job="$group",instance="$host",pod="$group-$host"`)), Options{},
			`job="shop"`, `job="shop-yjit"`, ""},
		"one application of two has groups": {usual.Store(app(t, usualTarget), app(t, `job="blog",instance="$host:81"`)),
			Options{}, `variant="interp"`, `variant="yjit"`, `also holds "blog (yabeda)"`},
		"a label of an info metric": {letters.Store(app(t, unlabelled, `gauge target_info{track="$group"} 1`)),
			Options{Baseline: "track=a", Candidate: `track=~"b|c"`}, `target_info{track="a"}`, `target_info{track=~"b|c"}`, ""},
		"an info metric of the user's": {usual.Store(app(t, unlabelled, "gauge fast_path jit")),
			Options{Baseline: "fast_path == 0", Candidate: "fast_path==1"}, "fast_path == 0", "fast_path == 1", ""},
		"groups in different regions": {usual.Store(app(t, usualTarget+`,region="r-$jit"`)), Options{},
			`variant="interp"`, `variant="yjit"`, "unlike_fleets"},
	} {
		t.Run(name, func(t *testing.T) {
			poller := discover(t, c.store.Transport(), c.options)
			plan, r := poller.Plan(), poll(t, poller, end)
			if plan.Baseline != c.baseline || plan.Candidate != c.candidate || !strings.Contains(notes(r), c.note) {
				t.Errorf("%s against %s\n%s", plan.Baseline, plan.Candidate, notes(r))
			}
			if hosts := r.Baseline.Hosts + r.Candidate.Hosts; r.Baseline.Hosts != r.Candidate.Hosts || hosts < 4 {
				t.Errorf("%d hosts against %d", r.Baseline.Hosts, r.Candidate.Hosts)
			}
		})
	}
}

func TestDiscoveryExplainsWhatItCannotDo(t *testing.T) {
	usual := named("interp", "yjit").Store(app(t, usualTarget))
	restarted := named("one")
	for i := range restarted.Hosts {
		restarted.Hosts[i].Restarts = []int{12}
	}
	for name, c := range map[string]struct {
		store     *embedded.Store
		options   Options
		want      string
		ambiguous bool
	}{
		"mistyped value": {usual, Options{Baseline: "variant=interp", Candidate: "variant=yijt"},
			`The values of variant are "interp", "yjit"`, false},
		"mistyped label": {usual, Options{Baseline: "flavor=interp"},
			`No host has the label flavor. The labels are "instance", "job", "variant"`, false},
		"mistyped filter": {usual, Options{Filter: "job=shpo"}, `The values of job are "shop"`, false},
		"mistyped split":  {usual, Options{Split: "cluster"}, "No host has the label cluster", false},
		"split by groups": {usual, Options{Split: "variant"}, "holds both groups", false},
		"overlap": {usual, Options{Baseline: "job=shop", Candidate: "variant=yjit"},
			`both match "app-4:80", "app-5:80", "app-6:80"`, false},
		"short step":    {usual, Options{Step: time.Second}, "shorter than the scrape interval, 1m", false},
		"wrong profile": {usual, Options{Profile: "discourse"}, "the profile discourse finds no", false},
		"no deploy":     {usual, Options{FindDeploy: true}, "no deploy of shop (yabeda) shows", true},
		"early deploy":  {usual, Options{Deploy: end.Add(-3 * time.Hour)}, "no data before the deploy", false},
		"empty server":  {embedded.New(), Options{}, "the server has no samples in the 24h before", false},
		"Mastodon without times": {
			named("a").Store(fixture.Parse(t, `counter http_requests_total{instance="$host"} requests`)),
			Options{}, "WEB_DETAILED_METRICS=true", false},
		"only other runtimes": {named("a", "canary").Store(fixture.Parse(t, "target "+usualTarget+"\n"+
			`histogram http_request_duration_seconds{method="get",path="/"} total`+"\ngauge go_goroutines 9")),
			Options{}, `Left out as not Ruby: "shop"`, false},
		"a bare true": {named("a").Store(app(t, `job="shop",instance="$host",spot="$jit"`)), Options{},
			`--baseline 'spot="false"' --candidate 'spot="true"'`, true},
		"two candidates": {named("interp", "yjit", "zjit").Store(app(t, usualTarget)), Options{},
			"zjit (2 hosts, 18.0/s)", true},
		"two experiments": {
			named("interp", "yjit").Store(app(t, usualTarget), app(t, `job="blog",instance="$host:81",variant="$group"`)),
			Options{}, `--filter 'job="blog"' --baseline 'variant="interp"' --candidate 'variant="yjit"'`, true},
		"production's candidate is not up": {named("stable", "canary").Store(app(t, usualTarget+`,env="staging"`),
			app(t, `job="shop",instance="$host:81",variant="stable",env="production"`)),
			Options{Baseline: "variant=stable", Candidate: "variant=canary"}, "--baseline matches several applications", true},
		"one group, and a design": {restarted.Store(app(t, usualTarget)), Options{Design: "workers"},
			"has only one group, and --design workers needs two", true},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Until = end
			_, err := Discover(t.Context(), connect(t, c.store.Transport()), c.options)
			_, ambiguous := errors.AsType[*AmbiguousError](err)
			if err == nil || !strings.Contains(err.Error(), c.want) || ambiguous != c.ambiguous {
				t.Errorf("got %v\nwant %s", err, c.want)
			}
		})
	}
}

func TestAnotherApplicationIsNeverMixedIn(t *testing.T) {
	other := fixture.Parse(t, `target job="blog",instance="$host:80",variant="$group"
		histogram rails_request_duration_seconds{controller="$controller",action="$action"} queue
		gauge process_resident_memory_bytes 9e9`)
	store := named("interp", "yjit").Store(app(t, usualTarget, rss), other)
	r := compare(t, store, Options{Filter: "job=shop"})
	latency, memory := r.Find("total_time", "mean", "").Baseline, r.Find("memory", "mean", "").Baseline
	if !near(latency, 0.07, 1e-3) || !near(memory, 1<<30, 1e3) {
		t.Errorf("the baseline takes %v s and %v bytes", latency, memory)
	}
}

func TestAProbeOnTheCandidateAloneStillCompares(t *testing.T) {
	store := named("interp", "yjit").Store(app(t, usualTarget, rss,
		`summary jitdash_request_duration_seconds{route="$controller"} total only=candidate`,
		`gauge jitdash_process_pss_bytes{worker="0"} 1e6 only=candidate`,
		`gauge jitdash_worker_deaths_total{signal="SEGV"} 0 only=candidate`))
	poller := discover(t, store.Transport(), Options{})
	r := poll(t, poller, end)
	memory := r.Find("memory", "mean", "")
	if poller.Plan().Profile != "yabeda" || !near(memory.Change, 0.1, 1e-3) || r.Guardrails.Crashes != model.OK {
		t.Errorf("%s: %+v, %v", poller.Plan().Profile, memory, r.Guardrails)
	}
}

func TestUnlikeFleetsAreNotPooled(t *testing.T) {
	w := named("interp", "yjit")
	in := func(cluster string) fixture.Exporter {
		return app(t, usualTarget+`,cluster="`+cluster+`"`, rss)
	}
	idle := app(t, `job="shop",instance="$host:80",variant="interp",cluster="idle"`)
	transport := w.Store(in("free"), in("business"), idle).Transport()

	poller := discover(t, transport, Options{})
	r := poll(t, poller, end)
	n := len(poller.Snapshots())
	if n != 2 || r.Split["cluster"] != "business" || r.Baseline.Hosts != 3 ||
		!strings.Contains(notes(r), `cluster "idle"`) {
		t.Errorf("%d results, the first for %v on %d hosts\n%s", n, r.Split, r.Baseline.Hosts, notes(r))
	}
	poller = discover(t, transport, Options{Split: "none"})
	if r := poll(t, poller, end); len(poller.Snapshots()) != 1 || !strings.Contains(notes(r), "fleets_pooled") {
		t.Errorf("--split none:\n%s", notes(r))
	}
}

func TestLabelValuesStayText(t *testing.T) {
	awkward := []string{`旧 (a|b) .* \\ \" } or up{`, `新 [ + ? \\d \" yjit`}
	w := named(awkward...)
	for i := range w.Hosts {
		w.Hosts[i].Name += `.(\"|\\`
		w.Hosts[i].Restarts = []int{3} // puts the names into a warm-up mask
	}
	w.Routes[0].Controller = `トピック\"|.*\\`
	r := compare(t, w.Store(app(t, usualTarget, rss)), Options{Warmup: 5 * time.Minute})
	if r.Candidate.Name != `新 [ + ? \d " yjit` || r.Verdict.State == model.Unknown ||
		r.Find("total_time", "p50", `トピック"|.*\#show`) == nil || !r.Find("memory", "mean", "").Change.Known() {
		t.Errorf("%q: %v, routes %v", r.Candidate.Name, r.Verdict, r.Routes)
	}
}

func TestTheWindowBeginsWithTheExperiment(t *testing.T) {
	w := named("interp", "yjit")
	w.Minutes = 240
	for i := 3; i < 6; i++ {
		w.Hosts[i].From, w.Hosts[i].Gap = 150, [2]int{190, 215} // an outage does not start it anew
	}
	if r := compare(t, w.Store(app(t, usualTarget)), Options{}); r.Window.Start.Sub(w.At(150)).Abs() > 2*time.Minute {
		t.Errorf("the window starts at %v, want %v", r.Window.Start, w.At(150))
	}
}

func TestSilenceIsNamedAndNeverGreen(t *testing.T) {
	w := fixture.New(end)
	for i := 3; i < 6; i++ {
		w.Hosts[i].To = 25
	}
	transport := w.Store(app(t, usualTarget)).Transport()
	for until, want := range map[time.Time]string{end: "yjit", end.Add(2 * time.Hour): "2h"} {
		r := poll(t, discover(t, transport, Options{Until: until}), until)
		if r.Verdict.State != model.Unknown || !strings.Contains(strings.Join(r.Verdict.Reasons, " "), want) {
			t.Errorf("at %v: %v", until, r.Verdict)
		}
	}
}

func manyRoutes(w fixture.World, n int) fixture.World {
	w.Routes = nil
	for i := range n {
		w.Routes = append(w.Routes, fixture.Route{
			Controller: fmt.Sprint("c", i), Action: fmt.Sprint("a", i%2), PerSecond: 10 / float64(i+1), Ruby: 0.05,
		})
	}
	return w
}

func TestPercentilesAreCappedAloud(t *testing.T) {
	r := compare(t, manyRoutes(named("interp", "yjit"), 25).Store(app(t, usualTarget)), Options{})
	known := func(stat, route string) bool {
		c := r.Find("total_time", stat, route)
		return c != nil && c.Baseline.Known()
	}
	if !known("p50", "") || !known("p50", "c19#a1") || known("p50", "c20#a0") || !known("mean", "c24#a0") ||
		!strings.Contains(notes(r), "20 busiest of 25 routes") {
		t.Errorf("%v %v %v\n%s", known("p50", "c19#a1"), known("p50", "c20#a0"), known("mean", "c24#a0"), notes(r))
	}
}

func TestTooManyRoutesAreRefused(t *testing.T) {
	w := manyRoutes(named("interp", "yjit"), plan.MaxRoutes+1)
	w.Minutes, w.Hosts = 3, w.Hosts[2:4]
	for i := range w.Routes {
		w.Routes[i].PerSecond = 1
	}
	store := w.Store(fixture.Parse(t, "target "+usualTarget+"\n"+
		`counter rails_request_duration_seconds_count{controller="$controller",action="$action"} requests`))
	_, err := Discover(t.Context(), connect(t, store.Transport()), Options{Until: end})
	if err == nil || !strings.Contains(err.Error(), "2001 routes, and the limit is 2000") {
		t.Error(err)
	}
}

func TestASharedMachineBelongsToNoHost(t *testing.T) {
	store := named("interp", "yjit").Store(
		app(t, `job="shop",instance="box:1$pid",variant="$group"`),
		app(t, `job="shop",instance="box:2$pid",variant="$group"`),
		fixture.Parse(t, `target job="node",instance="box:9100"
			gauge node_memory_MemTotal_bytes 8e9 only=app-1
			gauge node_memory_MemAvailable_bytes 1e9 only=app-1`))
	if c := compare(t, store, Options{}).Find("memory", "mean", ""); c != nil && c.Baseline.Known() {
		t.Errorf("memory %v", c.Baseline)
	}
}
