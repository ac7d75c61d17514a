//go:build integration

package rails

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"jitdash/model"
)

const (
	unicorn  = "unicorn -E none -c config/unicorn.rb"
	withYJIT = "jit_enabled"
	workers  = "#jit_enabled"
)

// visit keeps a server busy until stop is called, which returns the number of answers and every failure.
// Unlike Go's own client, its visitors never send a request again. Three of the four keep their connections
// alive, and two of those pause for long enough that Puma takes them for idle.
func (s *server) visit() (stop func() (answered int, failures []error)) {
	var (
		visitors sync.WaitGroup
		mu       sync.Mutex
		answered int
		failures []error
	)
	done := make(chan struct{})
	for i, pause := range []int{20, 20, 300, 700} {
		visitors.Go(func() {
			var conn net.Conn
			for {
				var err error
				conn, err = s.ask(conn, i > 0)
				mu.Lock()
				if answered++; err != nil {
					failures = append(failures, err)
				}
				mu.Unlock()
				select {
				case <-done:
					return
				case <-time.After(time.Duration(pause) * time.Millisecond):
				}
			}
		})
	}
	end := sync.OnceFunc(func() { close(done); visitors.Wait() })
	s.t.Cleanup(end)
	return func() (int, []error) {
		end()
		return answered, failures
	}
}

// ask makes one request, on a new connection if it is given none. It returns the connection if that stays open.
func (s *server) ask(conn net.Conn, keepAlive bool) (_ net.Conn, err error) {
	if conn == nil {
		if conn, err = net.Dial("tcp", s.address); err != nil {
			return nil, err
		}
	}
	_ = conn.SetDeadline(time.Now().Add(time.Minute))
	fmt.Fprint(conn, "GET /products HTTP/1.1\r\nHost: shop\r\n\r\n")
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err == nil {
		_, err = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("status %d", response.StatusCode)
	}
	if err != nil || response.Close || !keepAlive {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

// switchTo uses the manual's command.
func (s *server) switchTo(setting string) {
	s.t.Helper()
	command, _, _ := strings.Cut(snippet(s.t, "> tmp/jitdash-split.txt"), "\n")
	s.mustRun("mkdir -p tmp && " + regexp.MustCompile(`yjit:\d+%`).ReplaceAllString(command, setting))
}

func TestTheSwitchLosesNoRequestAndCountsNoCrash(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		command string
		most    float64
	}{
		"Puma":                  {"PRELOAD=1 puma", 4},
		"Puma with fork_worker": {"FORK_WORKER=1 puma", 3},
		"Unicorn":               {"PRELOAD=1 " + unicorn, 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := probedApp(t).serve(c.command, "WEB_CONCURRENCY=4", "JITDASH_SPLIT=yjit:25%")
			s.allowed = regexp.MustCompile(`workers? (is|are) to run`)
			s.expect(map[string]float64{workers: 4, withYJIT: 1})
			stop := s.visit()
			for _, step := range []struct {
				setting string
				want    float64
			}{{"yjit:100%", c.most}, {"off", 0}} {
				began := time.Now()
				s.switchTo(step.setting)
				s.expect(map[string]float64{workers: 4, withYJIT: step.want, deaths: 0})
				t.Logf("%s took %.1f s", step.setting, time.Since(began).Seconds())
			}
			if answered, failures := stop(); answered == 0 || failures != nil {
				t.Errorf("of %d requests, these failed: %v", answered, failures)
			}
			if want := fmt.Sprintf("yjit:100%%: %v of 4 workers", c.most); !strings.Contains(s.output(), want) {
				t.Errorf("the probe did not say %q", want)
			}
		})
	}
}

func TestSegfaultsBlowTheFuse(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{"Puma": "RUBY_CRASH_REPORT=crash-%p.log puma", "Unicorn": unicorn} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			a := probedApp(t)
			s := a.serve(command, "PRELOAD=1", "WEB_CONCURRENCY=3", "JITDASH_SPLIT=yjit", "SHOP_SEGFAULT=1")
			s.advice = "the fuse has blown"
			s.expect(map[string]float64{workers: 3, withYJIT: 2})
			s.until(func() bool {
				var visitors sync.WaitGroup
				for range 3 { // at once, to reach every worker
					visitors.Go(func() { _, _, _ = s.fetch("/segfault", http.Header{}) })
				}
				visitors.Wait()
				return strings.Contains(s.output(), s.advice)
			})
			s.expect(map[string]float64{workers: 3, withYJIT: 0})
			if reports := a.mustRun("cat crash-*.log " + s.log + " 2>&1 | grep -c 'Ruby level backtrace'"); reports[0] < '3' {
				t.Errorf("only %s crash reports are where Ruby puts them", reports)
			}

			s.visit()
			r, code, err := a.result("jitdash check " + pagesOf([]*server{s}) + " --scrape-interval 1s --step 2s --wait 1m")
			must(t, err)
			line := regexp.MustCompile(`fuse blew .* at app/controllers/products_controller.rb:\d+$`)
			if code != 1 || r.Verdict.State != model.Worse || !line.MatchString(r.Verdict.Reasons[0]) {
				t.Errorf("check exited %d with %s: %q", code, r.Verdict.State, r.Verdict.Reasons)
			}
		})
	}
}

func TestDoctorSaysHowTheSplitStands(t *testing.T) {
	t.Parallel()
	for want, settings := range map[string]string{
		"the server has no workers":               "WEB_CONCURRENCY=0",
		"the JIT was on at boot":                  "RUBYOPT=--yjit-exec-mem-size=32",
		"yjit:25%, which comes to 1 of 2 workers": "RUBYOPT='--yjit-exec-mem-size=32 --yjit-disable'",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			a := probedApp(t)
			s := a.serve(settings+" puma", "PRELOAD=1", "JITDASH_SPLIT=yjit:25%")
			s.advice = "workers"
			s.expect(nil)
			s.visit()
			waitFor(t, func() error {
				out, errs, _ := a.run("jitdash doctor " + pagesOf([]*server{s}))
				if !strings.Contains(strings.Join(strings.Fields(out), " "), want) {
					return fmt.Errorf("doctor said:\n%s%s", out, errs)
				}
				return nil
			})
		})
	}
}
