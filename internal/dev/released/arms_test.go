package released

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

// The release wrote this folder's recording of a simulated fleet under the experiment "arms" of its config.yaml, and
// saved.yaml from the picker. It wrote scraped.om.gz with --record, from two simulated metrics pages.
const arms = "testdata/stored/arms"

// results reports on a source, and sums up each result in a line.
func results(t *testing.T, args ...string) (lines []string) {
	t.Helper()
	out, errs, code := run(t, append([]string{"report", "--format", "json"}, args...)...)
	var report model.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || code != 0 {
		t.Fatalf("exit %d: %s%v", code, errs, err)
	}
	for _, r := range report.Results {
		lines = append(lines, fmt.Sprintf("%s against %s by %s: %s, %.0f requests, %+.0f%%",
			r.Candidate.Name, r.Baseline.Name, r.Design, r.Verdict.State, r.Candidate.Requests,
			100*r.Find("total_time", "mean", "").Change))
	}
	return lines
}

func TestStoredFilesWithArmsOpenWhole(t *testing.T) {
	config := installed(t, arms, nil)
	// The memory budget blocks both arms, and the ignored route moves their changes.
	experiment := []string{
		"yjit against interpreter by groups: undecided, 71280 requests, -19%",
		"zjit against interpreter by groups: undecided, 70740 requests, -13%",
	}
	saved := []string{
		"yjit against interp by groups: better, 71280 requests, -18%",
		"zjit against interp by groups: better, 70740 requests, -13%",
	}
	for _, c := range []struct{ args, want []string }{
		{[]string{arms + "/recording.om.gz"}, experiment},
		{[]string{"--config", config, "--experiment", "arms"}, experiment},
		{[]string{"--config", config}, saved},
		{[]string{arms + "/scraped.om.gz"}, []string{"YJIT against jit=none by groups: undecided, 1950 requests, -17%"}},
	} {
		if diff := cmp.Diff(c.want, results(t, c.args...)); diff != "" {
			t.Errorf("%v: %s", c.args, diff)
		}
	}
}

func TestRecordAppendsToTheStoredFile(t *testing.T) {
	stored, err := os.ReadFile(arms + "/scraped.om.gz")
	must(t, err)
	path := filepath.Join(t.TempDir(), "scraped.om.gz")
	must(t, os.WriteFile(path, stored, 0o600))
	const storedEnd = "2026-12-31T02:35:36Z"
	before := results(t, path, "--until", storedEnd)

	baseline, candidate := httptest.NewServer(&fixture.Page{}), httptest.NewServer(&fixture.Page{JIT: true})
	defer baseline.Close()
	defer candidate.Close()
	// The exit code is of no interest, as a few scrapes give no verdict.
	_, errs, _ := run(t, "check", baseline.URL+"/metrics", candidate.URL+"/metrics",
		"--record", path, "--scrape-interval", "1s", "--step", "1s")

	if diff := cmp.Diff(before, results(t, path, "--until", storedEnd)); diff != "" {
		t.Errorf("the stored scrapes have changed: %s", diff)
	}
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	text, err := io.ReadAll(unzipped)
	if err != nil || !strings.Contains(string(text), strings.TrimPrefix(candidate.URL, "http://")) {
		t.Errorf("the file lacks the new scrapes: %s%v", errs, err)
	}
}
