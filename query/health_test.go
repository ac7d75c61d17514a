package query

import (
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

// neverUp is pods of the candidate that segfault at boot, and so never have a request series.
func neverUp(t *testing.T, region string) fixture.Exporter {
	t.Helper()
	return fixture.Parse(t, `
		target job="shop",instance="new-$host",variant="yjit",namespace="shop",pod="new-$host",region="`+region+`"
		gauge up 0
		target job="kube-state-metrics",namespace="shop",pod="new-$host",container="web"
		gauge kube_pod_container_status_restarts_total 0 to=15
		gauge kube_pod_container_status_restarts_total 1 from=15 to=25
		gauge kube_pod_container_status_restarts_total 2 from=25 to=35
		gauge kube_pod_container_status_restarts_total 3 from=35
		gauge kube_pod_container_status_last_terminated_exitcode 139 from=15`)
}

func TestPodsThatCrashAtBootAreCounted(t *testing.T) {
	healthy := func(region, group string) fixture.Exporter {
		pod := `namespace="shop",pod="` + region + `-$host"`
		return app(t, pod+`,job="shop",instance="`+region+`-$host",variant="`+group+`",region="`+region+`"`, "gauge up 1",
			`target job="kube-state-metrics",container="web",`+pod, "gauge kube_pod_container_status_restarts_total 0")
	}
	w := fixture.New(end)
	r := compare(t, w.Store(healthy("eu", "$group"), neverUp(t, "eu")), Options{})
	crashes := r.Find("crashes", "count", "")
	if r.Verdict.State != model.Worse || crashes.Candidate != 18 || r.Candidate.Hosts != 3 {
		t.Errorf("%v, %+v", r.Verdict, crashes)
	}

	store := w.Store(healthy("eu", "$group"), healthy("us", "interp"), neverUp(t, "us"))
	poller := discover(t, store.Transport(), Options{})
	poll(t, poller, end)
	snapshots := poller.Snapshots()
	if len(snapshots) != 2 || model.Compare(snapshots[1], model.DefaultExperiment()).Verdict.State != model.Unknown {
		t.Error("a region whose candidates are all down was passed over")
	}
}

func TestRubyTimeIsNotDerivedFromAMissingPart(t *testing.T) {
	const db = `summary rails_db_runtime_seconds{controller="$controller",action="$action"} io`
	decidedBy := map[string]string{"": "ruby_time", " only=candidate": "total_time", " to=30": "total_time"}
	for options, want := range decidedBy {
		r := compare(t, fixture.New(end).Store(app(t, usualTarget, db+options)), Options{})
		derived := r.Find("ruby_time", "mean", "") != nil || r.Find("ruby_time", "mean", "topics#show") != nil
		if r.Verdict.Measure != want || derived != (want == "ruby_time") ||
			derived == strings.Contains(notes(r), "lack rails_db_runtime_seconds") {
			t.Errorf("%q: %v\n%s", options, r.Verdict, notes(r))
		}
	}
}

func TestOnlyCPUTimeIsNotDerived(t *testing.T) {
	for name, derived := range map[string]bool{"yabeda": true, "discourse": true, "probe": false, "otel": false} {
		w := fixture.New(end)
		w.Minutes = 10
		p := discover(t, w.Store(fixture.Read(t, "testdata/exporters/"+name+".txt")).Transport(), Options{})
		if got := p.Snapshots()[0].RubyTimeDerived; got != derived {
			t.Errorf("%s: derived is %v", name, got)
		}
	}
}

func TestEachHostHasItsQueueTime(t *testing.T) {
	store := named("interp", "yjit").Store(app(t, usualTarget, "summary rack_queue_duration_seconds queue"))
	p := discover(t, store.Transport(), Options{})
	poll(t, p, end)
	s := p.Snapshots()[0]
	host := s.Candidate.Hosts["app-5:80"].Signals
	wait := host[fleet.QueueSeconds].At(s.To-1) / host[fleet.Requests].At(s.To-1)
	if !near(model.Number(wait), 0.008, 1e-5) {
		t.Errorf("a request waited %v s", wait)
	}
}
