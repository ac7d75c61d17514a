package query

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
	"jitdash/model"
)

// A story says what each of some hosts runs from some minutes on. A host is "name:variant:workers", with a letter for
// each worker: y runs YJIT, n the interpreter, h has YJIT and hangs, and - is dead. Workers of "down" fail every
// scrape. A variant of "split" is no label: the workers then label their own metrics, as the probe's do.
// A fourth part is the split's setting.
type story map[int]string

// stage plays a story into a store, a minute at a time.
type stage struct {
	story
	store    *embedded.Store
	minute   int
	hosts    []string
	counters map[string]map[string]float64 // by host and variant, then by the jit label
}

func (s *stage) at(minute int) time.Time { return end.Add(time.Duration(minute-200) * time.Minute) }

func (s *stage) playUntil(minute int) {
	for ; s.minute < minute; s.minute++ {
		if next, changes := s.story[s.minute]; changes {
			s.hosts = strings.Fields(next)
		}
		for _, host := range s.hosts {
			parts := append(strings.Split(host, ":"), "")
			s.scrape(parts[0], parts[1], parts[2], parts[3])
		}
	}
}

func (s *stage) scrape(host, variant, workers, setting string) {
	split := variant == "split"
	set := func(name, jit string, value float64, more ...string) {
		all := append([]string{"__name__", name, "job", "shop", "instance", host}, more...)
		if split && jit != "" {
			all = append(all, "jit", jit)
		} else if !split && variant != "" {
			all = append(all, "variant", variant)
		}
		s.store.Append(labels.FromStrings(all...), s.at(s.minute).Add(50*time.Second).UnixMilli(), value)
	}
	if workers == "down" {
		set("up", "", 0)
		return
	}
	set("up", "", 1)
	server := host + strings.TrimPrefix(variant, "split") // a split begins without a restart
	if s.counters[server] == nil {
		s.counters[server] = map[string]float64{}
	}
	counters := s.counters[server]
	for slot, worker := range workers {
		jit, on := "yjit", 1.0
		if worker == 'n' {
			jit, on = "none", 0
		}
		if worker != '-' {
			set("jitdash_jit_enabled", jit, on, "worker", strconv.Itoa(slot), "role", "worker")
		}
		if setting != "" {
			set("jitdash_split_info", jit, 1, "worker", strconv.Itoa(slot), "role", "worker", "setting", setting)
		}
		if !split {
			jit = ""
		}
		if worker == 'y' || worker == 'n' {
			counters[jit] += 300
			counters["seconds"+jit] += 300 * (0.1 - 0.03*on)
		}
	}
	for _, jit := range []string{"", "none", "yjit"} {
		if count, served := counters[jit]; served {
			for _, name := range []string{"jitdash_request_duration_seconds", "jitdash_request_cpu_seconds"} {
				set(name+"_count", jit, count, "route", "a#b")
				set(name+"_sum", jit, counters["seconds"+jit], "route", "a#b")
			}
		}
	}
}

// summary gives a result's verdict and, with one group, what it runs and the last result.
func (s *stage) summary(r model.Result) string {
	text := r.Verdict.State.Headline()
	if r.Verdict.Measure != "ruby_time" || strings.Contains(notes(r), "arms_left_out") ||
		strings.Contains(notes(r), "other_baselines") {
		text += " by " + r.Verdict.Measure + "\n" + notes(r)
	}
	if r.Alone() {
		text += ": " + r.Verdict.Why()
	}
	if r.Ended != nil {
		// A gauge outlives its process by two scrapes, so the time is given to three minutes.
		text = strings.Split(text, " since ")[0] + fmt.Sprint(" since ", int(r.Ended.Since.Sub(s.at(0)).Minutes())/3*3)
		for _, last := range r.Ended.Last {
			text += fmt.Sprintf(", was %s %.0f%%", last.Verdict.State.Headline(), 100*last.Deciding().Change)
		}
	}
	return text
}

