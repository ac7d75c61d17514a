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
	unicorn := kind{"unicorn -E none -c config/unicorn.rb", "config/unicorn.rb", "worker[1]"}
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
	if status := s.get("/metrics").StatusCode; status != http.StatusUnauthorized {
		t.Errorf("a visitor with no token got %d", status)
	}
}

func TestPlainRack(t *testing.T) {
	a := plainApp(t)
	a.mustRun("jitdash probe > jitdash_probe.rb")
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
	a := probedApp(t)
	// Puma would otherwise start the Ruby behind .ci/install-rails's wrapper.
	a.edit("config/puma.rb", func(text string) string { return text + `restart_command "puma"` })
	s := a.serve("puma", "PRELOAD=1")
	s.expect(map[string]float64{running: 3})
	s.worker()
	s.expect(map[string]float64{served: 1})
	must(t, syscall.Kill(s.pid, syscall.SIGUSR2))
	s.expect(map[string]float64{served: 0, running: 3, deaths: 0})
}
