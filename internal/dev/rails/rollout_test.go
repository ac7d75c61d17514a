//go:build integration

package rails

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"jitdash/model"
)

const longStep = 10 * time.Second

// truth is what the application itself says of one group's requests or jobs.
type truth struct{ count, errors, seconds float64 }

func (g truth) mean() float64 { return g.seconds / g.count }

// jitOf gives the hosts at odd indexes YJIT.
func jitOf(host int) string { return fmt.Sprint("RUBY_YJIT_ENABLE=", host%2) }

// rollout is four hosts under watch.
type rollout struct {
	*app
	hosts   []*server
	sources []source
	since   time.Time
	truth   [2]truth
}

// begin waits until every source has seen every host.
func (r *rollout) begin() {
	r.t.Helper()
	r.sources = r.watch(r.hosts)
	for _, src := range r.sources {
		waitFor(r.t, func() error {
			result, _, err := r.result("jitdash report " + src.past + timing)
			if err == nil && result.Baseline.Hosts+result.Candidate.Hosts != len(r.hosts) {
				err = fmt.Errorf("%s shows %d and %d hosts", src.name, result.Baseline.Hosts, result.Candidate.Hosts)
			}
			return err
		})
	}
}

// measure repeats a round of work in bursts, each within a step of its own. jitdash weighs the groups
// step by step, so on a machine whose speed wanders only then must its change equal that of plain means.
func (r *rollout) measure(round func()) {
	time.Sleep(2 * time.Second) // for the scrapes of earlier work
	r.since = time.Now().Truncate(longStep).Add(longStep)
	for burst := range 3 {
		start := r.since.Add(time.Duration(burst) * longStep)
		time.Sleep(time.Until(start.Add(time.Second)))
		for round(); time.Since(start) < longStep/2; {
			round()
		}
	}
}

// check holds what each source says of the window against the truth. The named checks must have their metrics.
func (r *rollout) check(watched ...string) {
	r.t.Helper()
	want := r.truth[1].mean()/r.truth[0].mean() - 1
	for _, src := range r.sources {
		var result model.Result
		waitFor(r.t, func() (err error) {
			result, _, err = r.result(fmt.Sprint("jitdash report ", src.past, " --warmup 0 --step ", longStep,
				" --since ", r.since.Unix()))
			if err != nil {
				return err
			}
			return r.compareCounts(result)
		})
		change := float64(result.Find("total_time", "mean", "").Change)
		r.t.Logf("%s: total time changed by %.1f%%, and by its own timings %.1f%%", src.name, 100*change, 100*want)
		r.t.Logf("it counts %.1f and %.1f of %v", result.Baseline.Requests, result.Candidate.Requests, r.truth[0].count)
		if !(math.Abs(change-want) <= 0.03) {
			r.t.Error("they are more than 3 points apart")
		}
		if jit := result.JIT; jit.Candidate.Name != "YJIT" || jit.Baseline.State != "off" {
			r.t.Errorf("%s: the JITs are %+v", src.name, jit)
		}
		for _, measure := range []string{"ruby_time", "gc_time", "queue_time"} {
			if c := result.Find(measure, "mean", ""); !(c.Baseline > 0 && c.Candidate > 0) {
				r.t.Errorf("%s: %s is %v and %v", src.name, measure, c.Baseline, c.Candidate)
			}
		}
		for _, check := range result.Checks {
			if slices.Contains(watched, check.Code) && check.Standing == "not_exported" {
				r.t.Errorf("%s: %s is not exported", src.name, check.Code)
			}
		}
		r.checkMemory(src)
	}
}

// compareCounts allows a little for requests, which a report works out from rates: a late scrape stretches them.
func (r *rollout) compareCounts(result model.Result) error {
	for side, group := range []model.Group{result.Baseline, result.Candidate} {
		want := r.truth[side]
		if !(math.Abs(float64(group.Requests)/want.count-1) < 0.03) || math.Round(float64(group.Errors)) != want.errors {
			return fmt.Errorf("%s has %v requests and %v errors, want %+v", group.Name, group.Requests, group.Errors, want)
		}
	}
	return nil
}

// checkMemory waits for the last seconds' PSS to be /proc's, as it is once every worker has read its own again.
func (r *rollout) checkMemory(src source) {
	r.t.Helper()
	waitFor(r.t, func() error {
		result, _, err := r.result("jitdash report " + src.past + timing + " --since 8s")
		if err != nil {
			return err
		}
		var want [2]float64
		for i, host := range r.hosts {
			want[i%2] += host.pss() / float64(len(r.hosts)/2)
		}
		memory := result.Find("memory", "mean", "")
		got := [2]float64{float64(memory.Baseline), float64(memory.Candidate)}
		said := fmt.Sprintf("%s: PSS is %.0f, and by /proc %.0f", src.name, got, want)
		if !(math.Abs(got[0]/want[0]-1) < 0.02 && math.Abs(got[1]/want[1]-1) < 0.02) {
			return fmt.Errorf("%s", said)
		}
		r.t.Log(said)
		return nil
	})
}

