package query

import (
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// crashing has errors, CPU, summaries, and one segfault on each side.
func crashing(t *testing.T) fixture.Exporter {
	t.Helper()
	return fixture.Parse(t, "target "+usualTarget+`
		summary jitdash_request_duration_seconds{route="$controller"} total
		counter jitdash_requests_total{status="$status"} requests status=2xx,5xx
		counter jitdash_process_cpu_seconds_total{worker="0"} ruby
		gauge jitdash_process_pss_bytes{worker="0"} memory
		gauge jitdash_worker_deaths_total{signal="SEGV"} 1 from=12 only=app-1
		gauge jitdash_worker_deaths_total{signal="SEGV"} 1 from=24 only=app-5
		gauge jitdash_worker_deaths_total{signal="SEGV"} 0 to=12 only=app-1
		gauge jitdash_worker_deaths_total{signal="SEGV"} 0 to=24 only=app-5`)
}

func TestATargetThatIsStoredTwiceCountsOnce(t *testing.T) {
	w := fixture.New(end)
	w.Minutes = 30
	window := Options{Since: w.At(3)}
	want := compare(t, w.Store(crashing(t)), window)
	never := func(fixture.Sample) bool { return false }
	for name, c := range map[string]struct {
		label, first, second string
		secondLacks          func(fixture.Sample) bool
	}{
		"replicas":         {"prometheus_replica", "p-0", "p-1", never},
		"an unusual label": {"via", "", "agent", never},
		"two jobs":         {"job", "pods", "shop", never},
		"a canary's own service": {"service", "shop", "shop-canary", func(s fixture.Sample) bool {
			return s.Labels.Get("variant") == "interp"
		}},
		"a replica with gaps": {"replica", "b", "a", func(s fixture.Sample) bool {
			minute := s.Time.Sub(w.At(0)).Minutes()
			return minute > 6.4 && minute < 8.2 || minute > 11.5 && minute < 19.7 || minute > 23.2 && minute < 25
		}},
		"a replica that has stopped": {"replica", "b", "a", func(s fixture.Sample) bool { return s.Time.After(w.At(14)) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			store := embedded.New()
			w.Play(crashing(t), func(s fixture.Sample) {
				store.Append(labels.NewBuilder(s.Labels).Set(c.label, c.first).Labels(), s.Time.UnixMilli(), s.Value)
				// The second copy is scraped later, so that it may see an event in the next step.
				if late := s.Time.Add(25 * time.Second); !c.secondLacks(s) && late.Before(end) {
					store.Append(labels.NewBuilder(s.Labels).Set(c.label, c.second).Labels(), late.UnixMilli(), s.Value)
				}
			})
			got := compare(t, store, window)
			if !strings.Contains(notes(got), "stored_twice") || got.Candidate.Hosts != 3 || got.Candidate.Name != "yjit" {
				t.Errorf("%s on %d hosts\n%s", got.Candidate.Name, got.Candidate.Hosts, notes(got))
			}
			figures := func(r model.Result) []model.Number {
				return []model.Number{
					r.Baseline.Requests, r.Candidate.Requests, r.Candidate.Errors, r.Find("crashes", "count", "").Candidate,
					r.Find("memory", "mean", "").Candidate, r.Find("cpu_per_request", "mean", "").Candidate,
					r.Find("total_time", "mean", "").Candidate, r.Find("total_time", "p90", "topics").Candidate,
				}
			}
			for i, figure := range figures(want) {
				if !near(figures(got)[i], float64(figure), 0.025*float64(figure)) {
					t.Errorf("figure %d is %v, want %v", i, figures(got)[i], figure)
				}
			}
		})
	}
}

func TestProcessesThatShareAnAddressAreAddedUp(t *testing.T) {
	w := named("interp", "yjit")
	one := compare(t, w.Store(app(t, usualTarget)), Options{})
	slower := fixture.Parse(t, "target "+usualTarget+`,replica="1"
		histogram rails_request_duration_seconds{controller="$controller",action="$action"} total x=1.001`)
	two := compare(t, w.Store(app(t, usualTarget+`,replica="0"`), slower), Options{})
	if !near(two.Baseline.Requests/one.Baseline.Requests, 2, 1e-3) || strings.Contains(notes(two), "stored_twice") {
		t.Errorf("%v requests, where one process has %v\n%s", two.Baseline.Requests, one.Baseline.Requests, notes(two))
	}
}

func TestACopyThatAppearsLaterCountsOnce(t *testing.T) {
	w := fixture.New(end)
	w.Minutes = 20
	store := w.Store(crashing(t))
	want := compare(t, store, Options{})
	w.Play(crashing(t), func(s fixture.Sample) {
		if s.Time.After(w.At(15)) {
			store.Append(labels.NewBuilder(s.Labels).Set("replica", "b").Labels(), s.Time.UnixMilli(), s.Value)
		}
	})
	poller := discover(t, store.Transport(), Options{Until: w.At(14)})
	var got model.Result
	for minute := 14; minute <= 20; minute++ {
		got = poll(t, poller, w.At(minute))
	}
	if !near(got.Baseline.Requests/want.Baseline.Requests, 1, 0.01) || got.Baseline.Errors != want.Baseline.Errors {
		t.Errorf("%+v, want %+v", got.Baseline, want.Baseline)
	}
}
