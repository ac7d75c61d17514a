package watch

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/internal/read/promapi"
	"jitdash/model"
	"jitdash/query"
)

// rig is a monitor on a simulated fleet, under synctest's clock. The fleet has 40
// minutes of history and 50 to come.
type rig struct {
	feed.Feed
	t       *testing.T
	last    feed.Update
	next    http.RoundTripper
	fault   atomic.Value // "", "stopped" or "hung"
	queries atomic.Int64
	saved   chan query.Options
}

func (r *rig) RoundTrip(req *http.Request) (*http.Response, error) {
	r.queries.Add(1)
	switch r.fault.Load() {
	case "stopped":
		return nil, syscall.ECONNREFUSED
	case "hung":
		<-req.Context().Done()
		return nil, req.Context().Err()
	}
	return r.next.RoundTrip(req)
}

func watching(t *testing.T, fault string, change func(*fixture.Host), test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		world := fixture.New(time.Now().Add(50 * time.Minute))
		world.Minutes, world.Scrape = 90, time.Minute
		for i := range world.Hosts {
			if change != nil {
				change(&world.Hosts[i])
			}
		}
		live := world.Live(fixture.Parse(t, `target job="shop",instance="$host",variant="$group"
			summary rails_request_duration_seconds{controller="$controller",action="$action"} total
			counter rails_requests_total{status="$status"} requests`))
		r := &rig{t: t, next: live, saved: make(chan query.Options, 1)}
		r.fault.Store(fault)
		source, server := model.Source{Kind: "prometheus"}, query.Server{Address: "embedded", Transport: r}
		session, err := Connect(source, server, query.Options{}, model.DefaultExperiment())
		if err != nil {
			t.Fatal(err)
		}
		session.Save = func(o query.Options) (string, error) {
			r.saved <- o
			return "saved.yaml", nil
		}
		open := func(context.Context, func(feed.Progress)) (*Session, error) { return session, nil }
		err = New(source, open).Serve(t.Context(), func(_ context.Context, f feed.Feed) error {
			r.Feed = f
			test(r)
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
}

// after lets simulated time pass, and returns the newest update.
func (r *rig) after(d time.Duration) feed.Update {
	time.Sleep(d)
	synctest.Wait()
	select {
	case r.last = <-r.Updates():
	default:
	}
	return r.last
}

func state(u feed.Update) model.Standing { return u.Current(time.Now()).State() }

func (r *rig) send(request feed.Request) feed.Update {
	r.Send(request)
	return r.after(0)
}

func TestAFaultKeepsTheNumbersAndRecoveryFillsTheGap(t *testing.T) {
	for fault, summary := range map[string]string{"stopped": "connection refused", "hung": "timed out after 10s"} {
		watching(t, "", nil, func(r *rig) {
			if u := r.after(time.Second); state(u) != model.Better || u.Fault != nil || !u.FreshUntil.After(time.Now()) {
				r.t.Fatalf("at first: %+v", u)
			}
			r.fault.Store(fault)
			began, asked := time.Now(), r.queries.Load()
			u := r.after(20 * time.Minute)
			if u.Fault == nil || u.Fault.Summary != summary || u.Fault.Since.Sub(began) > 15*time.Second ||
				state(u) != model.Unknown ||
				!u.Report.Results[0].Find("total_time", "mean", "").Change.Known() ||
				u.Polled.After(began) {
				r.t.Fatalf("%s: %+v, %+v", fault, u, u.Fault)
			}
			if asked = r.queries.Load() - asked; asked > 220 {
				r.t.Errorf("%s: %d requests in 20 minutes is no backoff", fault, asked)
			}
			r.fault.Store("")
			u = r.after(time.Minute)
			result := u.Report.Results[0]
			trend := result.Find("total_time", "mean", "").Trend.Levels[1]
			hasGap := slices.ContainsFunc(trend, func(v float64) bool { return !model.Number(v).Known() })
			if u.Fault != nil || state(u) != model.Better || time.Since(result.Window.End) > 2*time.Minute || hasGap {
				r.t.Errorf("after %s: %v, %v, %v", fault, u.Fault, result.Verdict, trend)
			}
		})
	}
}

func TestAServerThatIsDownAtTheStart(t *testing.T) {
	watching(t, "stopped", nil, func(r *rig) {
		if u := r.after(100 * time.Second); u.Report != nil || u.Fault == nil || !u.Fault.RetryAt.After(time.Now()) {
			r.t.Fatalf("%+v", u)
		}
		r.fault.Store("")
		if u := r.send(feed.Retry{}); u.Fault != nil || state(u) != model.Better {
			r.t.Errorf("%+v", u)
		}
	})
}

func TestMovingThroughTime(t *testing.T) {
	watching(t, "", nil, func(r *rig) {
		r.after(time.Second)
		window := func(u feed.Update) (length, back time.Duration) {
			w := u.Report.Results[0].Window
			return w.End.Sub(w.Start).Round(2 * time.Minute), time.Since(w.End).Truncate(time.Minute)
		}
		u := r.send(feed.SetLength(20*time.Minute + time.Second))
		if length, back := window(u); length != 20*time.Minute || back != 0 {
			r.t.Errorf("the last 20 minutes: %v, ending %v ago", length, back)
		}
		u = r.send(feed.Pan(-2))
		if length, back := window(u); length != 20*time.Minute || back != 10*time.Minute ||
			u.View.Back == 0 || !u.FreshUntil.IsZero() {
			r.t.Errorf("panned: %v, ending %v ago, %+v", length, back, u.View)
		}
		if _, back := window(r.send(feed.Pan(9))); back != 0 || r.last.View.Back != 0 {
			r.t.Errorf("panned past the present: ending %v ago", back)
		}

		r.send(feed.Pause(true))
		asked := r.queries.Load()
		if u := r.after(5 * time.Minute); r.queries.Load() != asked || !u.View.Paused || u.FreshUntil.After(time.Now()) {
			r.t.Errorf("paused: %d requests, %+v", r.queries.Load()-asked, u)
		}
		if _, back := window(r.send(feed.GoLive{})); back != 0 || r.last.View.Paused {
			r.t.Errorf("live again: ending %v ago", back)
		}
		if u := r.send(feed.Swap{}); state(u) != model.Worse || u.Report.Results[0].Baseline.Name != "yjit" {
			r.t.Errorf("swapped: %v", u.Report.Results[0].Verdict)
		}
	})
}

func TestARequestIsAnsweredWhileAQueryHangs(t *testing.T) {
	watching(t, "hung", nil, func(r *rig) {
		r.after(time.Second)
		if u := r.send(feed.Pause(true)); !u.View.Paused {
			r.t.Errorf("%+v", u)
		}
	})
}

func TestAResultExpiresWithoutAnUpdate(t *testing.T) {
	watching(t, "", nil, func(r *rig) {
		u := r.after(time.Second)
		soon, later := u.Current(time.Now().Add(45*time.Second)), u.Current(time.Now().Add(time.Minute))
		if soon.State() != model.Better || later.State() != model.Unknown {
			r.t.Errorf("with no further update it is %v after 45s and %v after 1m", soon.State(), later.State())
		}
	})
}

func TestPickingGroups(t *testing.T) {
	watching(t, "", func(h *fixture.Host) { h.Group = map[bool]string{false: "a", true: "b"}[h.Candidate] }, func(r *rig) {
		u := r.after(time.Second)
		if !u.MustChoose || u.Choices[0].Label != "variant" || u.Choices[0].Groups[0].Hosts != 3 {
			r.t.Fatalf("%+v", u)
		}
		u = r.send(feed.Pick{Candidate: 1, Baseline: 0, Save: true})
		if saved := <-r.saved; u.MustChoose || state(u) != model.Better ||
			u.Notice != "saved in saved.yaml" || saved.Candidate != `variant="b"` {
			r.t.Errorf("%+v, saved %+v", u, saved)
		}
	})
}

func TestAChangeOfVerdictIsAnEvent(t *testing.T) {
	watching(t, "", func(h *fixture.Host) { h.To = map[bool]int{true: 42}[h.Candidate] }, func(r *rig) {
		events := slices.Clone(r.after(10 * time.Minute).Report.Results[0].Events)
		events = slices.DeleteFunc(events, func(e model.Event) bool { return e.Kind != "verdict" })
		if len(events) != 2 || events[0].Text != "KEEP WATCHING became FASTER" ||
			!strings.HasPrefix(events[1].Text, "FASTER became CANNOT TELL: No data from yjit") {
			r.t.Errorf("%v", events)
		}
	})
}

func TestBackoff(t *testing.T) {
	plain, limited := errors.New("down"), &promapi.Error{Wait: 5 * time.Minute}
	got := []time.Duration{backoff(1, plain), backoff(3, plain), backoff(1000, plain), backoff(1, limited)}
	if !slices.Equal(got, []time.Duration{time.Second, 4 * time.Second, 30 * time.Second, 5 * time.Minute}) {
		t.Error(got)
	}
}

func TestPickingArms(t *testing.T) {
	threeGroups := func(h *fixture.Host) {
		if h.Name == "app-6" {
			h.Group = "zjit"
		}
	}
	watching(t, "", threeGroups, func(r *rig) {
		if u := r.after(time.Second); !u.MustChoose || !u.Choices[0].Arms {
			r.t.Fatalf("%+v", u)
		}
		u := r.send(feed.Pick{Candidate: feed.AllArms, Baseline: 0, Save: true})
		if saved := <-r.saved; len(u.Report.Results) != 2 || saved.Arms != "variant" || saved.Baseline != `variant="interp"` {
			r.t.Errorf("%+v, saved %+v", u, saved)
		}
		if u = r.send(feed.Swap{}); u.Report.Results[0].Baseline.Name != "interp" || u.Notice == "" {
			r.t.Errorf("after a swap: %+v", u)
		}
		if u = r.send(feed.Pick{Candidate: 1, Baseline: 0}); len(u.Report.Results) != 1 || u.Report.Results[0].Best != nil {
			r.t.Errorf("after picking a pair: %+v", u)
		}
	})
}
