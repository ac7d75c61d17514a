package query_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/model"
	"jitdash/query"
)

// This compares two groups on a server, as jitdash report does.
func ExampleDiscover() {
	prometheus := fixture.Serve() // a simulated fleet; use your own server's URL
	defer prometheus.Close()

	ctx := context.Background()
	client, err := query.Connect(query.Server{Address: prometheus.URL})
	if err != nil {
		log.Fatal(err)
	}
	options := query.Options{Baseline: "variant=interp", Candidate: "variant=yjit", Warmup: 10 * time.Minute}
	poller, err := query.Discover(ctx, client, options)
	if err != nil {
		log.Fatal(err)
	}
	if _, err := poller.Poll(ctx, poller.Plan().Since, time.Now(), nil); err != nil {
		log.Fatal(err)
	}
	for _, snapshot := range poller.Snapshots() {
		result := model.Compare(snapshot, model.DefaultExperiment())
		mean := result.Find(result.Verdict.Measure, "mean", "")
		fmt.Printf("%s: %s %+.0f%%\n", result.Verdict.State.Headline(), mean.Label, 100*mean.Change)
	}
	// Output: FASTER: Total mean -18%
}
