package watch

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/model"
	"jitdash/query"
)

// follow returns a monitor on a fleet with so many minutes of history and to come, and the rig that counts its queries.
func follow(t *testing.T, past, future int, edit func(*fixture.World), exporter string) (*Monitor, *rig) {
	world := fixture.New(time.Now().Add(time.Duration(future) * time.Minute))
	world.Minutes, world.Scrape = past+future, time.Minute
	edit(&world)
	r, source := &rig{t: t, next: world.Live(fixture.Parse(t, exporter))}, model.Source{Kind: "prometheus"}
	server := query.Server{Address: "embedded", Transport: r}
	session, err := Connect(source, server, query.Options{}, model.DefaultExperiment())
	if err != nil {
		t.Fatal(err)
	}
	return New(source, func(context.Context, func(feed.Progress)) (*Session, error) { return session, nil }), r
}

func pollFor(t *testing.T, m *Monitor, length time.Duration) (u feed.Update) {
	for end := time.Now().Add(length); time.Now().Before(end); m.Wait(t.Context()) {
		if u = m.Poll(t.Context()); u.Fault != nil {
			t.Fatal(u.Fault.Err)
		}
	}
	return u
}

func TestWatchingWebAndJobsCostsAtMost25RequestsAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var exporter []byte
		for _, file := range []string{"probe_page", "probe_jobs"} {
			text, err := os.ReadFile("../../query/testdata/exporters/" + file + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			exporter = append(exporter, text...)
		}
		const minutes = 5
		m, r := follow(t, 12, minutes+2, func(w *fixture.World) { w.Hosts = w.Hosts[2:4] }, string(exporter))
		pollFor(t, m, time.Minute)
		before := r.queries.Load()
		u := pollFor(t, m, minutes*time.Minute)
		if got := r.queries.Load() - before; got > 25*minutes || u.Report.Results[0].Jobs == nil {
			t.Errorf("%d requests in %d minutes, for %d results", got, minutes, len(u.Report.All()))
		}
	})
}

const webAndJobs = `target job="shop",instance="$host",variant="$group"
	summary rails_request_duration_seconds{controller="$controller",action="$action"} total
	counter rails_requests_total{status="$status"} requests
	target job="shop-sidekiq",instance="$host-jobs",variant="$group"
	summary jitdash_job_duration_seconds{job_class="$controllerJob"} total
	`

// The jobs are first exported at minute 17, and those of the candidate take twice as long.
func TestJobsThatAppearLaterCanRollBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, _ := follow(t, 15, 20, func(w *fixture.World) {
			w.Edit = func(now fixture.Moment, s *fixture.Sample) bool {
				name := s.Labels.Get("__name__")
				if now.Candidate && name == "jitdash_job_duration_seconds_sum" {
					s.Value *= 2
				}
				return now.Minute >= 17 || !strings.HasPrefix(name, "jitdash_job")
			}
		}, webAndJobs)
		if r := pollFor(t, m, time.Minute).Report; r.State() != model.Better || len(r.All()) != 1 {
			t.Fatalf("at first: %v", r.Results[0].Verdict)
		}
		r := pollFor(t, m, 15*time.Minute).Report
		if r.State() != model.Worse || !strings.HasPrefix(r.Results[0].Verdict.Why(), "Jobs: ") {
			t.Fatalf("later: %v", r.Results[0].Verdict)
		}

		// A fresh run replays the same change of verdict.
		m.session.poller, m.session.verdicts = nil, nil
		events := m.Poll(t.Context()).Report.Results[0].Events
		if !slices.ContainsFunc(events, func(e model.Event) bool { return e.Verdict == model.Worse }) {
			t.Errorf("the replay has %v", events)
		}

		m.Send(feed.Swap{})
		if jobs := m.Poll(t.Context()).Report.Results[0].Jobs; jobs.Deciding().Outcome != model.Better {
			t.Errorf("swapped, the jobs are %v", jobs.Verdict)
		}
	})
}
