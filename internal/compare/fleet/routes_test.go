package fleet

import (
	"math"
	"strings"
	"testing"
)

// leftOut says what becomes of a route beside a busy one of 50 ms, over an hour of one host.
func leftOut(r RouteProfile, jobs bool, ignored ...string) LeftOut {
	usual := RouteProfile{Name: "topics#show", Requests: 36_000, Seconds: 1800}
	return LeaveOut([]RouteProfile{usual, r}, 3600, jobs, ignored)[r.Name]
}

func TestHealthChecksAreKnownByTheirWholeName(t *testing.T) {
	for want, names := range map[LeftOut]string{
		HealthCheck: "/up,/healthz,/health.json,/health/db,GET /readyz,/-/liveness,/api/v1/health,/metrics,/up(.:format)," +
			"rails/health#show,Rails::HealthController#show,HealthController#readiness,health_check/health_check#index," +
			"okcomputer/all,application#health,ops#health_check,/srv/status,MetricsController#index",
		"": "health_records#index,/users/up,votes#up,/upload,pets#health,/health/plans,/shipping,POST /ping," +
			"/metrics/:id,metrics#create,/status,",
	} {
		for name := range strings.SplitSeq(names, ",") {
			r := RouteProfile{Name: name, Requests: 240, Seconds: 1}
			if got := leftOut(r, false); got != want {
				t.Errorf("%q is %q, want %q", name, got, want)
			}
			if got := leftOut(r, true); got != "" {
				t.Errorf("the job %q is %q", name, got)
			}
		}
	}
	if got := leftOut(RouteProfile{Name: "metrics#index", Requests: 20_000, Seconds: 900}, false); got != "" {
		t.Errorf("a busy page of an application's own metrics is %q", got)
	}
}

func TestStreamsAreKnownByTheirTime(t *testing.T) {
	unknown := math.NaN()
	for _, c := range []struct {
		name                   string
		requests, mean, waited float64
		slowed, jobs           bool
		want                   LeftOut
	}{
		{name: "events", requests: 100, mean: 60, waited: unknown, want: Stream},
		{name: "events that last longer", requests: 100, mean: 60, slowed: true, want: Stream},
		{name: "a long poll that sleeps", requests: 100, mean: 25, waited: 0.99, want: Stream},
		{name: "a short poll that swamps the rest", requests: 5000, mean: 3, want: Stream},
		{name: "a rare slow page", requests: 100, mean: 3},
		{name: "a report that queries", requests: 100, mean: 12, waited: 0.5},
		{name: "a report that has slowed", requests: 100, mean: 12, waited: unknown, slowed: true},
		{name: "a job", requests: 100, mean: 60, jobs: true},
		{name: "", requests: 100, mean: 60},
		{name: "never served"},
	} {
		if got := leftOut(RouteProfile{c.name, c.requests, c.requests * c.mean, c.waited, c.slowed}, c.jobs); got != c.want {
			t.Errorf("%q is %q, want %q", c.name, got, c.want)
		}
	}
	slow := []RouteProfile{{Name: "chat", Requests: 100, Seconds: 900}, {Name: "search", Requests: 100, Seconds: 100}}
	if left := LeaveOut(slow, 3600, false, nil); len(left) > 0 {
		t.Errorf("in an application that is slow all over: %v", left)
	}
}

func TestIgnoredRoutes(t *testing.T) {
	for pattern, want := range map[string]LeftOut{
		"admin/users#show": Ignored, "admin/*": Ignored, "*#show": Ignored, "*": Ignored,
		"admin": "", "admin/users.show": "", "Admin/*": "", "admin/(users)*": "", "\xff*": "", "": "",
	} {
		if got := leftOut(RouteProfile{Name: "admin/users#show", Requests: 10, Seconds: 1}, true, pattern); got != want {
			t.Errorf("%q: %q, want %q", pattern, got, want)
		}
	}
	if MatchesRoute("*", "") {
		t.Error("timings that have no route can be ignored")
	}
}
