//go:build integration

package rails

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	served  = `requests_total{status="2xx"}`
	deaths  = "worker_deaths_total"
	running = "#process_pss_bytes"
)

// titled returns the pid of the server's process whose title has some text.
func (s *server) titled(text string) int {
	s.t.Helper()
	pids := s.family()
	at := slices.IndexFunc(pids, func(pid int) bool {
		title, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		return strings.Contains(string(title), text)
	})
	if at < 0 {
		s.t.Fatalf("no process is titled %q", text)
	}
	return pids[at]
}

func TestEveryServerSpeaksForItsHostAndCountsASegfault(t *testing.T) {
	type kind struct{ command, config, title string }
	puma := kind{"puma", "config/puma.rb", "worker 1"}
	unicorn := kind{unicorn, "config/unicorn.rb", "worker[1]"}
	for name, c := range map[string]struct {
		kind
		mode   string
		attach bool
		signal string
	}{
		"Puma preloaded":             {puma, "PRELOAD=1", false, "unknown"},
		"Puma attached":              {puma, "", true, "unknown"},
		"Puma with fork_worker":      {puma, "FORK_WORKER=1", false, "unknown"},
		"Unicorn":                    {unicorn, "", false, "unknown"},
		"Unicorn preloaded attached": {unicorn, "PRELOAD=1", true, "SEGV"},
	} {
		t.Run(name, func(t *testing.T) {
			a := probedApp(t)
			if c.attach {
				a.edit(c.config, func(text string) string { return text + snippet(t, "JitdashProbe.attach") })
			}
			s := a.serve(c.mode+" "+c.command, "RUBY_YJIT_ENABLE=1")
			s.expect(map[string]float64{running: 3, "jit_enabled": 2, deaths: 0, served: 0})
			for range 20 {
				s.worker()
			}
			s.get("/up")
			s.get("/broken")
			counts := map[string]float64{
				served: 20, "request_cpu_seconds_count": 21, "request_queue_seconds_count": 21,
				`request_errors_total{route="products#broken"}`: 1, "request_errors_total": 1,
			}
			s.expect(counts)

			victim := s.titled(c.title)
			must(t, syscall.Kill(victim, syscall.SIGSEGV))
			s.waitUntilOffRoster(victim)
			counts[deaths], counts[deaths+`{signal="`+c.signal+`"}`], counts[running] = 1, 1, 3
			s.expect(counts)

			// A worker that is asked to stop has not crashed.
			retired := s.titled(c.title)
			must(t, syscall.Kill(retired, syscall.SIGTERM))
			s.waitUntilOffRoster(retired)
			if c.kind == puma && !strings.Contains(s.output(), fmt.Sprint("worker ", retired, " stops")) {
				t.Log("the worker hung and was killed, as Puma 6.6's do now and then with or without the probe")
				counts[deaths], counts[deaths+`{signal="unknown"}`] = 2, 2
			}
			s.expect(counts)
		})
	}
}

// waitUntilOffRoster waits until the other workers have seen that one has ended, and how.
func (s *server) waitUntilOffRoster(pid int) {
	s.t.Helper()
	waitFor(s.t, func() error {
		if left, _ := filepath.Glob(fmt.Sprintf("%s/*/%d-*", s.tmp, pid)); len(left) > 0 {
			return fmt.Errorf("%v are left", left)
		}
		return nil
	})
}

func TestTheGemNeedsNoInitializerAndALoneProcessClaimsNoCrashCount(t *testing.T) {
	gem, err := filepath.Abs("../../../ruby/jitdash-probe.rb")
	must(t, err)
	s := plainApp(t).serve("puma", "SHOP_GEM="+gem, "WEB_CONCURRENCY=0")
	s.expect(map[string]float64{served: 0})
	s.worker()
	s.expect(map[string]float64{served: 1, running: 1, "#" + deaths: 0})
	if status := s.get("/metrics").StatusCode; status != http.StatusNotFound {
		t.Errorf("a visitor with no token got %d", status)
	}
}

func TestPlainRack(t *testing.T) {
	a := plainApp(t)
	must(t, os.RemoveAll(filepath.Join(a.dir, "config/application.rb")))
	must(t, os.RemoveAll(filepath.Join(a.dir, "config/initializers")))
	a.mustRun("jitdash probe --install")
	a.edit("config.ru", func(string) string {
		return snippet(t, "use JitdashProbe") + `run ->(_) { [200, { "x-pid" => $$.to_s }, []] }`
	})
	s := a.serve("puma")
	s.expect(map[string]float64{running: 3})
	for range 10 {
		s.worker()
	}
	s.expect(map[string]float64{served: 10})
}

func TestAHotRestartBeginsAfresh(t *testing.T) {
	for mode, processes := range map[string]float64{"WEB_CONCURRENCY=0": 1, "PRELOAD=1": 3, "WEB_CONCURRENCY=2": 3} {
		t.Run(mode, func(t *testing.T) {
			a := probedApp(t)
			// Puma would otherwise start the Ruby behind .ci/install-rails's wrapper.
			a.edit("config/puma.rb", func(text string) string { return text + `restart_command "puma"` })
			s := a.serve("puma", mode)
			s.expect(map[string]float64{running: processes})
			s.worker()
			s.expect(map[string]float64{served: 1})
			restarted := float64(time.Now().UnixMilli()) / 1000
			must(t, syscall.Kill(s.pid, syscall.SIGUSR2))
			s.expect(map[string]float64{served: 0, running: processes})
			page, err := s.page()
			must(t, err)
			for line := range strings.Lines(page) {
				if start := total(line, "process_start_time_seconds"); start < restarted {
					t.Errorf("after a restart at %.2f, the page has %s", restarted, line)
				}
			}
			if count := total(page, deaths); count > 0 {
				t.Errorf("the restart counts as %v crashes", count)
			}
		})
	}
}

func TestRailsPoolsTheSameRoutesFromItsFirstRequest(t *testing.T) {
	s := probedApp(t).serve("puma", "WEB_CONCURRENCY=0", "SHOP_ROUTES=2000")
	s.expect(map[string]float64{served: 0})
	for n := range 20 {
		s.get(fmt.Sprint("/old/", n))
	}
	s.expect(map[string]float64{"request_cpu_seconds_count": 20})
	if pooled := s.read(`request_cpu_seconds_count{route="other-2"}`); !(pooled >= 10 && pooled < 20) {
		t.Errorf("%v of 20 routes are pooled, and three in four should be", pooled)
	}
}
