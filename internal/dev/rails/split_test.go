//go:build integration

package rails

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"jitdash/model"
)

// measureUnderLoad compares the groups behind each list of hosts at once, while every host is visited.
func (a *app) measureUnderLoad(length time.Duration, fleets ...[]*server) []model.Result {
	a.t.Helper()
	results, errs := make([]model.Result, len(fleets)), make([]error, len(fleets))
	var reports sync.WaitGroup
	for i, hosts := range fleets {
		reports.Go(func() {
			results[i], _, errs[i] = a.result(fmt.Sprint("jitdash report ", pagesOf(hosts),
				" --scrape-interval 1s --step 2s --warmup 0 --host-spread 2.5% --duration ", length))
		})
	}
	end := time.Now().Add(length + 2*time.Second)
	for _, hosts := range slices.Repeat(fleets, 3) { // three visitors each
		reports.Go(func() {
			for i := 0; time.Now().Before(end); i++ {
				_, _, _ = hosts[i%len(hosts)].fetch("/search?q=lamp", http.Header{}) // the reports tell of failures
			}
		})
	}
	reports.Wait()
	for _, err := range errs {
		must(a.t, err)
	}
	return results
}

func TestSplitWorkersAgreeWithWholeHosts(t *testing.T) {
	a := probedApp(t)
	setting := strings.TrimSpace(snippet(t, "JITDASH_SPLIT"))
	setting, _, _ = strings.Cut(setting, " ")
	split, placebo := a.serve("puma", setting, "PRELOAD=1"), a.serve("puma", "JITDASH_SPLIT=none")
	whole := []*server{a.serve("puma", jitOf(0), "PRELOAD=1"), a.serve("puma", jitOf(1), "PRELOAD=1")}
	for _, host := range append(whole, split, placebo) {
		host.expect(map[string]float64{running: 3})
		for range 60 {
			host.get("/search?q=lamp")
		}
	}
	var results []model.Result
	var changes [3]model.Comparison
	// A busy machine takes longer to serve the thousand requests that an interval needs.
	bounded := func() bool { return results != nil && (changes[0].Low + changes[1].Low + changes[2].Low).Known() }
	for length := 40 * time.Second; !bounded(); length *= 2 {
		if length > 3*time.Minute {
			t.Fatalf("no intervals: %v, %v, %v", results[0].Verdict, results[1].Verdict, results[2].Verdict)
		}
		results = a.measureUnderLoad(length, []*server{split}, whole, []*server{placebo})
		for i, r := range results {
			c := r.Find("ruby_time", "mean", "")
			changes[i] = *c
			t.Logf("%s, %s: %.3f (%.3f to %.3f) %q", r.Design, r.Verdict.State, c.Change, c.Low, c.High, r.Verdict.Reasons)
		}
	}
	if got := fmt.Sprint(results[0].Design, results[1].Design, results[2].Design); got != "workersgroupsworkers" {
		t.Errorf("the designs are %s", got)
	}
	halves, hosts := changes[0], changes[1]
	if halves.Low > hosts.High || hosts.Low > halves.High || halves.Change > -0.1 {
		t.Error("split workers and whole hosts do not show the same gain")
	}
	if jit, memory := results[0].JIT, results[0].Find("memory", "mean", ""); jit.Baseline.State != "off" ||
		jit.Candidate.State != "on" || memory == nil || !memory.Change.Known() {
		t.Errorf("the halves have the JITs %+v and the memory %+v", jit, memory)
	}
	if state := results[2].Verdict.State; state != model.Undecided && state != model.NoChange {
		t.Errorf("two halves without a JIT are %s", state)
	}
}
