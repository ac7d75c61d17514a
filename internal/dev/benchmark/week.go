package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"time"

	"jitdash/internal/read/demo"
	"jitdash/model"
	"jitdash/query"
)

const (
	day = 24 * time.Hour
	// weekVariable holds a server's address, and makes this program the week's poller.
	weekVariable = "JITDASH_BENCHMARK_WEEK"
	weekPoll     = time.Hour
	podLifetime  = 6 * time.Hour
)

// week follows memory through seven days in which pods come and go. The binary
// cannot be hurried, so a child process drives its poller and model by a simulated clock.
func (b *bench) week(ctx context.Context) error {
	data, err := simulate(ctx, demo.Sized(usualFleet.hosts, 5, 8*day+time.Hour, podLifetime), 0)
	if err != nil {
		return err
	}
	server := httptest.NewServer(data.store)
	defer server.Close()
	self, err := os.Executable()
	if err != nil {
		return err
	}
	child := exec.CommandContext(ctx, self)
	child.Env, child.Stderr = append(os.Environ(), weekVariable+"="+server.URL), os.Stderr
	output, err := child.Output()
	if err != nil {
		return fmt.Errorf("poll for a week: %w", err)
	}
	var daily [7]float64
	if err := json.Unmarshal(output, &daily); err != nil {
		return err
	}
	byDay := fmt.Sprintf("by day: %.0f MiB", daily)
	b.add("RSS over a week of pod churn, last day over first", inTimes, daily[6]/daily[0], 1.1, byDay)
	return nil
}

// pollForAWeek prints the mean RSS of each day in MiB. As in the dashboard, the window is the last day.
func pollForAWeek(ctx context.Context, address string, out io.Writer) error {
	client, err := query.Connect(query.Server{Address: address, Timeout: time.Minute})
	if err != nil {
		return err
	}
	now := time.Now().Add(-7*day - 30*time.Minute)
	poller, err := query.Discover(ctx, client, query.Options{Until: now, Warmup: 10 * time.Minute})
	if err != nil {
		return err
	}
	var daily [7]float64
	for i := range daily {
		for range day / weekPoll {
			now = now.Add(weekPoll)
			if _, err := poller.Poll(ctx, now.Add(-day), now, nil); err != nil {
				return err
			}
			result := model.Compare(poller.Snapshots()[0], model.DefaultExperiment())
			if c := result.Find("ruby_time", "mean", ""); c == nil || c.Outcome != model.Better {
				return fmt.Errorf("on day %d the candidate is not faster: %v", i+1, result.Verdict.Reasons)
			}
			used, err := usageOf(os.Getpid())
			if err != nil {
				return err
			}
			daily[i] += used.rss / mib / float64(day/weekPoll)
		}
	}
	return json.NewEncoder(out).Encode(daily)
}
