package doctor

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
	"jitdash/query"
)

var end = time.Unix(1798200000, 0)

const (
	twoGroups = `target job="shop",instance="$host:80",variant="$group"` + "\n"
	oneGroup  = `target job="shop",instance="$host:80"` + "\n"
	yabeda    = `histogram rails_request_duration_seconds{controller="$controller",action="$action"} total` + "\n"
	statuses  = `counter rails_requests_total{status="$status"} requests`
	sidekiq   = `summary ruby_sidekiq_job_duration_seconds{job_name="$controller"} total` + "\n"
	discourse = `summary discourse_http_duration_seconds{controller="$controller",action="$action"} total` + "\n"
	probe     = `summary jitdash_request_duration_seconds{route="$controller"} total
		counter jitdash_requests_total{status="$status"} requests status=2xx,5xx
		gauge jitdash_process_pss_bytes{worker="0"} memory
		gauge jitdash_jit_enabled{worker="0"} 0` + "\n"
)

// examine returns what doctor prints for some metrics, with its wrapped lines joined.
func examine(t *testing.T, metrics string) string {
	t.Helper()
	w := fixture.New(end)
	w.Minutes, w.Scrape = 20, time.Minute
	client, err := query.Connect(query.Server{
		Address: "embedded", Transport: w.Store(fixture.Parse(t, metrics)).Transport(), Timeout: time.Minute,
	})
	if err != nil {
		t.Fatal(err)
	}
	options := query.Options{Until: end}
	poller, err := query.Discover(t.Context(), client, options)
	exam := Exam{Err: err}
	if err == nil {
		_, exam.Err = poller.Poll(t.Context(), poller.Plan().Since, end, nil)
		exam.Report = &model.Report{Results: []model.Result{model.Compare(poller.Snapshots()[0], model.DefaultExperiment())}}
	}
	exam.Examine(t.Context(), client, options, poller)
	var out strings.Builder
	exam.Write(&out)
	return regexp.MustCompile(`\n {20,}`).ReplaceAllString(out.String(), " ")
}

func TestAdviceFitsWhatIsThere(t *testing.T) {
	for name, c := range map[string]struct {
		metrics     string
		says        []string
		never, next string
	}{
		"one group": {oneGroup + yabeda + `target job="jobs",instance="$host:81"` + "\n" + sidekiq,
			[]string{`found +shop \(yabeda\).* web on 6 hosts`, `found +jobs \(prometheus_exporter\).* jobs on 6 hosts`,
				`Examined +shop`, `Total time +found`, `Groups +missing`}, "Choose", `label hosts with and without the JIT`},
		"one group with the probe": {oneGroup + probe, nil, "(?i)add the probe", "turn the JIT on for some of the hosts"},
		"two applications": {twoGroups + yabeda + `target job="blog",instance="$host:81",variant="$group"` + "\n" + yabeda,
			[]string{`found +blog`, `found +shop`, `--filter 'job="shop"' --baseline`}, "Total time", "Choose one"},
		"no probe": {twoGroups + yabeda + statuses,
			[]string{`Crashes +missing +Add the probe`, `Memory limit +missing +Add the probe`}, "JITDASH_PORT",
			"Nothing watches memory. Add the probe"},
		"the probe": {strings.ReplaceAll(twoGroups, "$group", "$jit") + strings.Replace(probe, `} 0`, `} jit`, 1),
			[]string{`Crashes +missing +The probe counts crashes among forked`}, "(?i)add the probe", "open the dashboard"},
		"the probe's memory limit": {twoGroups + probe + `gauge jitdash_host_memory_limit_bytes 4e9`,
			[]string{`Memory limit +found +jitdash_host_memory_limit_bytes`}, "Memory limit +missing", ""},
		"memory in use, but no limit": {twoGroups + probe + `gauge jitdash_host_memory_used_bytes 1e9`,
			[]string{`Memory limit +missing +.*jitdash probe --install`}, "(?i)add the probe", ""},
		"the probe on one side": {twoGroups + yabeda + statuses + "\n" +
			`gauge jitdash_jit_enabled{worker="0"} 1 only=candidate`,
			[]string{`Ruby-only time +missing +Install the probe on every host`}, "(?i)add the probe", ""},
		"Discourse": {twoGroups + discourse, []string{`Probe +missing +Discourse's collector cannot`},
			`missing +Add the probe \(`, "JITDASH_PORT"},
		"Sidekiq": {twoGroups + sidekiq, []string{`Queue time +missing .*enqueued`},
			"(?i)load balancer|proxy|X-Request|worker deaths", "JITDASH_PORT"},
		"a fault in the data": {twoGroups + yabeda + statuses + " to=10",
			[]string{`Check +fault +No error counts from`}, "dashboard", "No error counts from"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text := examine(t, c.metrics)
			for _, want := range append(c.says, `\n\nNext step .*`+c.next+`.*\n$`) {
				if !regexp.MustCompile(want).MatchString(text) {
					t.Errorf("it lacks %s", want)
				}
			}
			if found := regexp.MustCompile(c.never).FindString(text); found != "" || t.Failed() {
				t.Errorf("it says %q in\n%s", found, text)
			}
		})
	}
}
