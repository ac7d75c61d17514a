package watch

import (
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/feed"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query"
)

var seeds = flag.Int("seeds", 3, "random orders of arrival to try")

// lateServer is a server with a clock of its own, at which samples arrive when they are due.
type lateServer struct {
	store   *embedded.Store
	ahead   time.Duration
	pending []arrival
	seen    map[uint64]bool
	newsAt  time.Time // when a sample last came late, or was the first of its series
}

type arrival struct {
	fixture.Sample
	at time.Time
}

func (s *lateServer) now() time.Time { return time.Now().Add(s.ahead) }

func (s *lateServer) deliver() {
	for ; len(s.pending) > 0 && !s.pending[0].at.After(s.now()); s.pending = s.pending[1:] {
		next := s.pending[0]
		s.store.Append(next.Labels, next.Time.UnixMilli(), next.Value)
		if next.at.After(next.Time) || !s.seen[next.Labels.Hash()] {
			s.newsAt, s.seen[next.Labels.Hash()] = next.at, true
		}
	}
}

func (s *lateServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		form, _ := io.ReadAll(r.Body)
		if strings.Contains(r.URL.Path, "query") && !strings.Contains(string(form), "time=") {
			form = fmt.Appendf(form, "&time=%d", s.now().Unix())
		}
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(string(form))), int64(len(form))
	}
	return s.store.Transport().RoundTrip(r)
}

func (s *lateServer) monitor() *Monitor {
	source := model.Source{Kind: "prometheus"}
	return New(source, func(context.Context, func(feed.Progress)) (*Session, error) {
		server, options := query.Server{Address: "embedded", Transport: s}, query.Options{Warmup: 2 * time.Minute}
		return Connect(source, server, options, model.DefaultExperiment())
	})
}

// story is 20 minutes of history and the time to come, by the server's clock.
type story struct {
	fixture.World
	t       *testing.T
	server  *lateServer
	samples []fixture.Sample
}

func newStory(t *testing.T, minutesToCome int, ahead time.Duration) *story {
	s := &story{t: t, server: &lateServer{store: embedded.New(), ahead: ahead, seen: map[uint64]bool{}}}
	s.World = fixture.New(s.server.now().Add(time.Duration(minutesToCome) * time.Minute))
	s.Minutes, s.Scrape = 20+minutesToCome, time.Minute
	return s
}

// region adds three hosts against three, which begin at a minute.
func (s *story) region(name string, from int, change func(*fixture.Host)) {
	w := s.World
	w.Hosts = slices.Clone(w.Hosts)
	for i := range w.Hosts {
		w.Hosts[i].Name, w.Hosts[i].From = fmt.Sprint(name, i), from
		change(&w.Hosts[i])
	}
	w.Play(fixture.Parse(s.t, `target job="shop",instance="$host",variant="$group",region="`+name+`"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total
		counter rails_requests_total{status="$status"} requests`), func(x fixture.Sample) {
		s.samples = append(s.samples, x)
	})
}

// crashes adds a counter to a region's hosts at one minute. At another, each candidate crashes for four minutes.
func (s *story) crashes(region string, appears, from int) {
	for i, host := range s.Hosts {
		set := labels.FromStrings("__name__", "jitdash_worker_deaths_total", "signal", "SEGV",
			"job", "shop", "instance", fmt.Sprint(region, i), "variant", host.Group, "region", region)
		for minute := appears; minute < s.Minutes; minute++ {
			count := min(max(minute-from+1, 0), 4) * (i / 3)
			at := s.At(minute).Add(time.Second)
			s.samples = append(s.samples, fixture.Sample{Labels: set, Time: at, Value: float64(count)})
		}
	}
}

// A delay holds up the samples of some minutes whose label holds a value, until a later minute.
type delay struct {
	label, value    string
	from, to, until int
}

func (s *story) begin(delays ...delay) {
	for _, x := range s.samples {
		a := arrival{x, x.Time}
		for _, d := range delays {
			during := !x.Time.Before(s.At(d.from)) && x.Time.Before(s.At(d.to))
			if strings.Contains(x.Labels.Get(d.label), d.value) && during && s.At(d.until).After(a.at) {
				a.at = s.At(d.until).Add(20 * time.Second)
			}
		}
		s.server.pending = append(s.server.pending, a)
	}
	slices.SortStableFunc(s.server.pending, func(a, b arrival) int { return a.at.Compare(b.at) })
	time.Sleep(5 * time.Second)
	s.server.deliver()
}

// pass lets half a minute go by, and reports whether the story goes on.
func (s *story) pass() bool {
	time.Sleep(30 * time.Second)
	s.server.deliver()
	return s.server.now().Before(s.End)
}

// gist is each split's verdict, and the counts that it rests on.
func gist(u feed.Update) string {
	var parts []string
	for _, r := range u.Current(time.Now()).Results {
		crashes := model.Number(-1)
		if c := r.Find("crashes", "count", ""); c != nil {
			crashes = c.Candidate
		}
		parts = append(parts, fmt.Sprintf("%v %s until %s: %v requests, %v errors, %v crashes", r.Split, r.Verdict.State,
			r.Window.End.Format(time.TimeOnly), r.Candidate.Requests+r.Baseline.Requests, r.Candidate.Errors, crashes))
	}
	return strings.Join(parts, "; ")
}

