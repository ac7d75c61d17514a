package query

import (
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

func TestAYoungExperimentIsOnlyYoung(t *testing.T) {
	const statuses = `counter rails_requests_total{status="$status"} requests`
	for _, age := range []time.Duration{50 * time.Second, 70 * time.Second, 110 * time.Second} {
		for _, firstYoung := range []int{0, 3} { // both groups, or the candidate alone
			w := fixture.New(end)
			w.Minutes, w.Scrape = 14, 15*time.Second
			for i := firstYoung; i < 6; i++ {
				w.Hosts[i].From = 12
			}
			at := w.At(12).Add(age)
			r := poll(t, discover(t, w.Store(app(t, usualTarget, statuses, rss)).Transport(), Options{Until: at}), at)
			g, said := r.Guardrails, notes(r)
			for _, c := range r.Comparisons {
				said += c.Remark
			}
			if r.Verdict.State != model.Undecided || g.Errors != model.Waiting || g.Memory == model.NotExported ||
				strings.Contains(said, "no traffic") || strings.Contains(said, "not watched") {
				t.Errorf("after %v: %v, %v\n%s", age, r.Verdict, g, said)
			}
		}
	}
}

func TestYouthExcusesNeitherSilenceNorAMissingMetric(t *testing.T) {
	w := fixture.New(end)
	w.Minutes = 14
	for i := 3; i < 6; i++ {
		w.Hosts[i].From = 12
	}
	store, at := w.Store(app(t, usualTarget)), w.At(13)
	if r := poll(t, discover(t, store.Transport(), Options{Until: at}), at); r.Guardrails.Errors != model.NotExported {
		t.Errorf("with no statuses: %v", r.Guardrails)
	}
	for i := 3; i < 6; i++ {
		w.Hosts[i].From, w.Hosts[i].To = 6, 8
	}
	if r := compare(t, w.Store(app(t, usualTarget)), Options{Since: w.At(12)}); r.Verdict.State != model.Unknown {
		t.Errorf("with a candidate that has stopped: %v", r.Verdict)
	}
}

func TestOneScrapeIsNoReasonToAddTheProbe(t *testing.T) {
	w := named("interp", "yjit")
	w.Minutes = 1
	for metrics, want := range map[string]string{
		`summary jitdash_request_duration_seconds{route="a"} total`: "scraped only once",
		`gauge jitdash_info{jit="none"} 1`:                          "The probe is there",
		`gauge up 1`:                                                "Add the probe",
	} {
		store := w.Store(fixture.Parse(t, "target "+usualTarget+"\n"+metrics))
		_, err := Discover(t.Context(), connect(t, store.Transport()), Options{Until: end})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", metrics, err)
		}
	}
}

func TestOnlyWarmRequestsAreCompared(t *testing.T) {
	w := named("interp", "yjit")
	for i := 3; i < 6; i++ {
		w.Hosts[i].From = 4
	}
	r := compare(t, w.Store(app(t, usualTarget)), Options{Warmup: 5 * time.Minute})
	const perMinute = 3 * 9 * 60
	if g := r.Candidate; !near(g.Requests, 15*perMinute, perMinute) || !near(g.Compared, 11*perMinute, perMinute/2) {
		t.Errorf("%v requests, %v compared", g.Requests, g.Compared)
	}
}
