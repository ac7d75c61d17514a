package query

import (
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query/internal/batch"
)

func fullApp(t *testing.T, more ...string) fixture.Exporter {
	t.Helper()
	return app(t, usualTarget+`,namespace="shop",pod="$host"`, slices.Concat([]string{
		`summary rails_db_runtime_seconds{controller="$controller",action="$action"} io`,
		`counter rails_requests_total{status="$status"} requests`,
		`counter process_cpu_seconds_total{pid="$pid"} ruby`,
	}, more, []string{
		`target job="kubelet",namespace="shop",pod="$host"`,
		`gauge container_memory_working_set_bytes{container="web"} memory`,
	})...)
}

// window returns the part of a snapshot that a comparison reads.
func window(s *model.Snapshot) map[string][]float64 {
	flat := map[string][]float64{}
	add := func(name string, series *fleet.Series) {
		for step := s.From; step < s.To; step++ {
			if series.Has(step) {
				flat[name] = append(flat[name], float64(step), series.At(step))
			}
		}
	}
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		for name, route := range g.Routes {
			for m, timing := range route {
				add(g.Name+name+string(m)+" count", timing.Count)
				add(g.Name+name+string(m)+" sum", timing.Sum)
				for _, b := range timing.Buckets {
					add(g.Name+name+string(m)+strconv.FormatFloat(b.Upper, 'g', -1, 64), b.Count)
				}
			}
		}
		for name, host := range g.Hosts {
			for signal, series := range host.Signals {
				add(name+string(signal), series)
			}
			for id, process := range host.Processes {
				for signal, series := range process.Signals {
					add(name+id+string(signal), series)
				}
			}
			for step := s.From; step < s.To; step++ {
				if s.Warming(host, step) {
					flat[name+" warming"] = append(flat[name+" warming"], float64(step))
				}
			}
		}
	}
	return flat
}

func TestIncrementalPollingEqualsAFreshLoad(t *testing.T) {
	for name, more := range map[string][]string{
		"by counters": nil, "by start time": {"gauge process_start_time_seconds start"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(end)
			w.Minutes = 70
			w.Hosts[0].Restarts = []int{22, 27}
			w.Hosts[1].Gap = [2]int{30, 37}
			w.Hosts[3].To, w.Hosts[4].Gap = 33, [2]int{20, 42}
			w.Hosts = append(w.Hosts, fixture.Host{Name: "app-7", Candidate: true, Group: "yjit", From: 34})
			w.Routes = append(w.Routes, fixture.Route{Controller: "new", Action: "show", PerSecond: 1, Ruby: 0.01, From: 40})
			var samples []fixture.Sample
			w.Play(fullApp(t, more...), func(s fixture.Sample) { samples = append(samples, s) })
			// Every sample is a little late, and one host's are held up for eight minutes.
			arrival := func(s fixture.Sample) time.Time {
				if s.Labels.Get("pod") == "app-3" && s.Time.After(w.At(45)) && s.Time.Before(w.At(53)) {
					return w.At(53)
				}
				return s.Time.Add(40 * time.Second)
			}
			slices.SortStableFunc(samples, func(a, b fixture.Sample) int { return arrival(a).Compare(arrival(b)) })
			store := embedded.New()
			deliver := func(now time.Time) {
				for ; len(samples) > 0 && !arrival(samples[0]).After(now); samples = samples[1:] {
					store.Append(samples[0].Labels, samples[0].Time.UnixMilli(), samples[0].Value)
				}
			}

			options := Options{Since: w.At(5), Until: w.At(15), Warmup: 6 * time.Minute}
			deliver(options.Until)
			watching := discover(t, store.Transport(), options)
			for now := options.Until; !now.After(end); now = now.Add(45 * time.Second) {
				if deliver(now); now.Before(w.At(56)) || now.After(w.At(64)) { // the laptop sleeps
					poll(t, watching, now)
				}
			}
			deliver(end.Add(time.Hour))
			poll(t, watching, end)
			options.Until = end
			fresh := discover(t, store.Transport(), options)
			poll(t, fresh, end)

			want := window(fresh.Snapshots()[0])
			if diff := cmp.Diff(want, window(watching.Snapshots()[0]), cmpopts.EquateApprox(0, 1e-9)); diff != "" {
				t.Error(diff)
			}
			for _, needed := range []string{
				"app-1:80 warming", "app-7:80 warming", "app-7:80host_memory", "app-3:80errors", "yjitnew#showruby_time sum",
			} {
				if want[needed] == nil {
					t.Errorf("the data has no %s", needed)
				}
			}
			if want["app-2:80 warming"] != nil {
				t.Error("a gap in scrapes was taken for a restart")
			}
		})
	}
}