// Whatever the order and delay in which samples, hosts and metrics arrive, a monitor
// agrees with a fresh run within three steps, and at once when it is asked to confirm.
func TestWatchingEqualsLookingAfresh(t *testing.T) {
	const within = 3 * time.Minute
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				random := rand.New(rand.NewPCG(seed, 0))
				s := newStory(t, 30, time.Duration(int(seed%3)-1)*5*time.Minute)
				s.Routes = s.Routes[:1]
				s.region("eu", 0, func(h *fixture.Host) {
					if random.IntN(8) == 0 {
						h.Restarts = []int{10 + random.IntN(30)}
					}
				})
				newRegion, counter := 21+random.IntN(15), 21+random.IntN(10)
				failing := float64(random.IntN(2)) * 0.05
				s.region("us", newRegion, func(h *fixture.Host) { h.Errors = map[bool]float64{true: failing}[h.Candidate] })
				s.crashes("eu", counter, counter+2+random.IntN(10))
				parts := [][2]string{
					{"variant", "yjit"}, {"variant", "interp"}, {"region", "us"}, {"instance", "eu4"},
					{"__name__", "deaths"}, {"__name__", "_sum"}, {"status", "500"},
				}
				var delays []delay
				for range 3 {
					from := random.IntN(36)
					to := from + 1 + random.IntN(min(20, 42-from))
					until := max(to, 21) + random.IntN(44-max(to, 21))
					part := parts[random.IntN(len(parts))]
					delays = append(delays, delay{part[0], part[1], from, to, until})
				}
				t.Logf("region at %d, counter at %d, delays %v", newRegion, counter, delays)
				s.begin(delays...)

				dashboard, gate := s.server.monitor(), s.server.monitor()
				for polls := 0; s.pass(); polls++ {
					shown := dashboard.Poll(t.Context())
					quiet := !s.server.now().Before(s.server.newsAt.Add(within))
					if polls%7 != int(seed%7) {
						continue
					}
					fresh := gist(s.server.monitor().Poll(t.Context()))
					gate.Poll(t.Context())
					if confirmed := gist(gate.Confirm(t.Context())); confirmed != fresh {
						t.Fatalf("after %d polls, confirmed:\n%s\nfresh:\n%s", polls, confirmed, fresh)
					}
					// Where a fresh run finds nothing to compare, the monitor keeps its numbers and gives no verdict.
					watched := gist(shown)
					if quiet && watched != fresh && (fresh != "" || state(shown) != model.Unknown) {
						t.Fatalf("after %d polls, watched:\n%s\nfresh:\n%s", polls, watched, fresh)
					}
				}
				last := dashboard.Poll(t.Context())
				if watched, fresh := gist(last), gist(s.server.monitor().Poll(t.Context())); watched != fresh {
					t.Errorf("at the end, watched:\n%s\nfresh:\n%s", watched, fresh)
				}
				// Agreeing is not enough: both must have seen what was planted, up to the server's present.
				r := last.Report.Results
				if len(r) != 2 || !strings.Contains(gist(last), " 12 crashes;") || !r[0].Window.End.Equal(s.End) {
					t.Errorf("at the end: %s", gist(last))
				}
			})
		})
	}
}

// The samples of a quiet route are not among those that are counted.
func TestALateRouteIsFoundByTheSweepOrByARetry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newStory(t, 24, 0)
		s.region("eu", 0, func(*fixture.Host) {})
		s.begin(delay{"controller", "users", 2, 6, 21})
		swept, retried, gate := s.server.monitor(), s.server.monitor(), s.server.monitor()
		for range 4 {
			for _, m := range []*Monitor{swept, retried, gate} {
				m.Poll(t.Context())
			}
			s.pass()
		}
		fresh := gist(s.server.monitor().Poll(t.Context()))
		if gist(gate.Poll(t.Context())) == fresh {
			t.Fatal("the late route was noticed at once, so this tests nothing")
		}
		retried.Send(feed.Retry{})
		if r, g := gist(retried.Poll(t.Context())), gist(gate.Confirm(t.Context())); r != fresh || g != fresh {
			t.Errorf("retried: %s\nconfirmed: %s\nfresh: %s", r, g, fresh)
		}
		for s.pass() {
			swept.Poll(t.Context())
		}
		if got, want := gist(swept.Poll(t.Context())), gist(s.server.monitor().Poll(t.Context())); got != want {
			t.Errorf("swept: %s\nfresh: %s", got, want)
		}
	})
}

func TestClocksThatDisagreeAreNamed(t *testing.T) {
	for _, c := range []struct {
		ahead, samplesAhead time.Duration
		want                string
	}{
		{0, 0, ""},
		{10 * time.Second, 0, ""},
		{5 * time.Minute, 0, "5m behind the server's"},
		{-5 * time.Minute, 0, "5m ahead of the server's"},
		{0, 3 * time.Minute, "ahead of the server's clock"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newStory(t, 10, c.ahead+c.samplesAhead)
			s.region("eu", 0, func(*fixture.Host) {})
			s.begin()
			s.server.ahead = c.ahead
			r := s.server.monitor().Poll(t.Context()).Report.Results[0]
			var said string
			for _, note := range r.Notes {
				if note.Code == "clock_skew" || note.Code == "samples_ahead" {
					said = note.Text
				}
			}
			if (r.Verdict.State == model.Better) != (c.samplesAhead == 0) ||
				!r.Window.End.Equal(s.server.now().Truncate(time.Minute)) ||
				!strings.Contains(said, c.want) || (said == "") != (c.want == "") {
				t.Errorf("%+v: %v until %v; %s", c, r.Verdict, r.Window.End, said)
			}
		})
	}
}
