package query

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/model"
)

const (
	splitTarget = `target job="shop",instance="$host:80",namespace="shop",pod="$host"
		`
	splitProbe = splitTarget + `summary jitdash_request_duration_seconds{jit="$group",route="$controller#$action"} total
		gauge jitdash_process_pss_bytes{jit="$group",worker="$group",role="worker"} memory
		gauge jitdash_info{jit="$group",worker="$group",role="worker",ruby_version="3.4.8"} 1
		`
	splitYabeda = splitTarget + `
		summary rails_request_duration_seconds{half="$group",controller="$controller",action="$action"} total
		`
)

// splitHost is a world of one host, whose baseline and candidate workers are the world's two hosts.
func splitHost() fixture.World {
	w := fixture.New(end)
	w.Minutes = 20
	w.Hosts = []fixture.Host{{Name: "web-1", Group: "none"}, {Name: "web-1", Group: "yjit", Candidate: true}}
	return w
}

// rises returns the fixture lines of a host's counter that goes from 0 to n at a minute.
func rises(series string, n int, minute float64) string {
	return fmt.Sprintf("gauge %[1]s 0 only=baseline to=%[3]v\ngauge %[1]s %[2]d only=baseline from=%[3]v\n",
		series, n, minute)
}

func TestACrashCountsAgainstItsHalf(t *testing.T) {
	type counts struct{ Baseline, Candidate, HalfUnknown int }
	deaths := func(half string) string { return `jitdash_worker_deaths_total{signal="SEGV"` + half + "}" }
	none, yjit, unlabelled := deaths(`,jit="none"`), deaths(`,jit="yjit"`), deaths("")
	const ownProfile = "name: mine\nsignals: {crashes: [{metric: segfaults_total, cause: SEGV}]}"
	for name, c := range map[string]struct {
		exporter func(minute float64) string
		profile  string
		want     counts
	}{
		"in the baseline's half": {exporter: func(at float64) string {
			return splitProbe + rises(none, 1, at) + rises(yjit, 0, at)
		}, want: counts{Baseline: 1}},
		"in the candidate's half": {exporter: func(at float64) string {
			return splitProbe + rises(none, 0, at) + rises(yjit, 2, at)
		}, want: counts{Candidate: 2}},
		"in neither half that is compared": {exporter: func(at float64) string {
			return splitProbe + rises(none, 0, at) + rises(yjit, 0, at) + rises(deaths(`,jit="zjit"`), 1, at)
		}},
		"with no label": {exporter: func(at float64) string {
			return splitProbe + rises(unlabelled, 1, at)
		}, want: counts{Candidate: 1, HalfUnknown: 1}},
		"with and without": {exporter: func(at float64) string {
			return splitProbe + rises(none, 1, at) + rises(yjit, 2, at) + rises(unlabelled, 4, at)
		}, want: counts{1, 6, 4}},
		"in a series that is born without the label": {exporter: func(at float64) string {
			born := fmt.Sprintf("gauge %s 1 only=baseline from=%v", unlabelled, at)
			return splitProbe + rises(none, 0, at) + rises(yjit, 0, at) + born
		}, want: counts{Candidate: 1, HalfUnknown: 1}},
		"of another exporter": {exporter: func(at float64) string {
			return splitYabeda + rises(`segfaults_total{half="none"}`, 1, at) + rises("segfaults_total", 2, at)
		}, profile: ownProfile, want: counts{1, 2, 2}},
		"of the container": {exporter: func(at float64) string {
			return splitYabeda + `target job="kube-state-metrics",namespace="shop",pod="$host",container="web"
				gauge kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} 1 only=baseline
				` + rises("kube_pod_container_status_restarts_total", 1, at)
		}, want: counts{Candidate: 1, HalfUnknown: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := splitHost()
			p := discover(t, w.Store(fixture.Parse(t, c.exporter(15))).Transport(),
				Options{Until: w.At(14), ProfileText: c.profile})
			viewAt := func(until time.Time) *fleet.View {
				poll(t, p, until)
				return fleet.NewView(p.Snapshots()[0])
			}
			v := viewAt(w.At(15).Add(55 * time.Second))
			before, after := v.Sides[fleet.Baseline].Members[0].Latest, v.Sides[fleet.Candidate].Members[0].Latest
			got := counts{int(before.Crashes), int(after.Crashes), int(after.UnlabelledCrashes)}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("in the unfinished step:\n%s", diff)
			}

			v, got = viewAt(end), counts{}
			for _, crash := range v.Sides[fleet.Baseline].Crashes {
				got.Baseline += crash.Count
			}
			for _, crash := range v.Sides[fleet.Candidate].Crashes {
				got.Candidate += crash.Count
				if crash.HalfUnknown {
					got.HalfUnknown += crash.Count
				}
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("in a whole step:\n%s", diff)
			}
		})
	}
}

