//go:build integration

package lab_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"jitdash/internal/cli"
	"jitdash/internal/dev/testserver"
	"jitdash/internal/read/lab"
	"jitdash/model"
)

// run runs jitdash, with no config file, and returns its one result.
func run(t *testing.T, args ...string) (model.Result, error) {
	t.Helper()
	var out, stderr bytes.Buffer
	streams := cli.Streams{Out: &out, Err: &stderr, Environ: []string{"XDG_CONFIG_HOME=" + t.TempDir()}}
	if code := cli.Run(t.Context(), append(args, "--format", "json"), streams); code != 0 {
		return model.Result{}, fmt.Errorf("%v exited %d: %s", args, code, &stderr)
	}
	var report model.Report
	if err := json.Unmarshal(out.Bytes(), &report); err != nil || len(report.Results) != 1 {
		t.Fatalf("%v printed no single result (%v):\n%s", args, err, &out)
	}
	return report.Results[0], nil
}

// watch asks a server for reports, with no selectors, until one passes the check.
func watch(t *testing.T, url string, check func(model.Result) error, flags ...string) (result model.Result) {
	t.Helper()
	args := append([]string{"report", url, "--step", lab.Step.String(), "--warmup", lab.Warmup.String()}, flags...)
	waitFor(t, func() (err error) {
		if result, err = run(t, args...); err == nil {
			err = check(result)
		}
		if err != nil {
			time.Sleep(lab.Step)
		}
		return err
	})
	return result
}

func serve(t *testing.T, options lab.Options) (*lab.Lab, string) {
	t.Helper()
	l, store := start(t, "4.0", options)
	server := httptest.NewServer(store)
	t.Cleanup(server.Close)
	return l, server.URL
}

func yjitIsBetter(r model.Result) error {
	baseline, candidate := r.JIT.Baseline, r.JIT.Candidate
	got := fmt.Sprintf("%s: %d hosts %s, %d hosts %s %s",
		r.Verdict.State, r.Baseline.Hosts, baseline.State, r.Candidate.Hosts, candidate.Name, candidate.State)
	if want := "better: 3 hosts off, 3 hosts YJIT on"; got != want {
		return fmt.Errorf("got %q, want %q, because %v", got, want, r.Verdict.Reasons)
	}
	return nil
}

func hasNote(r model.Result, code string, severity model.Standing, text string) error {
	if !slices.ContainsFunc(r.Notes, func(n model.Finding) bool {
		return n.Code == code && n.Standing == severity && strings.Contains(n.Text, text)
	}) {
		return fmt.Errorf("no %s %s about %q in %+v", code, severity, text, r.Notes)
	}
	return nil
}

func TestLabCommandCallsYJITBetterAndItsRecordingAgrees(t *testing.T) {
	recording := filepath.Join(t.TempDir(), "lab.om.gz")
	live, err := run(t, "lab", "--ruby", testserver.Ruby(t, "4.0"), "--duration", "90s", "--record", recording)
	if err != nil {
		t.Fatal(err)
	}
	if err := yjitIsBetter(live); err != nil {
		t.Error(err)
	}
	replayed, err := run(t, "report", recording)
	if err != nil {
		t.Fatal(err)
	}
	wantSameChange(t, live, replayed, 0.001)
}

func TestEachArmRunsItsOwnJIT(t *testing.T) {
	var out, stderr bytes.Buffer
	streams := cli.Streams{Out: &out, Err: &stderr, Environ: []string{"XDG_CONFIG_HOME=" + t.TempDir()}}
	const arms = "zjit, yjit --yjit-mem-size=48"
	args := []string{"lab", "--ruby", testserver.Ruby(t, "4.0"), "--jit", arms, "--duration", "1s", "--format", "json"}
	var report model.Report
	if code := cli.Run(t.Context(), args, streams); code != 0 || json.Unmarshal(out.Bytes(), &report) != nil {
		t.Fatalf("exit %d: %s", code, &stderr)
	}
	var got []string
	for _, r := range report.Results {
		got = append(got, fmt.Sprintf("%s: %s on %d hosts, best %t", r.Arm, r.JIT.Candidate.Name, r.Candidate.Hosts, *r.Best))
	}
	want := []string{"yjit mem-size=48: YJIT on 3 hosts, best false", "zjit: ZJIT on 3 hosts, best false"}
	if !slices.Equal(got, want) || report.Results[0].JIT.Candidate.Budget.Limit != 48<<20 {
		t.Errorf("got %q, with the budget %+v", got, report.Results[0].JIT.Candidate.Budget)
	}
}

func TestAShortRunHasNoVerdict(t *testing.T) {
	r, err := run(t, "lab", "--ruby", testserver.Ruby(t, "4.0"), "--jit", "zjit",
		"--duration", "1s", "--max-memory-increase", "500%")
	if err != nil || r.Verdict.State != model.Undecided || r.JIT.Candidate.Name != "ZJIT" {
		t.Errorf("error %v, verdict %+v, JIT %q", err, r.Verdict, r.JIT.Candidate.Name)
	}
}

func wantSameChange(t *testing.T, a, b model.Result, within float64) {
	t.Helper()
	first, second := a.Find("ruby_time", "mean", "").Change, b.Find("ruby_time", "mean", "").Change
	t.Logf("Ruby time changed by %.4f and %.4f", first, second)
	if !(math.Abs(float64(first-second)) <= within) {
		t.Errorf("they are more than %v apart", within)
	}
}

func TestRealPrometheusAgreesAndASegfaultRaisesTheAlarm(t *testing.T) {
	l, own := serve(t, lab.Options{})
	var targets []string
	for _, server := range l.Servers() {
		targets = append(targets, server.Metrics)
	}
	prometheus := testserver.Scrape(t, testserver.Prometheus3, "forum", targets...).URL

	scraped := watch(t, prometheus, yjitIsBetter)
	since, until := scraped.Window.Start.Format(time.RFC3339), scraped.Window.End.Format(time.RFC3339)
	stored := watch(t, own, func(model.Result) error { return nil }, "--since", since, "--until", until)
	wantSameChange(t, scraped, stored, 0.03)
	watch(t, own, yjitIsBetter)

	victim := l.Servers()[1]
	worker := workerOf(t, victim)
	if err := syscall.Kill(worker, syscall.SIGSEGV); err != nil {
		t.Fatal(err)
	}
	for url, host := range map[string]string{own: "host-2", prometheus: victim.Metrics} {
		r := watch(t, url, func(r model.Result) error { return hasNote(r, "crash", model.Alarm, host) })
		crashes := r.Find("crashes", "count", "")
		if crashes.Baseline != 0 || crashes.Candidate != 1 || r.Verdict.State == model.Better {
			t.Errorf("%s: %v crashes against %v, and %s", host, crashes.Candidate, crashes.Baseline, r.Verdict.State)
		}
	}
	if workerOf(t, victim) == worker {
		t.Error("the worker was not replaced")
	}
}

func TestTinyBudgetIsDiagnosedAsExhausted(t *testing.T) {
	_, url := serve(t, lab.Options{JITOptions: []string{"--yjit-mem-size=1"}})
	r := watch(t, url, func(r model.Result) error {
		return hasNote(r, "jit_budget_exhausted", model.Warning, "3 of 3 workers")
	})
	if budget := r.JIT.Candidate.Budget; budget.Limit != 1<<20 || budget.Assumed {
		t.Errorf("the budget is %+v", budget)
	}
	if advice := r.JIT.Findings[0].Remedy; !strings.Contains(advice, "--yjit-mem-size=") {
		t.Errorf("the advice is %q", advice)
	}
}
