package query

import (
	"math"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
)

// coldCandidate has the candidate's hosts restart at a minute, and take three times as long for five minutes.
func coldCandidate(minute int, hosts ...int) fixture.World {
	w := fixture.New(end)
	for _, i := range hosts {
		w.Hosts[i].Restarts, w.Hosts[i].Cold = []int{minute}, true
	}
	return w
}

func TestAWarmUpHasPercentilesThatDecideNothing(t *testing.T) {
	for kind, exporter := range map[string]fixture.Exporter{
		"histogram": fullApp(t), "summary": fixture.Read(t, "testdata/exporters/prometheus_exporter.txt"),
	} {
		options := Options{Warmup: 10 * time.Minute, Since: end.Add(-40 * time.Minute)}
		r := poll(t, discover(t, coldCandidate(20, 3, 4, 5).Store(exporter).Transport(), options), end)
		c := r.Find("total_time", "p50", "")
		cold := int(end.Add(-22*time.Minute).Sub(r.Timeline.Start) / r.Timeline.Interval)
		warm := c.Trend.Levels[1][r.Timeline.Points-1]
		if c.Live == nil || !math.IsNaN(c.Trend.Levels[1][cold]) || !(c.Live.Levels[1][cold] > 1.5*warm) {
			t.Errorf("%s: the warm p50 is %v, and the live one %+v", kind, c.Trend.Levels[1], c.Live)
		}
		if math.Abs(float64(c.Candidate)/warm-1) > 0.01 {
			t.Errorf("%s: the figure is %v, and that of warm hosts %v", kind, c.Candidate, warm)
		}
	}
}

func TestPercentilesShowBeforeTheFirstWarmUpEnds(t *testing.T) {
	w := fixture.New(end)
	for i := 3; i < 6; i++ {
		w.Hosts[i].From, w.Hosts[i].Cold = 41, true
	}
	r := poll(t, discover(t, w.Store(fullApp(t)).Transport(), Options{Warmup: 10 * time.Minute}), end)
	c := r.Find("total_time", "p50", "")
	if c == nil || !c.WarmingUp || c.Change.Known() || !(c.Live.Candidate > 1.5*c.Live.Baseline) {
		t.Errorf("p50 is %+v", c)
	}
}

func TestOneColdHostCostsNoQuery(t *testing.T) {
	transport := coldCandidate(20, 4).Store(fullApp(t)).Transport()
	poller := discover(t, transport, Options{Warmup: 10 * time.Minute})
	poll(t, poller, end)
	if read := poller.Snapshots()[0].Candidate.WarmupRoutes; len(read) > 0 {
		t.Errorf("read %v", read)
	}
}