func TestTheLifeOfAnExperiment(t *testing.T) {
	const (
		groups     = "a:interp:nn b:interp:nn c:yjit:yy d:yjit:yy"
		unlabelled = "a::nn b::nn c::yy d::yy"
		baseline   = "a:interp:nn b:interp:nn "
		off        = "ONE GROUP: The JIT is off in 8 of 8 workers since "
		on         = "ONE GROUP: The JIT is on in 8 of 8 workers since "
		was        = ", was FASTER -30%"
	)
	for name, c := range map[string]struct {
		story
		want map[int]string // at some minutes
	}{
		"hosts go back": {story{0: groups, 30: baseline + "c:interp:nn d:interp:nn"},
			map[int]string{30: "FASTER", 34: off + "30" + was}},
		"all hosts get it, one by one": {
			story{0: groups, 30: "a:yjit:yy b:interp:nn c:yjit:yy d:yjit:yy", 33: "a:yjit:yy b:yjit:yy c:yjit:yy d:yjit:yy"},
			map[int]string{30: "FASTER", 37: on + "33" + was, 105: on + "33" + was}},
		"the labels stay": {story{0: groups, 30: baseline + "c:yjit:nn d:yjit:nn"},
			map[int]string{30: "FASTER", 34: off + "30" + was}},
		"there are no labels": {story{0: unlabelled, 30: "a::yy b::yy c::yy d::yy"},
			map[int]string{30: "FASTER", 34: on + "30" + was, 105: on + "30" + was}},
		"new pods take their place": {story{0: groups, 30: baseline + "e:interp:nn f:interp:nn"},
			map[int]string{34: off + "30" + was}},
		"a split goes to all, to none, and begins again": {
			story{0: "a:split:nnny", 30: "a:split:yyyy", 45: "a:split:nnnn", 60: "a:split:nnny"},
			map[int]string{
				30: "FASTER", 34: "ONE GROUP: The JIT is on in 4 of 4 workers since 30" + was,
				46: "ONE GROUP: The JIT is on in 4 of 4 workers since 30" + was,
				50: "ONE GROUP: The JIT is off in 4 of 4 workers since 45" + was, 85: "FASTER",
			}},
		"a split is switched off after three minutes": {
			story{0: "a::nnnn", 20: "a:split:nnyy:yjit", 23: "a:split:nnnn:off"},
			map[int]string{27: "ONE GROUP: The JIT is off in 4 of 4 workers since 24, was KEEP WATCHING -30%"}},
		"the halves only meet on the way from all to none": {
			story{0: "a:split:yyyy:all", 20: "a:split:nnyy:off", 22: "a:split:nnnn:off"},
			map[int]string{27: "ONE GROUP: The JIT is off in 4 of 4 workers; nothing to compare"}},
		"a comparison begins": {story{0: "a::nn b::nn c::nn d::nn", 20: unlabelled}, map[int]string{
			20: "ONE GROUP: The JIT is off in 8 of 8 workers; nothing to compare", 23: "KEEP WATCHING",
		}},
		"a split begins": {story{0: "a::nnnn", 20: "a:split:nnny"}, map[int]string{
			20: "ONE GROUP: The JIT is off in 4 of 4 workers; nothing to compare", 24: "KEEP WATCHING",
		}},
		"all workers get it at once": {story{0: "a::nnnn", 20: "a:split:yyyy"}, map[int]string{
			26: "ONE GROUP: The JIT is on in 4 of 4 workers; nothing to compare",
		}},
		"a rolling deploy is no experiment": {
			story{0: "a:interp:nn b:interp:nn", 30: "a:yjit:yy b:interp:nn", 33: "a:yjit:yy b:yjit:yy"},
			map[int]string{60: "ONE GROUP: The JIT is on in 4 of 4 workers; nothing to compare"}},
		"one group falls silent": {story{0: "a::yy b::yy", 20: ""},
			map[int]string{25: "CANNOT TELL: No data from the hosts for 5m"}},

		"the candidate goes silent": {story{0: groups, 30: baseline}, map[int]string{35: "CANNOT TELL"}},
		"the candidate is down, and others come": {
			story{0: groups, 30: baseline + "c:yjit:down d:yjit:down e:interp:nn f:interp:nn"},
			map[int]string{35: "CANNOT TELL"}},
		"others come later": {story{0: groups, 30: baseline, 35: baseline + "e:interp:nn f:interp:nn"},
			map[int]string{45: "CANNOT TELL"}},
		"one goes back, and one is lost": {story{0: groups, 30: baseline + "c:interp:nn"}, map[int]string{40: "CANNOT TELL"}},
		"the JIT's workers die":          {story{0: "a:split:nnyy", 30: "a:split:nn--"}, map[int]string{40: "CANNOT TELL"}},
		"they die, and come back": {story{0: "a:split:nnyy", 30: "a:split:nn--", 40: "a:split:nnyy"},
			map[int]string{42: "KEEP WATCHING"}},
		"the JIT's workers hang": {story{0: "a:split:nnyy", 30: "a:split:nnhh"}, map[int]string{40: "CANNOT TELL"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &stage{story: c.story, store: embedded.New(), counters: map[string]map[string]float64{}}
			var running *Poller
			for _, minute := range slices.Sorted(maps.Keys(c.want)) {
				s.playUntil(minute)
				pollers := map[string]*Poller{
					"started afterwards": discover(t, s.store.Transport(), Options{Until: s.at(minute)}), "running": running,
				}
				if running == nil {
					running = pollers["started afterwards"]
					delete(pollers, "running")
				}
				for how, poller := range pollers {
					if r := poll(t, poller, s.at(minute)); s.summary(r) != c.want[minute] {
						t.Errorf("%s, at %d: %s %q\nwant %s", how, minute, s.summary(r), r.Verdict.Reasons, c.want[minute])
					}
				}
			}
		})
	}
}