func TestWarmUpIsLeftOut(t *testing.T) {
	for name, c := range map[string]struct {
		host fixture.Host
		more []string
	}{
		"counter reset": {host: fixture.Host{Restarts: []int{20}}},
		"first sample":  {host: fixture.Host{From: 20}},
		"start time":    {fixture.Host{Restarts: []int{20}}, []string{"gauge process_start_time_seconds start"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := fixture.New(end)
			w.Hosts[4].From, w.Hosts[4].Restarts, w.Hosts[4].Cold = c.host.From, c.host.Restarts, true
			transport := w.Store(fullApp(t, c.more...)).Transport()
			for warmup, right := range map[time.Duration]bool{10 * time.Minute: true, 0: false} {
				r := poll(t, discover(t, transport, Options{Warmup: warmup}), end)
				mean, p90 := r.Find("ruby_time", "mean", "").Change, r.Find("total_time", "p90", "topics#show").Change
				if math.Abs(float64(mean)+0.25) < 0.002 != right || math.Abs(float64(p90)+0.1875) < 0.002 != right {
					t.Errorf("with a warm-up of %v: mean %v, p90 %v", warmup, mean, p90)
				}
			}
		})
	}
}

func TestARefreshCostsTheSameForEveryFleet(t *testing.T) {
	var counts []int
	for _, size := range []int{1, 8} {
		w := manyRoutes(fixture.New(end), 3*size)
		w.Scrape = time.Minute
		for i := 6; i < 6*size; i++ {
			w.Hosts = append(w.Hosts, w.Hosts[i%6])
			w.Hosts[i].Name = "more-" + strconv.Itoa(i)
		}
		s := &server{next: w.Store(fullApp(t)).Transport()}
		poller := discover(t, s, Options{Until: w.At(40)})
		poll(t, poller, w.At(40))
		s.queries = nil
		poll(t, poller, w.At(41))
		for _, query := range s.queries {
			start, err := strconv.ParseInt(query.Get("start"), 10, 64)
			if err == nil && start < w.At(41-reread).Unix() && !strings.Contains(query.Get("query"), "sum(count_over_time") {
				t.Errorf("a refresh asked from %v", time.Unix(start, 0))
			}
		}
		counts = append(counts, len(s.queries))
		s.queries = nil
		changed, err := poller.Poll(t.Context(), poller.Plan().Since, w.At(41).Add(15*time.Second), nil)
		if changed || err != nil || len(s.queries) != 2 {
			t.Errorf("between steps: changed %v after %d queries, %v", changed, len(s.queries), err)
		}
	}
	if counts[0] != counts[1] || counts[0] > 20 {
		t.Errorf("queries per refresh: %v", counts)
	}
}

func TestTheNewestDataComesFirstAndCarriesNoVerdict(t *testing.T) {
	poller := discover(t, fixture.New(end).Store(fullApp(t)).Transport(), Options{})
	calls := 0
	_, err := poller.Poll(t.Context(), poller.Plan().Since, end, func(done float64) {
		calls++
		r := model.Compare(poller.Snapshots()[0], model.DefaultExperiment())
		change := r.Find("ruby_time", "mean", "").Change
		if done >= 1 || !r.Window.End.Equal(end) || r.Verdict.State != model.Unknown || !change.Known() {
			t.Errorf("at %v: %v, %v", done, r.Window, r.Verdict)
		}
	})
	if err != nil || calls == 0 {
		t.Fatal(calls, err)
	}
}

func TestALargeFleetShowsMeansFirstAndEndsWhole(t *testing.T) {
	transport := fixture.New(end).Store(fullApp(t)).Transport()
	large, usual := discover(t, transport, Options{}), discover(t, transport, Options{})
	large.plan.Routes *= 1000
	var first *model.Result
	if _, err := large.Poll(t.Context(), large.Plan().Since, end, func(float64) {
		if first == nil {
			first = new(model.Compare(large.Snapshots()[0], model.DefaultExperiment()))
		}
	}); err != nil {
		t.Fatal(err)
	}
	median := first.Find("total_time", "p50", "")
	if !first.Find("total_time", "mean", "").Change.Known() || median != nil && median.Change.Known() {
		t.Errorf("at first: %+v", first.Comparisons)
	}
	poll(t, usual, end)
	if diff := cmp.Diff(window(usual.Snapshots()[0]), window(large.Snapshots()[0])); diff != "" {
		t.Error(diff)
	}
}

