package tui

import (
	"testing"
	"time"

	"jitdash/internal/feed"
	"jitdash/model"
)

func TestBellRingsOncePerEvent(t *testing.T) {
	with := func(state model.Standing, crashes ...time.Duration) feed.Update {
		r := healthy("free")
		r.Verdict.State = state
		for _, ago := range crashes {
			r.Events = append(r.Events, crash(noon.Add(-ago)))
		}
		return live(r)
	}
	down := changed(with(model.Better), func(u *feed.Update) { u.Fault = refused() })
	var a alerter
	for i, step := range []struct {
		update feed.Update
		ring   bool
		title  string
	}{
		{feed.Update{}, false, "LOADING - jitdash"},
		{changed(with(model.Unknown), func(u *feed.Update) { u.Progress = &feed.Progress{} }), false, "LOADING - jitdash"},
		{with(model.Better), false, "FASTER - jitdash"},
		{down, true, "CANNOT TELL - jitdash"},
		{down, false, "CANNOT TELL - jitdash"},
		{with(model.Better), false, "FASTER - jitdash"},
		{changed(with(model.Better), func(u *feed.Update) { u.FreshUntil = noon.Add(-1) }), true, "CANNOT TELL - jitdash"},
		{with(model.Worse), true, "ROLL BACK - jitdash"},
		{with(model.Worse), false, "ROLL BACK - jitdash"},
		{changed(with(model.Unknown), func(u *feed.Update) { u.View.Back = time.Hour }), false, "CANNOT TELL - jitdash"},
		{
			changed(with(model.Worse), func(u *feed.Update) { u.View.Paused, u.FreshUntil = true, noon.Add(-1) }),
			false, "CANNOT TELL - jitdash",
		},
		{changed(with(model.Worse), func(u *feed.Update) { u.FreshUntil = noon.Add(-1) }), false, "CANNOT TELL - jitdash"},
		{with(model.Worse), false, "ROLL BACK - jitdash"},
		{with(model.Worse, time.Hour), true, "crash on web-10 - ROLL BACK - jitdash"},
		{with(model.Worse), false, "crash on web-10 - ROLL BACK - jitdash"},
		{with(model.Worse, time.Hour), false, "crash on web-10 - ROLL BACK - jitdash"},
		{with(model.Worse, time.Hour, time.Minute), true, "crash on web-10 - ROLL BACK - jitdash"},
	} {
		s := status{step.update, noon}
		if ring, title := a.observe(s), a.title(s); ring != step.ring || title != step.title {
			t.Errorf("step %d: rang %t with title %q, want %t and %q", i, ring, title, step.ring, step.title)
		}
	}
}

func TestBellRingsForASplitThatIsNotOnShow(t *testing.T) {
	var a alerter
	business := healthy("business")
	a.observe(status{live(healthy("free"), business), noon})
	business.Verdict.State = model.Worse
	if !a.observe(status{live(healthy("free"), business), noon}) {
		t.Error("no bell")
	}
}

func TestClockWakesOnlyWhenTheScreenChanges(t *testing.T) {
	for _, c := range []struct {
		update    feed.Update
		now, want time.Duration
	}{
		{live(), 3 * time.Second, 20 * time.Second},  // after the next poll
		{live(), 41 * time.Second, 45 * time.Second}, // when it expires
		{live(), 50 * time.Second, 60 * time.Second},
		{feed.Update{Fault: refused()}, 0, time.Second},
	} {
		if got := (status{c.update, noon.Add(c.now)}).nextChange().Sub(noon); got != c.want {
			t.Errorf("at %s the next change is at %s, want %s", c.now, got, c.want)
		}
	}
}