// visit gives every host the same requests, one at a time, and a health check.
func (r *rollout) visit(paths ...string) {
	r.t.Helper()
	for i, host := range r.hosts {
		for _, path := range paths {
			response := host.get(path)
			seconds, err := strconv.ParseFloat(response.Header.Get("X-Runtime-Whole"), 64)
			must(r.t, err)
			group := &r.truth[i%2]
			group.count, group.seconds = group.count+1, group.seconds+seconds
			if response.StatusCode >= 500 {
				group.errors++
			}
		}
		host.get("/up")
	}
}

func (r *rollout) browse() { r.visit("/products", "/search?q=lamp") }

func TestRailsUnderClusteredPuma(t *testing.T) {
	r := &rollout{app: probedApp(t)}
	for i := range 4 {
		// Each group has a host that preloads, as `rails server` does, and one that does not.
		command := []string{"PIDFILE=$PORT.pid BINDING=127.0.0.1 bin/rails server", "puma"}[i/2]
		r.hosts = append(r.hosts, r.serve(command, jitOf(i)))
	}
	for _, host := range r.hosts {
		host.expect(map[string]float64{running: 3})
	}
	const warmup = 40
	for range warmup {
		r.browse()
	}
	r.visit("/broken")
	for _, host := range r.hosts {
		host.expect(map[string]float64{"requests_total": 2*warmup + 1})
	}
	r.truth = [2]truth{}
	r.begin()
	r.measure(func() {
		if r.browse(); r.truth[0].errors == 0 {
			r.visit("/broken")
		}
	})
	for _, host := range r.hosts {
		each := 2*warmup + 1 + r.truth[0].count/2
		host.expect(map[string]float64{"requests_total": each, "request_duration_seconds_count": each})
	}
	r.check("route_errors", "status_mix")
	r.checkTheManualsCommand()
	r.checkThatASegfaultBlocksTheGate()
}

func (r *rollout) checkTheManualsCommand() {
	r.t.Helper()
	_, command, _ := strings.Cut(strings.TrimSpace(snippet(r.t, "jitdash probe --install")), "\n")
	command = strings.Replace(command, "web-1/metrics web-2/metrics", pagesOf(r.hosts), 1)
	if !strings.Contains(command, r.hosts[0].address) {
		r.t.Fatalf("the manual's command names other hosts: %s", command)
	}
	// With no terminal, the dashboard prints a report.
	if said := r.mustRun(command + " --scrape-interval 1s" + timing); !strings.Contains(said, "YJIT") {
		r.t.Errorf("%s found no YJIT:\n%s", command, said)
	}
}

func (r *rollout) checkThatASegfaultBlocksTheGate() {
	r.t.Helper()
	// Whether a busy machine lets so short a test pass the gate is luck, so this looks for the gate's reason.
	blocked := func(src source) (bool, string) {
		r.browse()
		window := fmt.Sprint(src.past, timing, " --since ", r.since.Unix())
		said, _, code := r.run("jitdash check " + window)
		result, _, err := r.result("jitdash report " + window)
		if err != nil {
			return false, err.Error() // a recording may be caught in the middle of a write
		}
		crashes := result.Guardrails.Crashes
		if crashes == model.NotExported {
			r.t.Fatalf("%s: crashes are not exported", src.name)
		}
		return crashes != model.OK && code != 0 && strings.Contains(said, "1 crash"), fmt.Sprint(crashes, ": ", said)
	}
	for _, src := range r.sources {
		if is, said := blocked(src); is {
			r.t.Fatalf("%s: before the segfault, crashes are %s", src.name, said)
		}
	}
	victim := r.hosts[1]
	must(r.t, syscall.Kill(victim.worker(), syscall.SIGSEGV))
	crashed := time.Now()
	victim.expect(map[string]float64{deaths: 1})
	for _, src := range r.sources {
		for {
			asked := time.Since(crashed).Round(time.Second)
			if is, said := blocked(src); is {
				r.t.Logf("%s: after %s, crashes are %s", src.name, asked, said)
				break
			} else if asked > 30*time.Second {
				r.t.Fatalf("%s: after %s, crashes are %s", src.name, asked, said)
			}
		}
	}
}