func TestAPartialReplyWithholdsTheVerdictUntilItIsReadAgain(t *testing.T) {
	for mark, want := range map[string]model.Standing{
		`"warnings":["store 10.0.0.7 is down"]`:                     model.Unknown,
		`"isPartial":true`:                                          model.Unknown,
		`"warnings":["PromQL info: metric might not be a counter"]`: model.Better,
	} {
		w := fixture.New(end)
		s := &server{next: w.Store(fullApp(t)).Transport()}
		poller := discover(t, s, Options{})
		s.intercept = func(args url.Values, honest func() string) (int, string) {
			if last, _ := strconv.ParseInt(args.Get("end"), 10, 64); last < end.Unix() { // only in history
				return http.StatusOK, "{" + mark + "," + honest()[1:]
			}
			return 0, ""
		}
		if r := poll(t, poller, end); r.Verdict.State != want {
			t.Errorf("%s: %v", mark, r.Verdict)
		}
		s.intercept = nil
		poll(t, poller, end)
		poll(t, poller, end)
		if r := poll(t, poller, end); r.Verdict.State != model.Better {
			t.Errorf("%s, once whole: %v", mark, r.Verdict)
		}
	}
}

const refusal = `{"status":"error","errorType":"execution","error":"`

func TestAQueryThatIsTooLargeIsNarrowed(t *testing.T) {
	transport := fixture.New(end).Store(fullApp(t)).Transport()
	s := &server{next: transport}
	narrow, whole := discover(t, s, Options{}), discover(t, transport, Options{})
	s.intercept = func(args url.Values, _ func() string) (int, string) {
		first, _ := strconv.Atoi(args.Get("start"))
		if last, _ := strconv.Atoi(args.Get("end")); last-first > 600 {
			return http.StatusUnprocessableEntity, refusal + `query processing would load too many samples into memory"}`
		}
		return 0, ""
	}
	poll(t, narrow, end)
	poll(t, whole, end)
	if diff := cmp.Diff(window(whole.Snapshots()[0]), window(narrow.Snapshots()[0])); diff != "" {
		t.Error(diff)
	}
}

func TestNothingPassesWhileAQueryFails(t *testing.T) {
	store := fixture.New(end).Store(fullApp(t), app(t, usualTarget,
		"summary rack_queue_duration_seconds queue", "counter process_cpu_seconds_total ruby",
		"gauge jitdash_jit_code_bytes 1e6", "gauge threads 5")).Transport()
	extra := Options{Measures: []Measure{{Name: "threads", Query: "sum(threads{$group})"}}}
	for metric, want := range map[string]model.Standing{
		"_bucket": model.Unknown, "container_memory": model.Unknown, "rack_queue": model.Unknown,
		"rate(process_cpu": model.Unknown, "jit_code": model.Unknown, "sum(threads": model.Better,
	} {
		s := &server{next: store}
		poller := discover(t, s, extra)
		poll(t, poller, end.Add(-time.Minute))
		s.intercept = func(args url.Values, _ func() string) (int, string) {
			if strings.Contains(args.Get("query"), metric) && args.Has("start") {
				return http.StatusInternalServerError, refusal + `disk on fire"}`
			}
			return 0, ""
		}
		_, err := poller.Poll(t.Context(), poller.Plan().Since, end, nil)
		r := model.Compare(poller.Snapshots()[0], model.DefaultExperiment())
		said := strings.Join(r.Verdict.Reasons, " ") + notes(r)
		kept := r.Find("memory", "mean", "").Change.Known()
		if r.Verdict.State != want || !strings.Contains(said, "disk on fire") || !kept {
			t.Errorf("%s fails: %s, %v, %v", metric, r.Verdict.State, err, said)
		}
		s.intercept = nil
		if r := poll(t, poller, end); r.Verdict.State != model.Better {
			t.Errorf("%s is read again: %v", metric, r.Verdict)
		}
	}
}

func TestOldDataIsForgotten(t *testing.T) {
	w := fixture.New(end)
	w.Minutes, w.Scrape, w.Hosts = 3*24*60, 4*time.Minute, nil
	for i := range 36 { // a pod of each group lives for four hours
		pod := fixture.Host{Name: strconv.Itoa(i), Candidate: i%2 == 1, From: i / 2 * 240, To: (i/2 + 1) * 240}
		pod.Group = []string{"interp", "yjit"}[i%2]
		w.Hosts = append(w.Hosts, pod)
	}
	poller := discover(t, w.Store(fullApp(t)).Transport(), Options{Until: w.At(24*60 - 60)})
	for hour := 24; hour <= 72; hour += 4 {
		if _, err := poller.Poll(t.Context(), w.At(hour*60-24*60), w.At(hour*60), nil); err != nil {
			t.Fatal(err)
		}
	}
	kept := poller.fetcher.table
	hosts, aliases := len(kept.Group(0, "").Hosts), len(kept.Aliases(fleet.Between(0, math.MaxInt64)))
	if hosts < 6 || hosts > 10 || aliases > 20 {
		t.Errorf("%d hosts and %d aliases are kept", hosts, aliases)
	}
}

