//go:build integration

package rails

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
)

// visit is a request from anyone who does not have the token.
type visit struct{ method, path, header, value string }

func randomVisits(count int) []visit {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	visits := make([]visit, count)
	for i := range visits {
		header, value, _ := strings.Cut(pick("Accept=*/*", "Accept=application/json", "Authorization=Bearer theirs",
			"Authorization=Bearer ", "Authorization=Basic "+token, "X-Forwarded-For=203.0.113.9", "X-Request-Start=t=soon",
			"X-Request-Start=t=1e400", "User-Agent=Prometheus/3.0", "User-Agent=caf\xe9", "Accept-Encoding=gzip"), "=")
		visits[i] = visit{
			method: pick("GET", "GET", "GET", "POST", "POST", "HEAD", "PUT", "PATCH", "DELETE", "OPTIONS"),
			path: pick("/metrics", "/metrics", "/metrics?name=sales", "/metrics?name=stock", "/metrics/0", "/metrics/",
				"/metrics.json", "/products", "/search", "/search?q=%ff", "/broken", "/inline", "/kiosk/7", "/kiosk/lamp",
				"/up", "/", "/%zz"),
			header: header, value: value,
		}
	}
	return visits
}

// unrepeatable matches what differs between two runs of one application: times, ids and counts of GC.
var unrepeatable = regexp.MustCompile(`(?m)^(X-Runtime.*|X-Request-Id|X-Pid): .*|[\d.]+ms|\d{4}-\d\d-\d\d[ T]\S+|` +
	`\w{8}(-\w{4}){3}-\w{12}|0x[0-9a-f]+|_+\d+_\d+\b`)

// transcript returns the responses to the visits, and all that the server logged from its boot on.
func (s *server) transcript(visits []visit) (responses, log string) {
	s.t.Helper()
	s.until(func() bool { return strings.Contains(s.output(), "Use Ctrl-C to stop") })
	var text strings.Builder
	for _, v := range visits {
		request, err := http.NewRequest(v.method, "http://"+s.address, nil)
		must(s.t, err)
		request.URL.Opaque, request.Host = v.path, "shop.example"
		request.Header.Set(v.header, v.value)
		response, err := client.Do(request)
		must(s.t, err)
		fmt.Fprintf(&text, "%q\n%s\n", v, response.Status)
		must(s.t, response.Header.Write(&text))
		_, err = io.Copy(&text, response.Body)
		must(s.t, err)
		response.Body.Close()
	}
	log = strings.NewReplacer(s.dir, "APP", s.address, "ADDRESS", fmt.Sprint("PID: ", s.pid), "PID").Replace(s.output())
	return unrepeatable.ReplaceAllString(text.String(), ""), unrepeatable.ReplaceAllString(log, "")
}

func TestSidekiqLogsFailedJobsAsWithoutTheProbe(t *testing.T) {
	logOf := func(a *app) string {
		a.startRedis()
		a.mustRun(`ruby -r ./config/environment -e 'BrokenJob.perform_later; ReportWorker.perform_async("an argument")'`)
		s := a.serve("JITDASH_PORT=$PORT RAILS_LOG_LEVEL=info sidekiq -c 1")
		s.until(func() bool { return strings.Contains(s.output(), "ArgumentError") })
		must(t, syscall.Kill(s.pid, syscall.SIGTERM))
		<-s.exited
		var frames []string
		for line := range strings.Lines(strings.ReplaceAll(s.output(), a.dir, "APP")) {
			if frame := regexp.MustCompile(`\S+\.rb:\d+:in .*`).FindString(line); frame != "" {
				frames = append(frames, frame+"\n")
			}
		}
		return strings.Join(frames, "")
	}
	without, with := logOf(plainApp(t)), logOf(probedApp(t))
	if !strings.Contains(without, "broken_job.rb") || !strings.Contains(without, "report_worker.rb") {
		t.Fatalf("the jobs' backtraces are not in the log:\n%s", without)
	}
	if changes := diff.Diff("without", []byte(without), "with", []byte(with)); changes != nil {
		t.Errorf("the backtraces differ:\n%.3000s", changes)
	}
}

func TestTheApplicationAnswersAndLogsAsWithoutTheProbe(t *testing.T) {
	const (
		vendored = "jitdash probe --install"
		oneFile  = "jitdash probe > config/initializers/jitdash_probe.rb"
		public   = vendored + "; echo 'JitdashProbe.public_page = true' >> config/initializers/jitdash_probe.rb"
		noToken  = "JITDASH_TOKEN="
	)
	type setup struct{ install, env, advice string }
	everywhere := []setup{
		{vendored, "", ""},
		{oneFile, "", ""},
		{vendored, noToken, "JITDASH_TOKEN is not set"},
		{public, "JITDASH_DISABLE=1 " + noToken, ""},
	}
	visits := randomVisits(400)
	for routes, setups := range map[string][]setup{
		"SHOP_METRICS=1": append(everywhere, setup{public, noToken, "the application has a route for /metrics"}),
		"SHOP_ROUTES=0":  everywhere,
	} {
		command := routes + " RAILS_LOG_LEVEL=debug WEB_CONCURRENCY=0 puma"
		wantResponses, wantLog := plainApp(t).serve(command).transcript(visits)
		for _, sign := range []string{"kiosk.rb", "invalid value for Integer", "Error performing BrokenJob"} {
			if !strings.Contains(wantLog, sign) {
				t.Fatalf("the visits did not make the application log %q", sign)
			}
		}
		for _, c := range setups {
			t.Run(fmt.Sprintf("%s %.30s %s", routes, c.install, c.env), func(t *testing.T) {
				a := plainApp(t)
				a.mustRun(c.install)
				s := a.serve(c.env + " " + command)
				s.advice = c.advice
				responses, log := s.transcript(visits)
				if changes := diff.Diff("without", []byte(wantResponses), "with", []byte(responses)); changes != nil {
					t.Errorf("the responses differ:\n%.3000s", changes)
				}
				log = probeLine.ReplaceAllString(log, "")
				if changes := diff.Diff("without", []byte(wantLog), "with", []byte(log)); changes != nil {
					t.Errorf("the logs differ:\n%.3000s", changes)
				}
				if c.env == "" && !(s.read("requests_total") > 200) {
					t.Error("the probe has not timed the visits")
				}
			})
		}
	}
}
