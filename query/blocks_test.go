package query

import (
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/tsdb/chunkenc"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// longWorld is just long enough for its old steps to be read in blocks.
func longWorld() fixture.World {
	w := fixture.New(end)
	w.Minutes, w.Scrape, w.Hosts = 340, 2*w.Scrape, w.Hosts[1:5]
	return w
}

func pollBetween(t *testing.T, p *Poller, w fixture.World, from, to int) *model.Snapshot {
	t.Helper()
	if _, err := p.Poll(t.Context(), w.At(from), w.At(to), nil); err != nil {
		t.Fatal(err)
	}
	return p.Snapshots()[0]
}

// stepByStep loads a long window as one that was watched while it grew, which has no blocks.
func stepByStep(t *testing.T, s *server, w fixture.World) *model.Snapshot {
	t.Helper()
	p := discover(t, s, Options{Warmup: 7 * w.Scrape})
	pollBetween(t, p, w, 5, 5+longWindow-1)
	snapshot := pollBetween(t, p, w, 5, w.Minutes)
	if !p.fetcher.spread.Empty() {
		t.Fatal("the steps to compare with were read in blocks")
	}
	return snapshot
}

func TestBlocksAreUsedOnlyWhereTheyEqualTheirSteps(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(*fixture.Host)
		unusual int // a minute that must be read alone
	}{
		"steady":            {func(*fixture.Host) {}, 330},
		"cold restart":      {func(h *fixture.Host) { h.Restarts, h.Cold = []int{101}, true }, 102},
		"host joins":        {func(h *fixture.Host) { h.From, h.Cold = 150, true }, 151},
		"host leaves":       {func(h *fixture.Host) { h.To = 202 }, 206},
		"scrapes missed":    {func(h *fixture.Host) { h.Gap = [2]int{57, 66} }, 66},
		"a long, slow tail": {func(h *fixture.Host) { h.Slowdown = 3 }, 100},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := longWorld()
			c.change(&w.Hosts[3])
			s := &server{next: w.Store(app(t, usualTarget)).Transport()}
			p := discover(t, s, Options{Warmup: 7 * w.Scrape})
			got, want := pollBetween(t, p, w, 5, w.Minutes), stepByStep(t, s, w)
			// Counters hold whole requests, so that a step may be one off on each host.
			if diff := cmp.Diff(window(want), window(got), cmpopts.EquateApprox(0, 2)); diff != "" {
				t.Errorf("blocks differ from steps:\n%.2000s", diff)
			}
			inBlock := func(minute int) bool { return p.fetcher.spread.Has(got.StepAt(w.At(minute))) }
			if inBlock(c.unusual) || inBlock(30) == (name == "a long, slow tail") {
				t.Errorf("in a block: minute %d %v, minute 30 %v", c.unusual, inBlock(c.unusual), inBlock(30))
			}
		})
	}
}

func TestZoomingInReadsBlocksStepByStep(t *testing.T) {
	w := longWorld()
	p := discover(t, w.Store(app(t, usualTarget)).Transport(), Options{})
	whole := pollBetween(t, p, w, 5, w.Minutes)
	shown, hidden := whole.StepAt(w.At(250)), whole.StepAt(w.At(100))
	if !p.fetcher.spread.Has(shown) {
		t.Fatal("nothing was read in blocks")
	}
	pollBetween(t, p, w, 240, w.Minutes)
	if spread := p.fetcher.spread; spread.Has(shown) || !spread.Has(hidden) {
		t.Errorf("in a block: the step shown %v, the step not shown %v", spread.Has(shown), spread.Has(hidden))
	}
}

func TestTheVerdictComesBeforeTheDetailsAndDoesNotChange(t *testing.T) {
	w := longWorld()
	cpu := fixture.Parse(t, `target job="shop",instance="$host:9394"
		counter ruby_jitdash_process_cpu_seconds_total{worker="0",role="worker"} ruby`)
	store := w.Store(fixture.Read(t, "testdata/exporters/probe.txt"), cpu).Transport()
	p := discover(t, store, Options{Warmup: 7 * w.Scrape})
	var early []model.Result
	hadDetails := true
	_, err := p.Poll(t.Context(), w.At(5), end, func(done float64) {
		s := p.Snapshots()[0]
		r := model.Compare(s, model.DefaultExperiment())
		if done == 1 {
			early, hadDetails = append(early, r), s.Baseline.Routes["topics#show"][fleet.RubyTime].Buckets[0].Count.Has(s.From)
			if cpu := s.Baseline.Hosts["app-2:9394"].Processes["0"].Signals[fleet.CPU]; !cpu.Has(s.From) {
				t.Error("the verdict came before the CPU time")
			}
		} else if r.Verdict.State != model.Unknown {
			t.Errorf("%s at %v of the history", r.Verdict.State, done)
		}
	})
	if err != nil || len(early) != 1 {
		t.Fatal(err, len(early))
	}
	got := p.Snapshots()[0]
	whole := model.Compare(got, model.DefaultExperiment())
	if !cmp.Equal(early[0].Verdict, whole.Verdict) || !cmp.Equal(early[0].Checks, whole.Checks) {
		t.Errorf("before the details: %v\nafter: %v", early[0].Verdict, whole.Verdict)
	}
	if whole.Verdict.State != model.Better || hadDetails {
		t.Errorf("%v; Ruby time had its old buckets before the verdict: %v", whole.Verdict, hadDetails)
	}
	want := stepByStep(t, &server{next: store}, w)
	if diff := cmp.Diff(window(want), window(got), cmpopts.EquateApprox(0, 2)); diff != "" {
		t.Errorf("read in two parts:\n%.2000s", diff)
	}
}

