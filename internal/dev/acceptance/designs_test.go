package acceptance

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

// In these fleets the JIT takes 25% off Ruby time, and web-2 is 30% slower than web-1, which hides the gain.
const (
	labelled = `target job="shop",instance="$host",variant="$group"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total
		summary rails_db_runtime_seconds{controller="$controller",action="$action"} io
		`
	probed = `target job="shop",instance="$host",track="$group"
		summary jitdash_request_duration_seconds{route="$controller#$action"} total
		summary jitdash_request_cpu_seconds{route="$controller#$action"} ruby
		`
	gauged     = probed + `gauge jitdash_jit_enabled{worker="0",role="worker"} jit`
	splitProbe = `target job="shop",instance="$host"
		summary jitdash_request_duration_seconds{jit="$group",route="$controller#$action"} total
		summary jitdash_request_cpu_seconds{jit="$group",route="$controller#$action"} ruby
		`
	hiddenGain = 1.3*0.75 - 1
)

// runs is a host that serves as one variant between two minutes.
func runs(name, variant string, from, to int) fixture.Host {
	return fixture.Host{
		Name: name, Group: variant, Candidate: variant == "yjit" || variant == "canary", From: from, To: to,
		Slowdown: map[string]float64{"web-2": 0.3, "web-3": 0.6}[name],
	}
}

func switchedAt(minute int) []fixture.Host {
	return []fixture.Host{
		runs("web-1", "interp", 0, 0), runs("web-2", "interp", 0, minute), runs("web-2", "yjit", minute, 0),
	}
}

// turnedOnAt keeps the labels, and turns the canary's JIT on at a minute.
func turnedOnAt(minute int, restarts ...int) []fixture.Host {
	canary := runs("web-2", "canary", 0, 0)
	canary.Switch, canary.Restarts = minute, restarts
	return []fixture.Host{runs("web-1", "stable", 0, 0), canary}
}

func swappedEvery(minutes int) (hosts []fixture.Host) {
	for i, from := 0, 0; from < 120; i, from = i+1, from+minutes {
		variants := []string{"interp", "yjit"}
		hosts = append(hosts,
			runs("web-1", variants[i%2], from, from+minutes), runs("web-2", variants[1-i%2], from, from+minutes))
	}
	return hosts
}

func twoHours(hosts []fixture.Host) fixture.World {
	w := fixture.New(time.Unix(1798200000, 0))
	w.Minutes, w.Scrape, w.Hosts = 120, time.Minute, hosts
	return w
}

