//go:build integration

package rails

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"jitdash/internal/cli"
	"jitdash/internal/dev/testserver"
	"jitdash/model"
)

const token = "a-token-for-tests"

// The manual's snippets call jitdash by name, and get this binary.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "jitdash" {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		code := cli.Run(ctx, os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ()})
		stop()
		os.Exit(code)
	}
	os.Exit(m.Run())
}

// snippet returns the first block of code in the probe's manual that holds some text.
func snippet(t *testing.T, text string) string {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/probe.md")
	must(t, err)
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(manual), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("the manual has no snippet with %q", text)
	return ""
}

// app is a copy of the shop, with the environment in which its commands run.
type app struct {
	t        *testing.T
	dir, tmp string
	env      []string
}

// plainApp returns the shop as it is before anyone has heard of jitdash.
func plainApp(t *testing.T) *app {
	t.Helper()
	ruby := testserver.Tool("rails", "bin", "ruby")
	if _, err := os.Stat(ruby); err != nil {
		t.Fatalf("Rails is missing; .ci/install installs it: %v", err)
	}
	self, err := os.Executable()
	must(t, err)
	a, bin := &app{t: t, dir: t.TempDir(), tmp: t.TempDir()}, t.TempDir()
	must(t, os.CopyFS(a.dir, os.DirFS("testdata/shop")))
	must(t, os.Symlink(self, filepath.Join(bin, "jitdash")))
	gems, err := filepath.Abs("testdata/gems")
	must(t, err)
	a.env = []string{
		"PATH=" + bin + ":" + filepath.Dir(ruby) + ":/usr/bin:/bin", "HOME=" + bin, "TMPDIR=" + a.tmp,
		"LANG=C.UTF-8", "RAILS_ENV=production", "JITDASH_TOKEN=" + token, "RUBYLIB=" + gems,
	}
	return a
}

// probedApp returns the shop after the manual's first recipe.
func probedApp(t *testing.T) *app {
	t.Helper()
	a := plainApp(t)
	install, _, _ := strings.Cut(snippet(t, "jitdash probe --install"), "\n")
	a.mustRun(install)
	const place = "# The tests add the manual's lines here."
	a.edit("config/application.rb", func(text string) string {
		return strings.Replace(text, place, snippet(t, "config.yjit"), 1)
	})
	return a
}

func (a *app) edit(file string, change func(string) string) {
	a.t.Helper()
	path := filepath.Join(a.dir, file)
	text, err := os.ReadFile(path)
	must(a.t, err)
	must(a.t, os.WriteFile(path, []byte(change(string(text))), 0o600))
}

func (a *app) command(script string, env ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", "ulimit -c 0\n"+script)
	cmd.Dir, cmd.Env = a.dir, append(append([]string{}, a.env...), env...)
	return cmd
}

// run runs a shell command to its end.
func (a *app) run(script string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	cmd := a.command(script)
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // the exit code tells
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

func (a *app) mustRun(script string) string {
	a.t.Helper()
	out, errs, code := a.run(script)
	if code != 0 {
		a.t.Fatalf("%s exited %d:\n%s%s", script, code, out, errs)
	}
	return out
}

// result runs a jitdash command that prints a report, and returns its one result.
func (a *app) result(script string) (result model.Result, code int, err error) {
	out, errs, code := a.run(script + " --format json")
	var report model.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || len(report.Results) != 1 {
		return result, code, fmt.Errorf("%s exited %d with no single result:\n%s%s", script, code, out, errs)
	}
	return report.Results[0], code, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// waitFor polls until check has nothing to complain of.
func waitFor(t *testing.T, check func() error) {
	t.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(250 * time.Millisecond)
	}
}
