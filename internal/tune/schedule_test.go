package tune

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/setting"
)

var races = flag.Int("races", 20, "how many simulated races each rate is measured on")

func named(r race.Result, name string) *race.Outcome {
	return r.Settings[slices.IndexFunc(r.Settings, func(o *race.Outcome) bool { return o.Name == name })]
}

func try(text string) setting.Setting {
	s, _ := setting.Parse(text)
	return s
}

func TestIdenticalSettingsAreSeldomToldApart(t *testing.T) {
	t.Parallel()
	// With a spread of 3.5%, two like processes differ by 5%.
	for _, spread := range []float64{0.025, 0.035} {
		wrong := 0
		for seed := range *races {
			m := newSimulation(seed, func(s setting.Setting) truth { return truth{codeMiB: redmine(s).codeMiB} })
			m.spread = spread
			r := m.result(t)
			if len(r.Settings) < 12 {
				t.Fatalf("only %d settings ran", len(r.Settings))
			}
			if slices.ContainsFunc(r.Settings, func(o *race.Outcome) bool {
				return o.High < 0 || o.Low > 0 || o.Status == race.Slower || o.Status == race.Larger
			}) {
				wrong++
			}
		}
		t.Logf("with a spread of %.1f%%, %d of %d races called a difference sure", 100*spread, wrong, *races)
		if 20*wrong > *races {
			t.Fail()
		}
	}
}

// A cap of n MiB takes 165 + 3.5n MiB, and like processes differ by 2 MiB. The best that fits has that much twice to
// spare, so that none of its processes goes over. The next cap fits on average, and either choice is right.
func TestTheChoiceFitsAndIsNearTheBestThatFits(t *testing.T) {
	t.Parallel()
	good := 0
	for seed := range *races {
		bestCap := 3 + seed%5
		limit := 165 + 3.5*float64(bestCap) + 4
		m := newSimulation(seed, redmine)
		m.limit = &race.Limit{Bytes: limit * mib}
		r := m.result(t)
		if r.Choice == nil || float64(r.Choice.Memory) > limit*mib || m.took > m.length {
			t.Fatalf("seed %d: after %s the choice is %+v", seed, m.took, r.Choice)
		}
		chosen, best := redmine(r.Choice.Entry().Setting), redmine(try(fmt.Sprint("--yjit-exec-mem-size=", bestCap)))
		if 165+3.5*chosen.codeMiB <= limit && chosen.change <= best.change+0.03 && r.Choice.Processes > 1 {
			good++
		}
		if o := named(r, "yjit call-threshold=1000"); !o.StillCompiling || o.Status == race.Tied || o == r.Choice {
			t.Errorf("seed %d: a threshold that only delays its memory is %+v", seed, o)
		}
	}
	t.Logf("%d of %d choices were good", good, *races)
	if 5*good < 4**races {
		t.Fail()
	}
}

func TestACapBetweenTwoOthersIsTriedNearTheLimit(t *testing.T) {
	t.Parallel()
	// Uncapped it has 80 MiB of code, so the first caps are 10 apart.
	m := newSimulation(1, func(s setting.Setting) truth {
		if s.JIT == setting.NoJIT {
			return truth{}
		}
		code := float64(cmp.Or(s.Cap(), 80))
		return truth{change: -0.7 * min(code/20, 1), codeMiB: code}
	})
	m.uncapped, m.limit = 80, &race.Limit{Bytes: (165 + 3.5*17) * mib}
	if r := m.result(t); r.Choice.Entry().Cap() < 15 || r.Choice.Entry().Cap() > 17 {
		t.Error(r.Summary)
	}
}