func TestDesigns(t *testing.T) {
	at := func(minute int) string { return fmt.Sprint(twoHours(nil).At(minute).Unix()) }
	busyHost := func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		for i := range usual { // the slow host also gets most of the slow route
			if (now.Name == "web-2") == (usual[i].Controller == "topics") {
				usual[i].PerSecond *= 4
			}
		}
		return usual
	}
	unevenHalves := func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		for i := range usual {
			if (now.Name == "web-2") == now.Candidate {
				usual[i].PerSecond *= 3
			}
		}
		return usual
	}
	relabel := func(now fixture.Moment, s *fixture.Sample) bool { // the counters run on under the new labels
		if now.From > 0 && s.Labels.Get("variant") != "" {
			s.Value += 1e6
		}
		return true
	}
	halves := []fixture.Host{
		runs("web-1", "none", 0, 0), runs("web-1", "yjit", 0, 0), runs("web-2", "none", 0, 0), runs("web-2", "yjit", 0, 0),
	}
	unlabelled := []fixture.Host{
		runs("web-1", "", 0, 80), runs("web-1", "interp", 80, 0), runs("web-2", "", 0, 80), runs("web-2", "yjit", 80, 0),
	}

	for _, test := range []struct {
		name, exporter string
		hosts          []fixture.Host
		serves         func(fixture.Moment, []fixture.Requests) []fixture.Requests
		edit           func(fixture.Moment, *fixture.Sample) bool
		flags          []string

		design  string
		change  float64
		verdict model.Standing
		says    string // a note's code, or words of the verdict
	}{
		{name: "a label changes", exporter: labelled, hosts: switchedAt(80),
			design: "history", change: -0.25, verdict: model.Better, says: "-2.5% before correcting"},
		{name: "and the window starts later", exporter: labelled, hosts: switchedAt(80), flags: []string{"--since", at(105)},
			design: "history", change: -0.25, verdict: model.Better},
		{name: "and the hosts have unlike routes", exporter: labelled, hosts: switchedAt(80), serves: busyHost,
			design: "history", change: -0.25, verdict: model.Better},
		{name: "and a new host joins", exporter: labelled, hosts: append(switchedAt(80), runs("web-3", "yjit", 80, 0)),
			design: "history", change: -0.25, verdict: model.Better, says: "hosts_without_history"},
		{name: "but groups are insisted on", exporter: labelled, hosts: switchedAt(80), flags: []string{"--design", "groups"},
			design: "groups", change: hiddenGain, verdict: model.Undecided, says: "swap the groups"},
		{name: "but too soon", exporter: labelled, hosts: switchedAt(25),
			design: "groups", change: hiddenGain, verdict: model.Undecided, says: "history_unused"},
		{name: "the candidate is a new host", exporter: labelled,
			hosts:  []fixture.Host{runs("web-1", "interp", 0, 0), runs("web-2", "yjit", 80, 0)},
			design: "groups", change: hiddenGain, verdict: model.Undecided},
		{name: "the labels come with the JIT", exporter: labelled, hosts: unlabelled,
			design: "history", change: -0.25, verdict: model.Better},
		{name: "the labels come with no restart", exporter: labelled, hosts: unlabelled, edit: relabel,
			design: "groups", change: hiddenGain, verdict: model.Undecided},

		{name: "a gauge changes at a restart", exporter: gauged, hosts: turnedOnAt(83, 83),
			design: "history", change: -0.25, verdict: model.Better},
		{name: "a gauge changes while running", exporter: gauged, hosts: turnedOnAt(83),
			design: "history", change: -0.25, verdict: model.Better},
		{name: "a gauge only appears", exporter: gauged + " from=80", hosts: turnedOnAt(0),
			design: "groups", change: hiddenGain, verdict: model.Undecided},
		{name: "--switched names it", exporter: probed, hosts: turnedOnAt(83), flags: []string{"--switched", at(83)},
			design: "history", change: -0.25, verdict: model.Better},
		{name: "--since is no switch", exporter: gauged, hosts: turnedOnAt(0, 83), flags: []string{"--since", at(83)},
			design: "groups", change: hiddenGain, verdict: model.Undecided},
		{name: "history in vain", exporter: probed, hosts: turnedOnAt(0), flags: []string{"--design", "history"},
			design: "groups", change: hiddenGain, verdict: model.Unknown, says: "--switched TIME"},

		{name: "one swap", exporter: labelled, hosts: swappedEvery(80),
			design: "crossover", change: -0.25, verdict: model.Better},
		{name: "three swaps", exporter: labelled, hosts: swappedEvery(30),
			design: "crossover", change: -0.25, verdict: model.Better, says: "3 swaps"},
		{name: "a swap just now", exporter: labelled, hosts: swappedEvery(107),
			design: "groups", change: hiddenGain, verdict: model.Undecided, says: "swap_too_young"},
		{name: "no swap yet", exporter: labelled, hosts: swappedEvery(120), flags: []string{"--design", "crossover"},
			design: "groups", change: hiddenGain, verdict: model.Undecided, says: "No crossover yet"},

		{name: "half the workers of one host", exporter: splitProbe, hosts: halves[:2],
			design: "workers", change: -0.25, verdict: model.Better},
		{name: "unlike halves on unlike hosts", exporter: splitProbe, hosts: halves, serves: unevenHalves,
			design: "workers", change: -0.25, verdict: model.Better},
		{name: "a crash on a split host", hosts: halves[:2],
			exporter: splitProbe + `gauge jitdash_worker_deaths_total{signal="SEGV"} 0 only=candidate`,
			edit: func(now fixture.Moment, s *fixture.Sample) bool {
				if s.Labels.Has("signal") && now.Minute > 60 {
					s.Value = 1
				}
				return true
			},
			design: "workers", change: -0.25, verdict: model.Undecided, says: "1 crash"},
	} {
		t.Run(test.name, func(t *testing.T) {
			w := twoHours(test.hosts)
			w.Serves, w.Edit = test.serves, test.edit
			r := report(t, append(test.flags, fixture.File(t, w.Store(fixture.Parse(t, test.exporter))))...).Results[0]
			said := slices.Clone(r.Verdict.Reasons)
			for _, note := range r.Notes {
				said = append(said, note.Code, note.Text)
			}
			change := find(t, r, "ruby_time", "mean", "").Change
			if r.Design != test.design || !near(change, test.change, 0.012) || r.Verdict.State != test.verdict ||
				!strings.Contains(strings.Join(said, "\n"), test.says) {
				t.Errorf("%s, %.3f, %s: %q\nwant %s, %.3f, %s: %q",
					r.Design, change, r.Verdict.State, said, test.design, test.change, test.verdict, test.says)
			}
		})
	}
}

// Hosts differ less in total time than in Ruby time, and by another share on each route.
func TestHistoryCorrectsEachFigureByItsOwnPast(t *testing.T) {
	r := report(t, fixture.File(t, twoHours(switchedAt(80)).Store(fixture.Parse(t, labelled)))).Results[0]
	for _, want := range []struct {
		measure, route string
		change, raw    float64
	}{
		{"total_time", "topics#show", 78.5/98 - 1, 78.5/80 - 1},
		{"total_time", "users#show", 49.25/59 - 1, 49.25/50 - 1},
		{"ruby_time", "users#show", -0.25, hiddenGain},
	} {
		c := find(t, r, want.measure, "mean", want.route)
		if !near(c.Change, want.change, 0.005) || !near(c.RawChange, want.raw, 0.005) {
			t.Errorf("%v: change %v, raw %v", want, c.Change, c.RawChange)
		}
	}
}

func TestARecordingHoldsItsHistory(t *testing.T) {
	for exporter, hosts := range map[string][]fixture.Host{labelled: switchedAt(80), gauged: turnedOnAt(83, 83)} {
		source := fixture.File(t, twoHours(hosts).Store(fixture.Parse(t, exporter)))
		saved := filepath.Join(t.TempDir(), "saved.om.gz")
		if _, errs, code := run(t, "record", source, "--output", saved); code != 0 {
			t.Fatal(errs)
		}
		again := report(t, saved)
		if agree(t, report(t, source), again, 1e-4, nil); again.Results[0].Design != "history" {
			t.Errorf("the recording's design is %s", again.Results[0].Design)
		}
	}
}