func TestASplitThatBeginsAgainMuchLaterIsANewComparison(t *testing.T) {
	s := &stage{store: embedded.New(), counters: map[string]map[string]float64{}}
	s.story = story{0: "a:split:nnny", 10: "a:split:nnnn", 80: "a:split:nnny"}
	s.playUntil(84)
	r := poll(t, discover(t, s.store.Transport(), Options{Until: s.at(84)}), s.at(84))
	if !r.Window.Start.Equal(s.at(80)) || r.Verdict.State != model.Undecided {
		t.Errorf("%s from %v: %q", r.Verdict.State, r.Window.Start, r.Verdict.Reasons)
	}
	// Nor does the half that has long had no workers read as silent.
	o := Options{Since: s.at(40), Until: s.at(70)}
	if r := poll(t, discover(t, s.store.Transport(), o), s.at(70)); !r.Alone() || r.Ended != nil {
		t.Errorf("%s: %q", r.Design, r.Verdict.Reasons)
	}
}

// The candidate's samples stall, and catch up in the middle of a poll. Those of a finished rollout never do.
func TestSamplesThatCatchUpDuringAPollAreNoEnding(t *testing.T) {
	const groups = "a:interp:nn b:yjit:yy"
	play := func(later string) *stage {
		s := &stage{story: story{0: groups, 10: later}, store: embedded.New(), counters: map[string]map[string]float64{}}
		s.playUntil(20)
		return s
	}
	stalled := play("a:interp:nn")
	for later, ends := range map[string]bool{groups: false, "a:interp:nn b:interp:nn": true} {
		caughtUp, ended := play(later), false
		for arrival, queries := int32(0), new(atomic.Int32); arrival <= queries.Load(); arrival += 7 {
			queries.Store(0)
			transport := roundTrip(func(r *http.Request) (*http.Response, error) {
				if queries.Add(1) > arrival {
					return caughtUp.store.Transport().RoundTrip(r)
				}
				return stalled.store.Transport().RoundTrip(r)
			})
			r := poll(t, discover(t, transport, Options{Until: stalled.at(20)}), stalled.at(20))
			ended = ended || r.Ended != nil
		}
		if ended != ends {
			t.Errorf("%s: ended is %v", later, ended)
		}
	}
}

type roundTrip func(*http.Request) (*http.Response, error)

func (f roundTrip) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestAnEndingUnderOptions(t *testing.T) {
	s := &stage{store: embedded.New(), counters: map[string]map[string]float64{}}
	s.story = story{0: "a:interp:nn b:yjit:yy c:zjit:yy", 10: "a:interp:nn b:interp:nn c:interp:nn"}
	s.playUntil(30)
	for name, c := range map[string]struct {
		Options
		last int
	}{
		"arms":                 {Options{Arms: "variant"}, 2},
		"named groups":         {Options{Baseline: "variant=interp", Candidate: "variant=yjit"}, 1},
		"a window that is new": {Options{Candidate: "variant=yjit", Since: s.at(20)}, 0},
	} {
		c.Until = s.at(30)
		r := poll(t, discover(t, s.store.Transport(), c.Options), c.Until)
		last, _ := model.Report{Results: []model.Result{r}}.LastComparison()
		if r.Verdict.State != model.OneGroup || r.Candidate.Hosts != 3 || len(last.Results) != c.last {
			t.Errorf("%s: %v on %d hosts, with %d last results", name, r.Verdict, r.Candidate.Hosts, len(last.Results))
		}
	}
}

func TestOneGroupIsOfferedWhereItIsNotCertain(t *testing.T) {
	blog := app(t, `job="blog",instance="$host:81"`)
	for want, store := range map[string]*embedded.Store{
		"as one group:\n    --filter 'job=\"blog\"'\n": named("a").Store(app(t, usualTarget), blog),
		"as one group:\n    --design one_group":        named("a", "b").Store(app(t, usualTarget)),
	} {
		_, err := Discover(t.Context(), connect(t, store.Transport()), Options{Until: end})
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v\nwant %s", err, want)
		}
	}
}

func TestOneGroupHasFiguresAndNoChange(t *testing.T) {
	w := named("same")
	for i := range w.Hosts {
		w.Hosts[i].Candidate = false
	}
	w.Hosts[0].Restarts = []int{12} // warm-up counts too
	r := compare(t, w.Store(app(t, usualTarget, rss)), Options{Warmup: 10 * time.Minute})
	mean := r.Find("total_time", "mean", "")
	if r.Verdict.State != model.OneGroup || !near(mean.Candidate, 0.07, 0.001) || r.Candidate.Hosts != 6 ||
		!r.Find("total_time", "p90", "topics#show").Candidate.Known() || !strings.HasPrefix(r.HowToCompare, "To compare") {
		t.Errorf("%s: mean %v on %d hosts. %s", r.Verdict.State, mean.Candidate, r.Candidate.Hosts, r.HowToCompare)
	}
	for _, c := range r.Comparisons {
		if c.Baseline.Known() || c.Change.Known() || c.Standing.Passes() {
			t.Errorf("%s is %v against %v: %s", c.Label, c.Candidate, c.Baseline, c.Standing)
		}
	}
}
