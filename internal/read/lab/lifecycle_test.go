//go:build integration

package lab_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jitdash/internal/dev/testserver"
	"jitdash/internal/read/embedded"
	"jitdash/internal/read/lab"
)

func start(t *testing.T, version string, options lab.Options) (*lab.Lab, *embedded.Store) {
	t.Helper()
	options.Rubies = []string{testserver.Ruby(t, version)}
	store := embedded.New()
	l, err := lab.Start(t.Context(), options, store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(l.Stop)
	return l, store
}

// waitFor polls until check has nothing to complain of.
func waitFor(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(4 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
	}
}

func get(t *testing.T, address, path string) (http.Header, string) {
	t.Helper()
	response, err := (&http.Client{Timeout: time.Minute}).Get("http://" + address + path)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("GET %s: %s, %v", path, response.Status, err)
	}
	return response.Header, string(body)
}

func workerOf(t *testing.T, server lab.Server) int {
	t.Helper()
	header, _ := get(t, server.Web, "/latest")
	pid, err := strconv.Atoi(header.Get("X-Pid"))
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

// waitForEnd waits until the servers' ports are free: master and worker both hold the web port.
func waitForEnd(t *testing.T, servers []lab.Server) {
	t.Helper()
	for _, server := range servers {
		waitFor(t, func() error {
			listener, err := net.Listen("tcp", server.Web)
			if err != nil {
				return fmt.Errorf("a process of master %d lives on: %w", server.Master, err)
			}
			return listener.Close()
		})
	}
}

func TestServesAndStopsOnEveryRuby(t *testing.T) {
	for _, c := range [][2]string{{"3.3", "yjit"}, {"3.4", "yjit"}, {"4.0", "zjit"}} {
		version, jit := c[0], c[1]
		t.Run(version+"/"+jit, func(t *testing.T) {
			temp := t.TempDir()
			t.Setenv("TMPDIR", temp)
			t.Setenv("RUBY_YJIT_ENABLE", "1")
			t.Setenv("RUBYOPT", "--yjit -rnothing")
			l, _ := start(t, version, lab.Options{JIT: jit})
			servers := l.Servers()

			for _, path := range []string{"/latest", "/t/7", "/search?q=heep", "/u/3.json"} {
				_, plain := get(t, servers[0].Web, path)
				if _, compiled := get(t, servers[1].Web, path); plain != compiled || len(plain) < 500 {
					t.Errorf("%s differs between the groups, or is empty:\n%s\n%s", path, plain, compiled)
				}
			}
			for i, want := range []string{"none", jit} {
				waitFor(t, func() error {
					if _, page := get(t, servers[i].Metrics, "/metrics"); !strings.Contains(page, `jit="`+want) {
						return fmt.Errorf("no jit=%q in\n%s", want, page)
					}
					return nil
				})
			}

			l.Stop()
			waitForEnd(t, servers)
			if left, _ := os.ReadDir(temp); len(left) > 0 || l.Wait() != nil {
				t.Errorf("files left: %v; error: %v", left, l.Wait())
			}
		})
	}
}

func TestEndsWhenAMasterDies(t *testing.T) {
	l, _ := start(t, "4.0", lab.Options{})
	servers := l.Servers()
	workerOf(t, servers[2]) // it has forked
	if err := syscall.Kill(servers[2].Master, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	if err := l.Wait(); !strings.Contains(fmt.Sprint(err), "host-3 (interp) ended (signal: killed)") {
		t.Errorf("the error is %q", err)
	}
	waitForEnd(t, servers)
}

func TestEndsAtItsTimeLimit(t *testing.T) {
	l, _ := start(t, "4.0", lab.Options{Limit: time.Second})
	if err := l.Wait(); !strings.Contains(fmt.Sprint(err), "time limit of 1s") {
		t.Errorf("the error is %q", err)
	}
	waitForEnd(t, l.Servers())
}

// The test runs itself a second time, as the jitdash that is killed.
func TestServersDieWithAKilledJitdash(t *testing.T) {
	const victim = "JITDASH_TEST_VICTIM"
	if os.Getenv(victim) != "" {
		l, _ := start(t, "4.0", lab.Options{Limit: time.Minute})
		for _, server := range l.Servers() {
			workerOf(t, server)
		}
		if err := json.NewEncoder(os.Stdout).Encode(l.Servers()); err != nil {
			t.Fatal(err)
		}
		t.Fatal(syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), victim+"=1")
	out, ending := cmd.Output()
	var servers []lab.Server
	if err := json.Unmarshal(out, &servers); err != nil || len(servers) != 6 || fmt.Sprint(ending) != "signal: killed" {
		t.Fatalf("%v, %v:\n%s", ending, err, out)
	}
	waitForEnd(t, servers)
}

func TestAHangNamesItsHostEvenAtTheEndOfTheRun(t *testing.T) {
	for _, load := range []int{0, 4} {
		l, _ := start(t, "4.0", lab.Options{Load: load, Patience: 5 * time.Second})
		if err := syscall.Kill(workerOf(t, l.Servers()[3]), syscall.SIGSTOP); err != nil {
			t.Fatal(err)
		}
		// Once this host has nothing more to count, the requests are stuck.
		counted := -1.0
		waitFor(t, func() error {
			before := counted
			counted = l.Served(t.Context(), 5)
			time.Sleep(time.Duration(load) * time.Second / 2) // for the turns of the others
			if counted != before {
				return errors.New("the requests go on")
			}
			return nil
		})
		if err := l.Finish(); !strings.Contains(fmt.Sprint(err), "host-4 (yjit) hangs: it has not answered GET /") {
			t.Errorf("with a load of %d, the error is %v", load, err)
		}
		waitForEnd(t, l.Servers())
	}
}
