//go:build integration

package rails

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"jitdash/model"
)

// waitUntilNothingIsLeft waits until no process works in the application's folder, and its TMPDIR is empty.
func (a *app) waitUntilNothingIsLeft() {
	a.t.Helper()
	waitFor(a.t, func() error {
		links, _ := filepath.Glob("/proc/[0-9]*/cwd")
		for _, link := range links {
			if dir, _ := os.Readlink(link); dir == a.dir {
				return fmt.Errorf("%s is still running", filepath.Dir(link))
			}
		}
		if left, _ := os.ReadDir(a.tmp); len(left) > 0 {
			return fmt.Errorf("files are left: %v", left)
		}
		return nil
	})
}

// The shop has no probe here, and Rails's defaults would turn YJIT on in both groups.
func TestLabRunsTheUsersApplication(t *testing.T) {
	a := plainApp(t)
	a.env = append(a.env, "SHOP_SSL=1", "WEB_CONCURRENCY=0", "RUBY_YJIT_ENABLE=1")
	a.mustRun("mkdir -p tmp && echo yjit > tmp/jitdash-split.txt")
	r, code, err := a.result("jitdash lab --command 'bin/rails server' --request /search?q=a --duration 40s")
	must(t, err)
	if notes := fmt.Sprint(r.Notes); strings.Contains(notes, "split_") {
		t.Errorf("the application's split has reached the lab: %s", notes)
	}
	got := fmt.Sprintf("exit %d: %d hosts %s, %d hosts %s %s",
		code, r.Baseline.Hosts, r.JIT.Baseline.State, r.Candidate.Hosts, r.JIT.Candidate.Name, r.JIT.Candidate.State)
	if want := "exit 0: 3 hosts off, 3 hosts YJIT on"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if ratio := float64(r.Candidate.Requests / r.Baseline.Requests); !(math.Abs(ratio-1) < 0.1) {
		t.Errorf("the groups had %v and %v requests", r.Baseline.Requests, r.Candidate.Requests)
	}
	// A busy machine may not serve the thousand requests that a verdict needs.
	change := r.Find("ruby_time", "mean", "products#search").Change
	t.Logf("%s, with Ruby time changed by %.3f: %v", r.Verdict.State, change, r.Verdict.Reasons)
	if !(change < -0.1) || r.Verdict.State == model.Unknown {
		t.Error("YJIT's gain does not show")
	}
	a.waitUntilNothingIsLeft()
}

func TestLabSaysWhyItCannotMeasure(t *testing.T) {
	const tiny = `run ->(env) { [env["PATH_INFO"] == "/" ? 200 : 302, { "location" => "/login" }, []] }`
	for want, c := range map[string]struct{ rackup, arguments string }{
		"the database is missing":             {`raise "the database is missing"`, "--command puma"},
		"302 Found to /login for GET /admin":  {tiny, "--command puma --request / --request /admin"},
		"YJIT, which the lab did not ask for": {tiny, "--command 'RUBY_YJIT_ENABLE=1 puma'"},
	} {
		a := plainApp(t)
		a.edit("config.ru", func(string) string { return c.rackup })
		if _, said, code := a.run("jitdash lab " + c.arguments); code != 2 || !strings.Contains(said, want) {
			t.Errorf("%s exited %d without %q:\n%s", c.arguments, code, want, said)
		}
		a.waitUntilNothingIsLeft()
	}
}

func TestAKilledLabLeavesNothing(t *testing.T) {
	a := plainApp(t)
	a.edit("config.ru", func(string) string {
		return `fork { Process.setsid; trap(:TERM, "IGNORE"); File.write("escaped-#{ENV["PORT"]}", ""); sleep }
			run ->(_) { [200, {}, []] }`
	})
	lab := a.start("jitdash lab --command 'sleep 600 & puma' --duration 10m", "WEB_CONCURRENCY=0")
	lab.until(func() bool {
		escaped, _ := filepath.Glob(a.dir + "/escaped-*")
		return len(escaped) == 6
	})
	must(t, syscall.Kill(lab.pid, syscall.SIGKILL))
	a.waitUntilNothingIsLeft()
}
