package acceptance

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// splitHost simulates the probe's page on a host of four workers, for 100 minutes. Each worker serves 5 requests a
// second. With the JIT it takes 25% less time, once warm, and 220 MiB in place of 200.
type splitHost struct {
	shares  map[int]int // from each minute on, how many workers have the JIT
	crashes map[int]int // at each minute, the slot whose worker crashes
	fuse    int         // the minute at which it blows, if any
	late    int         // the seconds into its minute at which each of those happens
	load    float64     // on the JIT's workers from minute 60, if not the same as on the others
}

func (h splitHost) play(store *embedded.Store, name string) {
	const scrape = 30
	type worker struct {
		jit            string
		born, switched float64
	}
	start := time.Date(2027, 3, 2, 10, 0, 0, 0, time.UTC)
	workers, counters, share := [4]worker{}, map[[2]string]float64{}, 0
	for second := 0; second < 100*60; second += scrape {
		now, minute := float64(start.Unix())+float64(second), -1
		if second%60 == h.late {
			minute = second / 60
		}
		emit := func(metric, pairs string, value float64) {
			set := append(strings.Fields(pairs), "__name__", "jitdash_"+metric, "job", "shop", "instance", name)
			store.Append(labels.FromStrings(set...), int64(now+7)*1000, value)
		}
		if next, changed := h.shares[minute]; changed {
			share = next
		}
		blown, place := 0.0, "none"
		if h.fuse > 0 && second >= 60*h.fuse {
			blown, place = float64(start.Unix())+60*float64(h.fuse), "app/models/user.rb:12"
		}
		for rank, slot := range []int{1, 2, 3, 0} {
			w, jit := &workers[slot], map[bool]string{true: "yjit", false: "none"}[rank < share && blown == 0]
			if second == 0 {
				*w = worker{jit, now - 8*3600, 0}
			} else if w.jit != jit {
				*w = worker{jit, now - float64(4*rank), 1}
			}
			deaths := [2]string{"worker_deaths_total", "signal unknown jit " + jit}
			counters[deaths] += 0
			if crashed, found := h.crashes[minute]; found && crashed == slot {
				counters[deaths]++
				*w = worker{jit, now, 0}
			}
			on, requests, each := 0.0, 5.0*scrape, 0.04
			if jit == "yjit" {
				on, each = 1, map[bool]float64{true: 0.03, false: 0.08}[now-w.born > 300]
				if h.load > 0 && second >= 3600 {
					requests *= h.load
				}
			}
			own := fmt.Sprintf("worker %d role worker jit %s", slot, jit)
			counters[[2]string{"requests_total", "status 2xx jit " + jit}] += requests
			counters[[2]string{"process_cpu_seconds_total", own}] += requests * each
			for _, timer := range []string{"request_cpu_seconds", "request_duration_seconds"} {
				counters[[2]string{timer + "_count", "route a#show jit " + jit}] += requests
				counters[[2]string{timer + "_sum", "route a#show jit " + jit}] += requests * each
			}
			emit("process_pss_bytes", own, (200+20*on)*(1<<20))
			emit("process_start_time_seconds", own, w.born)
			emit("jit_enabled", own, on)
			emit("info", own+" ruby_version 3.4.8", 1)
			emit("split_info", own+" setting yjit:"+strconv.Itoa(25*share)+"%", 1)
			emit("split_switched", own, w.switched)
			emit("fuse_blown_time_seconds", own+" location "+place, blown)
		}
		emit("host_memory_limit_bytes", "", 4<<30)
		emit("host_memory_used_bytes", "", 1<<30)
		for series, value := range counters {
			emit(series[0], series[1], value)
		}
	}
}

func splitReport(t *testing.T, hosts ...splitHost) (r model.Result, events string) {
	t.Helper()
	store := embedded.New()
	for i, h := range hosts {
		h.play(store, fmt.Sprint("web-", i+1))
	}
	r = report(t, fixture.File(t, store)).Results[0]
	for _, e := range r.Events {
		if e.Kind != "verdict" {
			events += e.Kind + " "
		}
	}
	return r, strings.TrimSpace(events)
}

