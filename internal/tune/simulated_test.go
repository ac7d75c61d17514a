package tune

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/setting"
)

const mib = 1 << 20

// truth is what a setting does to the simulated application, which takes 45 ms and 165 MiB under the interpreter.
type truth struct {
	change  float64 // in Ruby time, once it is warm
	codeMiB float64 // metadata takes 2.5 times as much again
	waits   float64 // seconds more in each response

	failsFrom, crashesAt float64 // requests; 0 for never
	refused              bool
}

// redmine has the shape of Redmine's figures: the first megabytes of code buy most of the gain.
func redmine(s setting.Setting) truth {
	if s.JIT == setting.NoJIT {
		return truth{}
	}
	code := min(float64(cmp.Or(s.Cap(), 10)), 10)
	return truth{change: -0.43 * (1 - math.Exp(-code/2.5)), codeMiB: code}
}

// simulation is a track on a machine whose speed swings by a tenth, and whose like processes differ.
type simulation struct {
	truth    func(setting.Setting) truth
	spread   float64 // between like processes
	uncapped float64 // MiB of code
	limit    *race.Limit
	tries    []setting.Setting
	room     int
	length   time.Duration
	boot     time.Duration // for each server
	stopAt   time.Duration // as by ctrl-c; 0 for never
	random   *rand.Rand
	offsets  map[*race.Run][2]float64 // of time and of memory
	mostLive int
	took     time.Duration
}

func newSimulation(seed int, truth func(setting.Setting) truth) *simulation {
	return &simulation{
		truth: truth, spread: 0.025, uncapped: 10, room: 100, length: 15 * time.Minute, boot: 3 * time.Second,
		random: rand.New(rand.NewPCG(uint64(seed), 1)), offsets: map[*race.Run][2]float64{},
	}
}

// result runs the race on a clock that does not wait.
func (m *simulation) result(t *testing.T) (r race.Result) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), m.length)
		defer cancel()
		if m.stopAt > 0 {
			defer time.AfterFunc(m.stopAt, cancel).Stop()
		}
		s := &schedule{track: m, room: m.room, end: began.Add(m.length), update: func(string, race.Result) {}}
		s.race.Limit = m.limit
		ruby := &race.Entry{Setting: setting.Setting{JIT: setting.NoJIT}, Version: "3.3.6"}
		if err := s.run(ctx, []*race.Entry{ruby}, m.tries); err != nil || len(m.offsets) > 0 {
			t.Errorf("%d servers are left, and the error is %v", len(m.offsets), err)
		}
		r, m.took = s.race.Standings().Result(), time.Since(began)
	})
	return r
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

func (m *simulation) start(ctx context.Context, runs []*race.Run) []error {
	sleep(ctx, time.Duration(len(runs))*m.boot)
	faults := make([]error, len(runs))
	for i, run := range runs {
		if m.truth(run.Entry.Setting).refused {
			faults[i] = errors.New("invalid option")
			continue
		}
		m.offsets[run] = [2]float64{math.Exp(m.spread * m.random.NormFloat64()), 2 * mib * m.random.NormFloat64()}
		run.Readings, run.Failed = []race.Reading{{Memory: 150 * mib}}, map[string]string{}
	}
	m.mostLive = max(m.mostLive, len(m.offsets))
	return faults
}

func (m *simulation) stop(runs []*race.Run) {
	for _, run := range runs {
		delete(m.offsets, run)
	}
}

func (m *simulation) round(ctx context.Context, runs []*race.Run, until time.Time) error {
	const seconds = 0.045
	requests := math.Ceil(time.Until(until).Seconds() / seconds / float64(len(runs)))
	sleep(ctx, time.Until(until))
	if time.Now().Before(until) { // a round that is cut short has no readings
		return nil
	}
	machine := math.Exp(0.1 * m.random.NormFloat64())
	for _, run := range runs {
		truth, r := m.truth(run.Entry.Setting), run.Last()
		r.Requests += requests
		warm := 1.0
		if truth.codeMiB > 0 { // a JIT compiles at one pace until it meets its cap
			r.Code = mib * min(truth.codeMiB, m.uncapped*(1-math.Exp(-r.Requests/float64(run.Entry.Threshold()))))
			warm = r.Code / mib / truth.codeMiB
		}
		r.Metadata, r.Compiled, r.CompileSeconds = 2.5*r.Code, r.Code, 0.3*r.Code/mib
		r.Memory = 165*mib + r.Code + r.Metadata + m.offsets[run][1]
		noise := math.Exp(0.25 * m.random.NormFloat64() / math.Sqrt(requests))
		ruby := requests * seconds * (1 + truth.change*warm) * machine * m.offsets[run][0] * noise
		r.Seconds[race.RubyTime] += ruby
		r.Seconds[race.ResponseTime] += ruby + requests*truth.waits
		run.Readings = append(run.Readings, r)
		if truth.failsFrom > 0 && r.Requests > truth.failsFrom {
			run.Failed["GET /a"], run.Failures = "answers 500 for GET /a", run.Failures+1
		}
		if truth.crashesAt > 0 && r.Requests > truth.crashesAt {
			run.Broken = "crashed"
		}
	}
	return nil
}