// Long replies are stored as they come, so that a failure finds some steps half read.
func TestALongReadThatFailsIsMadeGood(t *testing.T) {
	w := longWorld()
	store := w.Store(app(t, usualTarget, rss, "counter process_cpu_seconds_total ruby")).Transport()
	want := window(pollBetween(t, discover(t, store, Options{}), w, 5, w.Minutes))
	for _, failing := range []string{"process_resident", "process_cpu", "sum by (controller,action) (", "le) (rails"} {
		s := &server{next: store}
		p := discover(t, s, Options{})
		pollBetween(t, p, w, 300, w.Minutes)
		s.intercept = func(args url.Values, _ func() string) (int, string) {
			if query := args.Get("query"); strings.Contains(query, failing) && !strings.Contains(query, "sum(count_over") {
				return 503, "overloaded"
			}
			return 0, ""
		}
		_, err := p.Poll(t.Context(), w.At(5), end, nil)
		if err == nil || len(result.Faults(p.Snapshots()[0].Findings)) == 0 {
			t.Fatalf("a failure of %s went unseen", failing)
		}
		s.intercept = nil
		got := pollBetween(t, p, w, 5, w.Minutes)
		diff := cmp.Diff(want, window(got), cmpopts.EquateApprox(0, 2))
		if diff != "" || len(result.Faults(got.Findings)) > 0 {
			t.Errorf("after a failure of %s: %v\n%.2000s", failing, result.Faults(got.Findings), diff)
		}
	}
}

func TestTheSweepGetsPastTheStartOfASlidingWindow(t *testing.T) {
	w := longWorld()
	p := discover(t, w.Store(app(t, usualTarget)).Transport(), Options{})
	swept := map[int64]bool{}
	for from := 5; from < 200; from += sweepEvery {
		s := pollBetween(t, p, w, from, from+120)
		turn := p.nextSweep()
		swept[(turn.From-s.From)/60] = true
	}
	if !swept[0] || !swept[1] {
		t.Errorf("of the window's two hours, the sweep was in %v", swept)
	}
}

func TestOldCountsWithoutSumsAreFoundInEveryStep(t *testing.T) {
	w := longWorld()
	whole := w.Store(app(t, usualTarget))
	for name, routes := range map[string][]string{"none": nil, "one route": {"users"}, "all": {"users", "topics"}} {
		store := copyWithout(t, whole, func(l labels.Labels, at time.Time) bool {
			ofRoute := strings.HasSuffix(l.Get("__name__"), "_sum") && slices.Contains(routes, l.Get("controller"))
			return ofRoute && l.Get("instance") == "app-4:80" && at.After(w.At(100)) && at.Before(w.At(125))
		})
		s := &server{next: store.Transport()}
		got := pollBetween(t, discover(t, s, Options{Warmup: 7 * w.Scrape}), w, 5, w.Minutes)
		missing := func(s *model.Snapshot) fleet.Span {
			return s.Candidate.Hosts["app-4:80"].Signals[fleet.SumsMissing].Extent()
		}
		if want := missing(stepByStep(t, s, w)); missing(got) != want || (want.Steps() > 0) != (routes != nil) {
			t.Errorf("%s: sums are missing in %v, want %v", name, missing(got), want)
		}
	}
}

func copyWithout(t *testing.T, from *embedded.Store, drop func(labels.Labels, time.Time) bool) *embedded.Store {
	t.Helper()
	querier, err := from.Queryable().Querier(math.MinInt64, math.MaxInt64)
	if err != nil {
		t.Fatal(err)
	}
	defer querier.Close()
	to := embedded.New()
	for all := querier.Select(t.Context(), true, nil); all.Next(); {
		series := to.Series(all.At().Labels())
		for it := all.At().Iterator(nil); it.Next() != chunkenc.ValNone; {
			if ms, v := it.At(); !drop(all.At().Labels(), time.UnixMilli(ms)) {
				series.Append(ms, v)
			}
		}
	}
	return to
}

func TestBlocksHideNoRareStalls(t *testing.T) {
	w := longWorld()
	w.Serves = func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		if !now.Candidate || now.Minute < 100 || now.Minute >= 200 {
			return usual
		}
		stalled := usual[0]
		stalled.PerSecond, stalled.Ruby = 9*0.0025, 5
		return append(usual, stalled)
	}
	exporter := fixture.Parse(t, "target "+usualTarget+`
		histogram rails_request_duration_seconds{controller="$controller",action="$action"} total le=0.1,1`)
	p := discover(t, w.Store(exporter).Transport(), Options{})
	s := pollBetween(t, p, w, 5, w.Minutes)
	buckets := s.Candidate.Routes["topics#show"][fleet.TotalTime].Buckets
	all, _ := buckets[2].Count.Sum(fleet.Between(s.From, s.To))
	quick, _ := buckets[1].Count.Sum(fleet.Between(s.From, s.To))
	if want := 2 * 9 * 0.0025 * 100 * 60; !near(model.Number(all-quick), want, 2) {
		t.Errorf("%v requests stalled, want %v", all-quick, want)
	}
	if spread := p.fetcher.spread; spread.Has(s.StepAt(w.At(150))) || !spread.Has(s.StepAt(w.At(50))) {
		t.Error("the steps with stalls must be read one by one, and only those")
	}
}