func TestAMetricThatAppearsLaterIsPickedUp(t *testing.T) {
	w := fixture.New(end)
	poller := discover(t, w.Store(app(t, usualTarget, rss+" from=30")).Transport(), Options{Until: w.At(20)})
	if c := poll(t, poller, w.At(20)).Find("memory", "mean", ""); c != nil && c.Change.Known() {
		t.Fatal("memory is known before it is exported")
	}
	if c := poll(t, poller, end).Find("memory", "mean", ""); c == nil || !c.Change.Known() {
		t.Error("memory is still missing")
	}
}

func TestErrorsThatASeriesIsBornWithAreCounted(t *testing.T) {
	store := fixture.New(end).Store(fullApp(t, `gauge rails_requests_total{status="503"} 400 from=30 only=app-5`))
	if r := compare(t, store, Options{}); !near(r.Candidate.Errors-r.Baseline.Errors, 400, 3) {
		t.Errorf("%v errors against %v", r.Candidate.Errors, r.Baseline.Errors)
	}
}

func TestExtraMeasures(t *testing.T) {
	store := fixture.New(end).Store(app(t, usualTarget, "gauge score memory x=0.000001"))
	r := poll(t, discover(t, store.Transport(), Options{Measures: []Measure{
		{Name: "score", Query: "avg(score{$group}) # per host", HigherIsBetter: true},
		{Name: "unsummed", Query: "score{$group}"},
		{Name: "groupless", Query: "avg(score)"},
	}}), end)
	if c := r.Find("score", "mean", ""); c == nil || math.Abs(float64(c.Change)-0.1) > 1e-3 || c.Outcome != model.Better {
		t.Errorf("score: %+v", c)
	}
	said := notes(r)
	if r.Find("unsummed", "mean", "") != nil || !strings.Contains(said, "unsummed must give one series") ||
		!strings.Contains(said, "groupless cannot tell the groups apart") {
		t.Error(said)
	}
}

func TestAnExtraMeasureMayHaveAnyNameThatTheReportLacks(t *testing.T) {
	transport := fixture.New(end).Store(app(t, usualTarget, "gauge score memory")).Transport()
	var options Options
	plain := poll(t, discover(t, transport, options), end)
	for _, name := range []string{"requests", "errors", "responses", "pss", "up", "jit_enabled"} {
		options.Measures = append(options.Measures, Measure{Name: name, Query: "avg(score{$group})"})
	}
	r := poll(t, discover(t, transport, options), end)
	for _, m := range options.Measures {
		if c := r.Find(m.Name, "mean", ""); c == nil || math.Abs(float64(c.Change)-0.1) > 1e-3 || c.Method != "your PromQL" {
			t.Errorf("%s: %+v", m.Name, c)
		}
	}
	for _, want := range plain.Comparisons {
		c := r.Figure(want.Key(), "")
		if want.Route == nil && (c.Method != want.Method || !slices.Equal(c.Queries, want.Queries)) {
			t.Errorf("%s is now from %s: %q", want.Measure, c.Method, c.Queries)
		}
		if Check(Options{Measures: []Measure{{Name: string(want.Measure), Query: "1"}}}) == nil {
			t.Errorf("an extra measure may be called %s", want.Measure)
		}
	}
}

func TestTheShownQueriesGiveTheSeriesBehindAFigure(t *testing.T) {
	w := fixture.New(end)
	w.Hosts[0].Restarts = []int{40}
	client := connect(t, w.Store(fullApp(t)).Transport())
	poller := discover(t, w.Store(fullApp(t)).Transport(), Options{Warmup: 10 * time.Minute})
	queries := poll(t, poller, end).Find("total_time", "mean", "topics#show").Queries
	result, err := client.Query(t.Context(), queries[0], end)
	if err != nil || len(result.Series) != 2 {
		t.Fatal(queries, result, err)
	}
	stored := poller.Snapshots()[0]
	series := result.Series[0]
	want := stored.Baseline.Routes[poller.plan.Route(series.Labels)][fleet.TotalTime].Count.At(stored.To - 1)
	if math.Abs(60*batch.Value(series)-want) > 0.01 {
		t.Errorf("%s gives %v a step, and the figure rests on %v", queries[0], 60*batch.Value(series), want)
	}
}