func TestCrashesOnHostsThatServeInOneHalf(t *testing.T) {
	const deaths = `jitdash_worker_deaths_total{signal="SEGV"`
	for name, c := range map[string]struct {
		second              []fixture.Host
		counter             string
		baseline, candidate model.Number
	}{
		"a host of the baseline alone": {[]fixture.Host{{Name: "web-2", Group: "none"}}, deaths + "}", 1, 0},
		"a candidate's half that never serves": {
			[]fixture.Host{{Name: "web-2", Group: "none"}}, deaths + `,jit="yjit"}`, 0, 1,
		},
	} {
		w := splitHost()
		w.Hosts = append(w.Hosts, c.second...)
		crash := strings.ReplaceAll(rises(c.counter, 1, 15), "only=baseline", "only=web-2")
		quiet := "gauge " + deaths + `,jit="$group"} 0`
		r := compare(t, w.Store(fixture.Parse(t, splitProbe+crash+quiet)), Options{})
		if got := r.Find("crashes", "count", ""); got.Baseline != c.baseline || got.Candidate != c.candidate {
			t.Errorf("%s: %v crashes against %v", name, got.Baseline, got.Candidate)
		}
	}
}

func TestTheSentencesNameOnlyAHalfThatIsKnown(t *testing.T) {
	const deaths = `jitdash_worker_deaths_total{signal="SEGV"`
	for series, unknown := range map[string]bool{deaths + "}": true, deaths + `,jit="yjit"}`: false} {
		w := splitHost()
		p := discover(t, w.Store(fixture.Parse(t, splitProbe+rises(series, 1, 15))).Transport(), Options{Until: w.At(14)})
		var sentences []string
		for _, until := range []time.Time{w.At(15).Add(55 * time.Second), end} {
			r := poll(t, p, until)
			for _, check := range r.Checks {
				sentences = append(sentences, check.Text)
			}
			for _, event := range r.Events {
				sentences = append(sentences, event.Text)
			}
			sentences = append(sentences, strings.Split(notes(r), "\n")...)
		}
		crashes := 0
		for _, sentence := range sentences {
			if !strings.Contains(sentence, "crashed") && !strings.Contains(sentence, "1 crash") {
				continue
			}
			crashes++
			if strings.Contains(sentence, "which half") != unknown || unknown && strings.Contains(sentence, ", in ") {
				t.Errorf("%s: %s", series, sentence)
			}
		}
		if crashes != 4 { // just now, the check, the event and the note
			t.Errorf("%s: %q", series, sentences)
		}
	}
}

func TestUnequalTrafficInASplitIsNoted(t *testing.T) {
	const thirdWorker = `gauge jitdash_process_pss_bytes{jit="yjit",worker="2",role="worker"} memory only=candidate`
	for name, c := range map[string]struct {
		requests      [2]float64 // in the 20 minutes
		exporter      string
		candidateFrom int
		since         int
		noted         bool
	}{
		"66 and 1":                  {requests: [2]float64{66, 1}, exporter: splitProbe, noted: true},
		"1 and 66":                  {requests: [2]float64{1, 66}, exporter: splitProbe, noted: true},
		"mostly before the window":  {requests: [2]float64{66, 1}, exporter: splitProbe, since: 19, noted: true},
		"on another exporter":       {requests: [2]float64{66, 1}, exporter: splitYabeda, noted: true},
		"a lasting lean":            {requests: [2]float64{6000, 4000}, exporter: splitProbe, noted: true},
		"by chance":                 {requests: [2]float64{42, 25}, exporter: splitProbe},
		"by chance, among very few": {requests: [2]float64{6, 1}, exporter: splitProbe},
		"by the number of workers":  {requests: [2]float64{3000, 6000}, exporter: splitProbe + thirdWorker},
		"by an unknown number":      {requests: [2]float64{3000, 6000}, exporter: splitYabeda},
		"a half that started later": {requests: [2]float64{200, 200}, exporter: splitProbe, candidateFrom: 17},
	} {
		w := splitHost()
		w.Hosts[1].From = c.candidateFrom
		w.Serves = func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
			usual[0].PerSecond = c.requests[fleet.Baseline] / 1200
			if now.Candidate {
				usual[0].PerSecond = c.requests[fleet.Candidate] / 1200
			}
			return usual[:1]
		}
		w.Edit = func(_ fixture.Moment, s *fixture.Sample) bool { // a series appears with its first whole request
			if !strings.HasSuffix(s.Labels.Get("__name__"), "_count") {
				return true
			}
			s.Value = math.Round(s.Value)
			return s.Value > 0
		}
		r := compare(t, w.Store(fixture.Parse(t, c.exporter)), Options{Since: w.At(c.since)})
		if r.Design != "workers" && c.noted || strings.Contains(notes(r), "uneven_split") != c.noted {
			t.Errorf("%s: %s\n%s", name, r.Design, notes(r))
		}
	}
}

func TestAHalfWithNoRequestsIsNamed(t *testing.T) {
	w := splitHost()
	w.Serves = func(now fixture.Moment, usual []fixture.Requests) []fixture.Requests {
		if now.Candidate {
			return nil
		}
		return usual
	}
	_, err := Discover(t.Context(), connect(t, w.Store(fixture.Parse(t, splitProbe)).Transport()), Options{Until: end})
	if err == nil || !strings.Contains(err.Error(), `workers with jit="yjit" have served no request`) {
		t.Errorf("got %v", err)
	}
}