func TestWithoutALimitTheChoiceIsSmallAndAsFastAsTheBest(t *testing.T) {
	t.Parallel()
	// All the gain comes with the first 3 MiB.
	r := newSimulation(1, func(s setting.Setting) truth {
		code := redmine(s).codeMiB
		return truth{change: -0.4 * min(code/3, 1), codeMiB: code}
	}).result(t)
	if code := redmine(r.Choice.Entry().Setting).codeMiB; code < 3 || code > 5 || named(r, "yjit").Status != race.Tied {
		t.Errorf("%v", r.Summary)
	}
	// 3 s of compiling, at 18 ms saved by each request.
	if got := float64(named(r, "yjit").RepaidAfter); math.Abs(got/167-1) > 0.15 {
		t.Errorf("compiling is repaid after %v requests", got)
	}
}

func TestAFastSettingThatDoesHarmIsNeverChosen(t *testing.T) {
	t.Parallel()
	for want, harm := range map[race.Status][]truth{
		race.Failed: {{failsFrom: 300}, {crashesAt: 300}, {refused: true}},
		race.Slower: {{waits: 0.03}},
		race.Chosen: {{}},
	} {
		for _, tried := range harm {
			m := newSimulation(1, func(s setting.Setting) truth {
				if s.Env == nil {
					return redmine(s)
				}
				tried.change, tried.codeMiB = -0.6, 10
				return tried
			})
			m.tries, m.limit = []setting.Setting{try("yjit A=1")}, &race.Limit{Increase: 1}
			if r := m.result(t); named(r, "yjit A=1").Status != want || r.Choice.Change > -0.35 {
				t.Errorf("%+v is %s, and not %s: %v", tried, named(r, "yjit A=1").Status, want, r.Summary)
			}
		}
	}
}

func TestALimitThatNoJITFitsKeepsTheInterpreterOrChoosesNothing(t *testing.T) {
	t.Parallel()
	for limit, want := range map[race.Limit]string{
		{Increase: 0.1}:    "Keep the interpreter",
		{Bytes: 100 * mib}: "No setting fits in 100MiB. The smallest is interpreter",
	} {
		m := newSimulation(1, func(s setting.Setting) truth {
			if s.JIT == setting.NoJIT {
				return truth{}
			}
			return truth{change: -0.4, codeMiB: 10}
		})
		m.limit = &limit
		if r := m.result(t); !strings.HasPrefix(r.Summary[0], want) || len(r.Use.Lines) > 0 {
			t.Errorf("%+v: %v", limit, r.Summary)
		}
	}
}

func TestTheRaceKeepsToItsMemoryAndItsTime(t *testing.T) {
	t.Parallel()
	for _, room := range []int{2, 3, 100} {
		for _, length := range []time.Duration{5 * time.Second, 2 * time.Minute, 15 * time.Minute} {
			m := newSimulation(1, redmine)
			m.room, m.length, m.tries = room, length, []setting.Setting{try("A=1")}
			r := m.result(t)
			found := r.Choice != nil && r.Choice.Entry().JIT == setting.YJIT
			if m.mostLive > room || m.took > length || length == 15*time.Minute && !found {
				t.Errorf("room for %d, %s: %d at once, %s, %v", room, length, m.mostLive, m.took, r.Summary)
			}
			if length == 5*time.Second && (r.Choice != nil || !strings.Contains(r.Summary[0], "nothing to choose from")) {
				t.Errorf("with no measurement: %v", r.Summary)
			}
		}
	}
}

func TestAnInterruptedRaceGivesWhatItHas(t *testing.T) {
	t.Parallel()
	m := newSimulation(1, redmine)
	m.stopAt = 35 * time.Second
	r := m.result(t)
	if r.Choice == nil || r.Choice.Name != "yjit" || m.took != m.stopAt {
		t.Fatalf("after %s: %v", m.took, r.Summary)
	}
	if notes := fmt.Sprint(r.Notes); !strings.Contains(notes, "Still compiling") || !strings.Contains(notes, "only one") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestASlowBootStillLeavesTimeToMeasure(t *testing.T) {
	t.Parallel()
	m := newSimulation(1, redmine)
	m.boot, m.length = 25*time.Second, 2*time.Minute
	if r := m.result(t); r.Choice == nil || r.Choice.Entry().JIT != setting.YJIT || m.took > m.length {
		t.Errorf("after %s: %v", m.took, r.Summary)
	}
}
