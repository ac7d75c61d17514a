package watch

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/model"
	"jitdash/query"
)

// playing plays 30 minutes at one a second. The candidate started with them, well into the window.
func playing(t *testing.T, kind model.SourceKind, test func(r *rig, end time.Time)) {
	synctest.Test(t, func(t *testing.T) {
		world := fixture.New(time.Now())
		world.Minutes, world.Scrape = 45, time.Minute
		for i := range world.Hosts[3:] {
			world.Hosts[3+i].From = 15
		}
		store := world.Store(fixture.Parse(t, `target job="shop",instance="$host",variant="$group"
			summary rails_request_duration_seconds{controller="$controller",action="$action"} total
			counter rails_requests_total{status="$status"} requests`))
		source, options := model.Source{Kind: kind}, query.Options{Warmup: 10 * time.Minute, Since: world.At(0)}
		if kind == model.SourceFile {
			options.Until = time.Now()
		}
		server := query.Server{Address: "embedded", Transport: store.Transport()}
		session, err := Connect(source, server, options, model.DefaultExperiment())
		if err != nil {
			t.Fatal(err)
		}
		session.Speed = 60
		open := func(context.Context, func(feed.Progress)) (*Session, error) { return session, nil }
		_ = New(source, open).Serve(t.Context(), func(_ context.Context, f feed.Feed) error {
			test(&rig{Feed: f, t: t}, time.Now())
			return nil
		})
	})
}

func TestARecordingPlaysFromWarmUpToItsEnd(t *testing.T) {
	playing(t, "file", func(r *rig, end time.Time) {
		shown := func(u feed.Update) model.Result { return u.Report.Results[0] }
		u := r.after(0)
		if p := shown(u).Progress; u.View.Speed != 60 || u.View.Live || p == nil || !p.WarmingUp {
			r.t.Fatalf("at first: %+v, %q", u.View, shown(u).Verdict.Reasons)
		}
		paused := shown(r.send(feed.Pause(true))).Window.End
		r.after(time.Hour)
		r.send(feed.Pause(false))
		if moved := shown(r.after(3*time.Second + time.Millisecond)).Window.End.Sub(paused); moved != 3*time.Minute {
			r.t.Errorf("an hour's pause and three seconds moved it by %s", moved)
		}
		u = r.after(time.Minute)
		if state(u) != model.Better || u.View.Speed != 0 || !shown(u).Window.End.Equal(end) {
			r.t.Errorf("at the end: %+v, %s at %s", u.View, state(u), shown(u).Window.End)
		}
	})
}

func TestADemoGoesLiveOnceItHasCaughtUp(t *testing.T) {
	playing(t, "demo", func(r *rig, _ time.Time) {
		if u := r.after(10 * time.Second); u.View.Live || !u.FreshUntil.IsZero() {
			r.t.Errorf("the past is shown as live: %+v", u.View)
		}
		if u := r.after(30 * time.Second); !u.View.Live || u.View.Speed != 0 || !u.FreshUntil.After(time.Now()) {
			r.t.Errorf("it is not live: %+v", u.View)
		}
	})
}
