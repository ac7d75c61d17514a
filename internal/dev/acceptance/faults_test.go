package acceptance

import (
	"cmp"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query"
)

// fault is planted in a fleet whose candidate is otherwise good: a harm, unsound data or a harmless look-alike.
type fault struct {
	name       string
	shownBy    string // a pattern that an exporter's fixture must fit
	hiddenBy   string // and one that it must not
	batch      string // the quick suite plants the faults of a batch together, with every exporter
	sideBySide bool   // it needs two groups
	plant      func(*scene)

	verdicts []model.Standing // FASTER if there are none
	check    string           // the one that must find it
	says     string           // a pattern for that check's finding and remedy, or else for the reasons and notes
	never    string           // and one that nothing must fit
}

var (
	rollBack   = []model.Standing{model.Worse}
	heldBack   = []model.Standing{model.Undecided}
	noPass     = []model.Standing{model.Worse, model.Undecided}
	cannotTell = []model.Standing{model.Unknown}
)

const watchedMinutes = 24

// scene is a world in the making. Its candidate is watched for watchedMinutes from start.
type scene struct {
	fixture.World
	text    string // of the exporter's fixture
	start   int
	options query.Options
	budget  model.Experiment
}

// ownCrashes are the lines with which some fixtures plant a crash.
var ownCrashes = regexp.MustCompile(`(?m)^gauge .* from=.*$| to=\d+`)

func newScene(text string, deploy bool) *scene {
	s := &scene{World: fixture.New(time.Unix(1798200000, 0)), text: text, budget: model.DefaultExperiment()}
	s.Minutes, s.Scrape, s.options.Warmup = watchedMinutes, time.Minute, 10*time.Minute
	if deploy {
		const history, warmup = 5 * 60, 2
		s.start, s.Minutes, s.Hosts = history+warmup, history+warmup+watchedMinutes, s.Hosts[3:]
		s.options.Deploy, s.options.Warmup = s.At(history), warmup*time.Minute
		for i := range s.Hosts {
			s.Hosts[i].Switch, s.Hosts[i].Restarts = history, []int{history}
		}
	}
	s.options.Until = s.End
	return s
}

// candidates returns app-4, app-5 and app-6.
func (s *scene) candidates() []fixture.Host { return s.Hosts[len(s.Hosts)-3:] }

func (s *scene) since(now fixture.Moment) float64 { return now.Minute - float64(s.start) }

// serves adds a change to the requests of every host.
func (s *scene) serves(change func(fixture.Moment, []fixture.Requests) []fixture.Requests) {
	earlier := s.Serves
	s.Serves = func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		if earlier != nil {
			usual = earlier(now, usual)
		}
		return change(now, usual)
	}
}

// adds gives the baseline's hosts some more requests, and the candidate's others.
func (s *scene) adds(baseline, candidate fixture.Requests) {
	s.serves(func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		if more := bySide(now, baseline, candidate); more.PerSecond > 0 {
			return append(usual, more)
		}
		return usual
	})
}

// turns changes a share of each side's requests.
func (s *scene) turns(baseline, candidate float64, into func(*fixture.Requests)) {
	s.serves(func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		share := bySide(now, baseline, candidate)
		for i, r := range usual {
			if r.Status == "200" && share > 0 {
				usual[i].PerSecond, r.PerSecond = r.PerSecond*(1-share), r.PerSecond*share
				into(&r)
				usual = append(usual, r)
			}
		}
		return usual
	})
}

// edits changes or drops the samples of the metrics that fit a pattern.
func (s *scene) edits(metrics string, edit func(fixture.Moment, *fixture.Sample) (keep bool)) {
	pattern, earlier := regexp.MustCompile(metrics), s.Edit
	s.Edit = func(now fixture.Moment, sample *fixture.Sample) bool {
		kept := earlier == nil || earlier(now, sample)
		return kept && (!pattern.MatchString(sample.Labels.Get("__name__")) || edit(now, sample))
	}
}

func bySide[T any](now fixture.Moment, baseline, candidate T) T {
	if now.Candidate {
		return candidate
	}
	return baseline
}

// fixtureTexts returns the fixture of each exporter that the embedded store can hold, by name.
func fixtureTexts(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for name, e := range exporters(t) {
		file, err := os.ReadFile("../../../query/testdata/exporters/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		if !e.Native {
			texts[name] = ownCrashes.ReplaceAllString(string(file), "")
		}
	}
	return texts
}

func fits(text, wanted, unwanted string) bool {
	has := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(text) }
	return has(wanted) && (unwanted == "" || !has(unwanted))
}

// serving makes a server of a store.
type serving func(*testing.T, *embedded.Store) query.Server

func inProcess(_ *testing.T, store *embedded.Store) query.Server {
	return query.Server{Address: "embedded", Transport: store.Transport()}
}

// result plants some faults, and compares.
func (s *scene) result(t *testing.T, serve serving, faults ...fault) model.Result {
	t.Helper()
	for _, f := range faults {
		f.plant(s)
	}
	server := serve(t, s.Store(fixture.Parse(t, s.text)))
	server.Timeout = 2 * time.Minute
	client, err := query.Connect(server)
	if err != nil {
		t.Fatal(err)
	}
	poller, err := query.Discover(t.Context(), client, s.options)
	if err == nil {
		_, err = poller.Poll(t.Context(), poller.Plan().Since, s.End, nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return model.Compare(poller.Snapshots()[0], s.budget)
}

// verify holds a result to what must be said of a fault and, unless others may have decided it, to its verdict.
func (f fault) verify(t *testing.T, r model.Result, decides bool) {
	t.Helper()
	all, found := slices.Clone(r.Verdict.Reasons), ""
	for _, note := range r.Notes {
		all = append(all, note.Text)
	}
	for _, c := range r.Checks {
		if c.Standing == model.NotExported {
			all = append(all, "not watched: "+c.Code)
		} else if c.Code == f.check && c.Text != "" {
			found = c.Text + "\n" + c.Remedy
		}
	}
	said := strings.Join(all, "\n")
	faster := f.verdicts == nil && r.Verdict.State == model.Better
	right := !decides || faster || slices.Contains(f.verdicts, r.Verdict.State)
	if !right || f.check != "" && found == "" || !fits(cmp.Or(found, said), f.says, "") || !fits(said, "", f.never) {
		t.Errorf("%s: %s, want %v from the check %q, with %q and without %q:\n%s\n%s",
			f.name, r.Verdict.State, f.verdicts, f.check, f.says, f.never, found, said)
	}
	t.Log(r.Verdict.State, r.Verdict.Reasons)
}

var faults = slices.Concat(hiddenHarms, unsoundData)

// sweep tries each fault alone, with the exporters that pick chooses from the sorted names of those that show it.
func sweep(t *testing.T, deploy bool, serve serving, pick func(i int, f fault, names []string) []string) {
	texts := fixtureTexts(t)
	for i, f := range faults {
		if deploy && f.sideBySide {
			continue
		}
		hides := func(name string) bool { return !fits(texts[name], f.shownBy, f.hiddenBy) }
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(texts)), hides)
		if len(names) == 0 {
			t.Fatalf("no exporter shows %s", f.name)
		}
		for _, name := range pick(i, f, names) {
			t.Run(f.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				f.verify(t, newScene(texts[name], deploy).result(t, serve, f), true)
			})
		}
	}
}

// inTurn gives each fault another exporter.
func inTurn(i int, _ fault, names []string) []string { return names[i%len(names):][:1] }

func TestEachFaultAlone(t *testing.T) { sweep(t, false, inProcess, inTurn) }