func TestAnyShareGivesTheSameComparison(t *testing.T) {
	for name, c := range map[string]struct {
		shares        []map[int]int // of each host
		events, comes string
	}{
		"1 of 4":            {[]map[int]int{{0: 1}}, "", "yjit:25%, which comes to 1 of 4 workers"},
		"3 of 4":            {[]map[int]int{{0: 3}}, "", "3 of 4"},
		"up":                {[]map[int]int{{0: 1, 50: 3}}, "switch", "3 of 4"},
		"down":              {[]map[int]int{{0: 3, 50: 1}}, "switch", "1 of 4"},
		"to all and back":   {[]map[int]int{{0: 1, 30: 4, 45: 2}}, "switch switch", "2 of 4"},
		"to none and back":  {[]map[int]int{{0: 2, 30: 0, 45: 2}}, "switch switch", "2 of 4"},
		"off on one of two": {[]map[int]int{{0: 1}, {0: 2, 50: 0}}, "switch", "yjit:0%, which comes to 0 of 4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var hosts []splitHost
			for _, shares := range c.shares {
				hosts = append(hosts, splitHost{shares: shares})
			}
			r, events := splitReport(t, hosts...)
			if r.Design != "workers" || r.Verdict.State != model.Better || events != c.events {
				t.Errorf("%s, %s, events %q: %q", r.Design, r.Verdict.State, events, r.Verdict.Reasons)
			}
			for measure, want := range map[string]float64{
				"ruby_time": -0.25, "cpu_per_request": -0.25, "cpu": -0.25, "memory": 0.1, "throughput": 0,
			} {
				if got := find(t, r, measure, "mean", "").Change; !near(got, want, 0.02) {
					t.Errorf("%s changed by %.3f, want %.3f", measure, got, want)
				}
			}
			if memory := find(t, r, "memory", "mean", "").Baseline; !near(memory/(1<<20), 800, 1) {
				t.Errorf("a host without the JIT takes %.0f MiB", memory/(1<<20))
			}
			for _, note := range r.Notes {
				if note.Standing.NeedsAttention() && note.Code != "age_gap" ||
					note.Code == "split_share" && !strings.Contains(note.Text, c.comes) {
					t.Errorf("%s: %s", note.Code, note.Text)
				}
			}
		})
	}
}

func TestTheMemoryLimitIsKnownUntilASplitHasEnded(t *testing.T) {
	store := embedded.New()
	splitHost{shares: map[int]int{0: 2, 50: 0}, late: 30}.play(store, "web-1")
	file, compared := fixture.File(t, store), 0
	for minute := 50; minute < 54; minute++ {
		r := report(t, file, "--until", fmt.Sprintf("2027-03-02T10:%d:00Z", minute)).Results[0]
		if r.Alone() {
			break
		}
		compared++
		if r.Trade == nil || r.Trade.Room == nil || !near(model.Number(r.Trade.Room.More/(1<<20)), 80, 1) {
			t.Errorf("at minute %d, the trade is %+v: %q", minute, r.Trade, r.Verdict.Reasons)
		}
	}
	if compared < 2 {
		t.Errorf("only %d of the minutes had both groups", compared)
	}
}

func TestHarmIsJudgedForEachWorker(t *testing.T) {
	for name, c := range map[string]struct {
		host    splitHost
		blocked string
	}{
		"3 of 4 crash three times as often": {splitHost{
			shares: map[int]int{0: 3}, crashes: map[int]int{10: 0, 20: 1, 40: 2, 50: 3},
		}, ""},
		"1 of 4 crashes as often as the rest": {splitHost{
			shares: map[int]int{0: 1}, crashes: map[int]int{10: 0, 40: 1},
		}, "crashes"},
		"3 of 4 serve almost nothing": {splitHost{shares: map[int]int{0: 1, 40: 3}, load: 0.02}, "starved"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, _ := splitReport(t, c.host)
			blocking := r.Blocking()
			if (len(blocking) == 0) != (c.blocked == "") ||
				c.blocked != "" && !slices.ContainsFunc(blocking, func(f model.Finding) bool { return f.Code == c.blocked }) {
				t.Errorf("%s, want it blocked by %q: %q", r.Verdict.State, c.blocked, r.Verdict.Reasons)
			}
		})
	}
}

func TestABlownFuseIsARollBack(t *testing.T) {
	blown := func(share int) splitHost {
		return splitHost{shares: map[int]int{0: share}, crashes: map[int]int{57: 1, 58: 1, 59: 1}, fuse: 60}
	}
	for name, hosts := range map[string][]splitHost{
		"on the only host": {blown(1)}, "at 100%": {blown(4)}, "on one of two": {blown(2), {shares: map[int]int{0: 2}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r, events := splitReport(t, hosts...)
			const want = "The fuse blew on web-1: the JIT's workers kept crashing at app/models/user.rb:12"
			if r.Verdict.State != model.Worse || r.Verdict.Reasons[0] != want || strings.Count(events, "fuse") != 1 ||
				strings.Trim(strings.NewReplacer("crash", "", "fuse", "").Replace(events), " ") != "" {
				t.Errorf("%s, events %q: %q", r.Verdict.State, events, r.Verdict.Reasons)
			}
		})
	}
}
