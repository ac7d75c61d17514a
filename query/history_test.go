package query

import (
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
)

const probeTimings = `
	summary jitdash_request_duration_seconds{route="$controller#$action"} total
	summary jitdash_request_cpu_seconds{route="$controller#$action"} ruby
	gauge jitdash_jit_enabled{worker="0",role="worker"} jit
	gauge jitdash_info{worker="0",role="worker",jit="none"} 1 only=baseline
	gauge jitdash_info{worker="0",role="worker",jit="yjit"} 1 only=candidate`

// switchedWorld turns the JIT on at minute 75, in a host that is 30% slower than the other.
func switchedWorld() fixture.World {
	w := fixture.New(end)
	w.Minutes, w.Scrape, w.Hosts = 110, time.Minute, []fixture.Host{
		{Name: "web-1", Group: "stable"},
		{Name: "web-2", Group: "canary", Slowdown: 0.3, Candidate: true, Switch: 75, Restarts: []int{75}},
	}
	return w
}

func TestTheProbeAloneShowsASwitch(t *testing.T) {
	w := switchedWorld()
	store := w.Store(fixture.Parse(t, `target job="shop",instance="$host"`+probeTimings))
	r := compare(t, store, Options{Warmup: 10 * time.Minute})
	change := r.Find("ruby_time", "mean", "").Change
	if r.Design != "history" || !near(change, -0.25, 0.005) || r.Switched.Sub(w.At(75)).Abs() > time.Minute {
		t.Errorf("%s, switched at %v, with a change of %v\n%s", r.Design, r.Switched, change, notes(r))
	}
}

func TestASwitchIsNoticedWhileWatching(t *testing.T) {
	w := switchedWorld()
	store := w.Store(fixture.Parse(t, `target job="shop",instance="$host",track="$group"`+probeTimings))
	poller := discover(t, store.Transport(), Options{Until: w.At(70), Warmup: 10 * time.Minute})
	if r := poll(t, poller, w.At(70)); r.Design != "groups" {
		t.Errorf("before the switch, the design is %s", r.Design)
	}
	for minute := 72; minute < 100; minute += 2 {
		poll(t, poller, w.At(minute))
	}
	watched, fresh := poll(t, poller, end), compare(t, store, Options{Warmup: 10 * time.Minute})
	a, b := watched.Find("ruby_time", "mean", ""), fresh.Find("ruby_time", "mean", "")
	if watched.Design != "history" || watched.Window != fresh.Window ||
		!near(a.Change, -0.25, 0.005) || !near(a.High, float64(b.High), 1e-4) {
		t.Errorf("watching gives %s over %v, %v up to %v; afresh, %s over %v, %v up to %v",
			watched.Design, watched.Window, a.Change, a.High, fresh.Design, fresh.Window, b.Change, b.High)
	}
}
