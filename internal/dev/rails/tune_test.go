//go:build integration

package rails

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jitdash/internal/compare/race"
	"jitdash/model"
)

const secret = "s3cr3tT0k3n"

// troubled is an application that prints what it is sent, and that the variable TROUBLE breaks at its 30th request.
const troubled = `require "fiddle"
	count = 0
	fib = ->(n) { n < 2 ? n : fib.(n - 1) + fib.(n - 2) }
	run ->(env) do
	  puts env.values_at("REQUEST_URI", "HTTP_COOKIE").inspect
	  File.write("seen", "#{env["REQUEST_METHOD"]} #{env["PATH_INFO"]} #{env["rack.input"]&.read}\n", mode: "a")
	  env["jitdash.route"] = env["PATH_INFO"]
	  case (count += 1) > 30 && ENV["TROUBLE"]
	  when "fails" then next [500, {}, []]
	  when "crashes" then Fiddle::Pointer.new(8)[0]
	  end
	  next [503, {}, []] if env["PATH_INFO"] == "/home/flaky" && ENV["FLAKY"] && count > 40
	  login = "#{ENV["ELSEWHERE"]}/login?from=#{env["REQUEST_URI"]}"
	  next [302, { "location" => login }, []] if env["PATH_INFO"] == "/away"
	  env["PATH_INFO"] =~ /cart|home/ && env["HTTP_COOKIE"] =~ /id=/ ? [200, {}, [fib.(19).to_s]] : [404, {}, []]
	end`

// troubledApp has a HAR file whose addresses and redirects name a server that must hear nothing.
func troubledApp(t *testing.T) *app {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("%s was sent to another server", r.URL)
	}))
	t.Cleanup(elsewhere.Close)
	a := plainApp(t)
	a.env = append(a.env, "ELSEWHERE="+elsewhere.URL, "WEB_CONCURRENCY=0")
	a.edit("config.ru", func(string) string { return troubled })
	var entries []string
	for _, request := range []string{
		"GET /home?key=" + secret, "POST /cart", "GET /away", "GET /reset/" + secret, "GET /home/flaky",
	} {
		method, path, _ := strings.Cut(request, " ")
		entries = append(entries, fmt.Sprintf(`{"request": {"method": %q, "url": %q, "postData": {"text": %q},
			"headers": [{"name": "Cookie", "value": "id=%s"}]}}`,
			method, elsewhere.URL+path, map[string]string{"POST": secret}[method], secret))
	}
	har := `{"log": {"entries": [` + strings.Join(entries, ",") + `]}}`
	must(t, os.WriteFile(filepath.Join(a.dir, "shop.har"), []byte(har), 0o600))
	return a
}

func TestTuneChoosesAJITThatWorksAndKeepsTheSecrets(t *testing.T) {
	a := troubledApp(t)
	out, said, code := a.run("FLAKY=1 jitdash tune --command puma --requests shop.har --duration 40s --format json " +
		"--try 'yjit TROUBLE=fails' --try 'yjit TROUBLE=crashes' --try=--yjit-typo")
	var r race.Result
	if json.Unmarshal([]byte(out), &r) != nil || code != 0 || strings.Contains(out+said, secret) {
		t.Fatalf("exit %d:\n%s%s", code, out, said)
	}
	if !(r.Choice.High < 0) || !(r.Choice.Memory > 10<<20) || !strings.HasPrefix(r.Use.Lines[0], "RUBYOPT=") {
		t.Errorf("the choice is %+v, with %v", r.Choice, r.Use)
	}
	text := fmt.Sprintln(r.Summary, r.Notes, r.LeftOut, said)
	for _, want := range []string{
		"yjit TROUBLE=fails answers 500 Internal Server Error for GET /home.", "yjit TROUBLE=crashes crashed: ", "[BUG] Seg",
		"yjit typo does not start: ", "invalid YJIT option", "answers 302 Found to /login: GET /away",
		"answers 404 Not Found: GET /reset/*", "without --allow-writes: POST /cart", "of 40s: caps and thresholds",
		"the interpreter sometimes answers 503 Service Unavailable: GET /home/flaky", "takes --request-header 'Cookie",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %s", want, text)
		}
	}
	if strings.Contains(a.mustRun("cat seen"), "POST") {
		t.Error("a POST was sent")
	}
	a.waitUntilNothingIsLeft()

	// The lines that it prints do split a real server's workers.
	shop := probedApp(t).serve(strings.Join(r.Confirm.Lines, " ")+" bin/rails server", "WEB_CONCURRENCY=2", "PRELOAD=1")
	shop.expect(map[string]float64{"#jit_enabled": 2, "jit_enabled": 1})
}

func TestAnInterruptedTunePrintsItsResultAndLeavesNothing(t *testing.T) {
	a := troubledApp(t)
	out, said, code := a.run(`jitdash tune --command puma --requests shop.har --allow-writes --duration 90s 2>progress &
		until grep -q 'caps and thresholds' progress || ! kill -0 $!; do sleep 0.2; done; kill $!; wait $!`)
	if code != 0 || !strings.Contains(out, "Use yjit") || !strings.Contains(out, "The race was interrupted") {
		t.Errorf("exit %d:\n%s%s", code, out, said)
	}
	if !strings.Contains(a.mustRun("cat seen"), "POST /cart "+secret) {
		t.Error("the POST did not arrive with its body")
	}
	a.waitUntilNothingIsLeft()
}

func TestLabUnderLoadReportsThroughputAndNamesWhatGoesWrong(t *testing.T) {
	const lab = "jitdash lab --command puma --requests shop.har --load 4 --duration 10s "
	a := troubledApp(t)
	var r model.Report
	must(t, json.Unmarshal([]byte(a.mustRun(lab+"--format json --record lab.om")), &r))
	plain, jit := r.Load.Groups[0], r.Load.Groups[1]
	// By Little's law, throughput times response time is the requests in flight.
	if inFlight := plain.Throughput * plain.Mean; !(inFlight > 3 && inFlight < 5) || !(jit.Change > 0) || jit.Failed > 0 {
		t.Errorf("got %+v and %+v", plain, jit)
	}
	if strings.Contains(a.mustRun("cat lab.om"), secret) {
		t.Error("the recording has a secret")
	}

	_, said, code := a.run(lab + "--try 'TROUBLE=crashes'")
	if code != 2 || !strings.Contains(said, "(interpreter TROUBLE=crashes) ended") ||
		!strings.Contains(said, "[BUG] Segmentation fault") || strings.Contains(said, secret) || len(said) > 2000 {
		t.Errorf("exit %d:\n%s", code, said)
	}
	a.waitUntilNothingIsLeft()
}
