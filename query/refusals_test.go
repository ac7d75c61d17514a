package query

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

const (
	exporterTarget = "target " + usualTarget + "\n"
	exporterTimes  = `summary ruby_http_request_duration_seconds{controller="$controller",action="$action"} total`
)

func TestARefusalNamesItsTrueCause(t *testing.T) {
	const (
		baselineOnly = exporterTimes + " only=baseline\n"
		broken       = `The exporter of "app-4:80", "app-5:80", "app-6:80" is not working: ruby_collector_working is 0`
	)
	told := Options{Baseline: "variant=interp", Candidate: "variant=yjit"}
	for name, c := range map[string]struct {
		page      string
		options   Options
		scrape    time.Duration
		says, not string
	}{
		"a broken collector": {page: baselineOnly + "gauge ruby_collector_working 0 only=candidate", says: broken},
		"and it is named": {
			page: baselineOnly + "gauge ruby_collector_working 0 only=candidate", options: told, says: broken},
		"and it is the only one": {page: "gauge ruby_collector_working 0 only=candidate", says: broken, not: "probe"},
		"one that works":         {page: baselineOnly + "gauge ruby_collector_working 1"},
		"another application's": {
			page: baselineOnly + "target job=\"blog\"\ngauge ruby_collector_working 0"},
		"a candidate that is down": {page: baselineOnly + "gauge up 0 only=candidate", options: told, says: "up is 0"},
		"a typo, and a host down": {page: exporterTimes + "\ngauge up 0 only=app-1",
			options: Options{Candidate: "variant=yijt"}, says: "The values of variant", not: "up is 0"},
		"a plain counter": {page: `counter ruby_sidekiq_job_duration_seconds{job_name="a"} total`,
			says: "ruby_sidekiq_job_duration_seconds has no _sum and _count", not: "only once"},
		"rare scrapes": {page: exporterTimes, scrape: 12 * time.Minute, says: "Scrape it every minute", not: "only once"},
		"no route":     {page: "summary rails_request_duration_seconds total", says: `no series of it has {controller!=""`},
	} {
		w := named("interp", "yjit")
		w.Minutes, w.Scrape, c.options.Until = 36, max(c.scrape, time.Minute), end
		store := w.Store(fixture.Parse(t, exporterTarget+c.page))
		_, err := Discover(t.Context(), connect(t, store.Transport()), c.options)
		said := fmt.Sprint(err)
		if (err == nil) != (c.says == "") || !strings.Contains(said, c.says) || c.not != "" && strings.Contains(said, c.not) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestNothingPassesWhileAnExporterIsBroken(t *testing.T) {
	for name, c := range map[string]struct {
		from, to float64
		want     model.Standing
	}{
		"from the start": {0, 99, model.Unknown}, "since lately": {22, 99, model.Unknown}, "no longer": {3, 5, model.Better},
	} {
		w := named("interp", "yjit")
		w.Minutes = 25
		w.Edit = func(m fixture.Moment, s *fixture.Sample) bool {
			broken := m.Name == "app-5" && m.Minute >= c.from && m.Minute < c.to
			if broken && s.Labels.Get("__name__") == "ruby_collector_working" {
				s.Value = 0
				return true
			}
			return !broken
		}
		r := compare(t, w.Store(fixture.Parse(t, exporterTarget+exporterTimes+"\ngauge ruby_collector_working 1")), Options{})
		named := strings.Contains(r.Verdict.Reasons[0], "app-5:80 is not working: ruby_collector_working is 0")
		if r.Verdict.State != c.want || named != (c.want == model.Unknown) {
			t.Errorf("%s: %v", name, r.Verdict)
		}
	}
}
