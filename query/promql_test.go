package query

import (
	"flag"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/dev/fixture"
)

var update = flag.Bool("update", false, "rewrite the PromQL in testdata/promql")

// The PromQL that each exporter's fixture is asked, in discovery and in a poll, changes only on purpose.
func TestPromQLIsPinned(t *testing.T) {
	paths, _ := filepath.Glob("testdata/exporters/*.txt")
	if len(paths) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, path := range paths {
		exporter, name := fixture.Read(t, path), strings.TrimSuffix(filepath.Base(path), ".txt")
		if exporter.Native {
			continue // the embedded store holds no native histograms
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(end)
			w.Minutes, w.Scrape, w.Hosts = 10, time.Minute, w.Hosts[2:4]
			w.Hosts[1].Restarts = []int{5} // shows how a warm-up is left out
			s := &server{next: w.Store(exporter).Transport()}
			poller := discover(t, s, Options{Since: w.At(2), Warmup: 2 * time.Minute})
			got := "# Discovery\n" + listQueries(s.queries, poller.Plan())
			s.queries = nil
			poll(t, poller, end)
			got += "\n# A poll\n" + listQueries(s.queries, poller.Plan())

			golden := filepath.Join("testdata", "promql", name+".promql")
			if *update {
				if err := os.WriteFile(golden, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(golden)
			if diff := cmp.Diff(string(want), got); err != nil || diff != "" {
				t.Errorf("if the change is meant, run: go test ./query -run Pinned -update\n%v\n%s", err, diff)
			}
		})
	}
}

var unionMember = regexp.MustCompile(`(?s)label_replace\((.*?), "jitdash_term", "\d+", "", ""\)(?: or |$)`)

// listQueries lists the expressions under the times at which they were evaluated. It sorts them, since
// queries run side by side, and gives one line to those that differ only in their group.
func listQueries(queries []url.Values, plan Plan) string {
	anyGroup := strings.NewReplacer(plan.Baseline, "$group", plan.Candidate, "$group")
	byTimes := map[string]map[string]int{}
	for _, args := range queries {
		times := "at " + args.Get("time")
		if args.Has("step") {
			times = fmt.Sprintf("from %s to %s by %s", args.Get("start"), args.Get("end"), args.Get("step"))
		}
		members := unionMember.FindAllStringSubmatch(args.Get("query"), -1)
		if members == nil && args.Has("query") {
			members = [][]string{{1: args.Get("query")}}
		}
		for _, member := range members {
			if byTimes[times] == nil {
				byTimes[times] = map[string]int{}
			}
			byTimes[times][anyGroup.Replace(member[1])]++
		}
	}
	var list strings.Builder
	for _, times := range slices.Sorted(maps.Keys(byTimes)) {
		fmt.Fprintf(&list, "## %s\n", times)
		for _, expr := range slices.Sorted(maps.Keys(byTimes[times])) {
			fmt.Fprintf(&list, "%d× %s\n", byTimes[times][expr], expr)
		}
	}
	return list.String()
}
