package query

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
)

func TestTheUnfinishedStepIsRead(t *testing.T) {
	const deaths = `gauge jitdash_worker_deaths_total{signal="SEGV"} `
	const started = "gauge process_start_time_seconds start"
	for name, c := range map[string]struct {
		restart int
		lines   []string
		want    fleet.Latest
	}{
		"all is well":           {lines: []string{"gauge up 1", started, deaths + "3"}},
		"failed scrapes":        {0, []string{"gauge up 1 to=40", "gauge up 0 from=40"}, fleet.Latest{FailedScrapes: 2}},
		"one failed scrape":     {0, []string{"gauge up 1 to=40.5", "gauge up 0 from=40.5"}, fleet.Latest{FailedScrapes: 1}},
		"a crash":               {0, []string{deaths + "3 to=40", deaths + "5 from=40"}, fleet.Latest{Crashes: 2}},
		"a crash in a step":     {lines: []string{deaths + "3 to=39.5", deaths + "5 from=39.5"}},
		"a new start time":      {40, []string{started}, fleet.Latest{Restarted: true}},
		"a start that is known": {restart: 39, lines: []string{started}},
		"counters that fell":    {40, nil, fleet.Latest{Restarted: true}},
		"a container restarts": {0, []string{
			`target job="kube-state-metrics",namespace="shop",pod="$host"`,
			`gauge kube_pod_container_status_restarts_total{container="web"} 0 to=40`,
			`gauge kube_pod_container_status_restarts_total{container="web"} 1 from=40`,
		}, fleet.Latest{Restarted: true}},
	} {
		w := fixture.New(end)
		w.Hosts = w.Hosts[2:4]
		w.Hosts[1].Restarts = []int{c.restart}
		exporter := app(t, usualTarget+`,namespace="shop",pod="$host"`, c.lines...)
		poller := discover(t, w.Store(exporter).Transport(), Options{Since: w.At(35), Until: w.At(40)})
		poll(t, poller, w.At(40))
		changed, err := poller.Poll(t.Context(), w.At(35), w.At(40).Add(55*time.Second), nil)
		got := poller.Snapshots()[0].Candidate.Hosts["app-4:80"].Latest
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil || changed != (c.want != fleet.Latest{}) {
			t.Errorf("%s: changed %v, %v\n%s", name, changed, err, diff)
		}
	}
}
