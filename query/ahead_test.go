package query

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

func TestThereIsNoPassWhileSamplesAreStampedAhead(t *testing.T) {
	const kubernetes = `target job="kube-state-metrics",namespace="shop",pod="$host"
		gauge kube_pod_container_status_restarts_total{container="web"} 0`
	own := []string{"job", "shop", "instance", "app-4:80", "variant", "yjit", "namespace", "shop", "pod", "app-4"}
	series := func(name string, pairs ...string) labels.Labels {
		return labels.FromStrings(append([]string{"__name__", name}, pairs...)...)
	}
	deaths := series("jitdash_worker_deaths_total", append(own, "signal", "SEGV")...)
	restarts := func(pod string) labels.Labels {
		return series("kube_pod_container_status_restarts_total", "namespace", "shop", "pod", pod, "container", "web")
	}
	requests := func(pairs ...string) labels.Labels {
		return series("rails_request_duration_seconds_count", append(pairs, "controller", "users", "action", "show")...)
	}
	for name, c := range map[string]struct {
		series labels.Labels
		ahead  time.Duration
		says   string // "" for a pass
	}{
		"crashes":                    {deaths, 10 * time.Minute, "10m ahead"},
		"in the wrong time zone":     {deaths, 9 * time.Hour, "9h ahead"},
		"a container's restarts":     {restarts("app-4"), 10 * time.Minute, "10m ahead"},
		"a route that is not busy":   {requests(own...), 2 * time.Minute, "2m ahead"},
		"a few seconds":              {deaths, 5 * time.Second, ""},
		"another application":        {requests("job", "blog", "instance", "blog-1", "variant", "yjit"), time.Hour, ""},
		"another application's pods": {restarts("blog-1"), time.Hour, ""},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := fixture.New(time.Now())
			w.Minutes, w.Scrape = 25, time.Minute
			store := w.Store(app(t, usualTarget+`,namespace="shop",pod="$host"`,
				`counter rails_requests_total{status="$status"} requests`,
				`gauge jitdash_worker_deaths_total{signal="SEGV"} 0`, kubernetes))
			p := discover(t, store.Transport(), Options{Until: w.End})
			if r := poll(t, p, w.End); r.Verdict.State != model.Better {
				t.Fatalf("%s: at first %v", name, r.Verdict)
			}
			store.Append(c.series, w.End.Add(c.ahead).UnixMilli(), 10)
			r := poll(t, p, w.End)
			if passes := r.Verdict.State == model.Better; passes != (c.says == "") ||
				!strings.Contains(strings.Join(r.Verdict.Reasons, " "), c.says) {
				t.Errorf("%s: %v", name, r.Verdict)
			}
			past := discover(t, store.Transport(), Options{Until: w.At(9)})
			if r := poll(t, past, w.At(9)); strings.Contains(notes(r), "samples_ahead") {
				t.Errorf("%s: a window in the past has the note", name)
			}
		})
	}
}

func TestALookAheadThatFailsIsNoAllClear(t *testing.T) {
	for _, c := range []struct {
		status int
		reply  string
		passes bool
	}{
		{http.StatusInternalServerError, refusal + `disk on fire"}`, false},
		{http.StatusOK, `{"status":"success","isPartial":true,"data":{"resultType":"vector","result":[]}}`, false},
		{http.StatusUnprocessableEntity, refusal + `the time is too far in the future"}`, true},
	} {
		synctest.Test(t, func(t *testing.T) {
			w := fixture.New(time.Now())
			w.Minutes, w.Scrape = 25, time.Minute
			s := &server{next: w.Store(app(t, usualTarget)).Transport()}
			p := discover(t, s, Options{Until: w.End})
			s.intercept = func(args url.Values, _ func() string) (int, string) {
				if at, _ := strconv.ParseFloat(args.Get("time"), 64); at > float64(w.End.Add(time.Hour).Unix()) {
					return c.status, c.reply
				}
				return 0, ""
			}
			if _, err := p.Poll(t.Context(), p.Plan().Since, w.End, nil); (err == nil) != c.passes {
				t.Errorf("%s: %v", c.reply, err)
			}
		})
	}
}
