package judge

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func TestMemory(t *testing.T) {
	using := func(size float64) Plan { return Plan{Memory: Steady(size * MiB)} }
	unlikeAges := func(s *fleet.Snapshot) { StartGroup(s, s.Baseline, -3*1440); StartGroup(s, s.Candidate, 0) }
	testCheck(t, memory, []example{
		{name: "in budget", cand: using(2360), relative: 0.18},
		{name: "just over", cand: using(2540), standing: result.Suspect, relative: 0.27},
		{name: "far over", cand: using(3200), standing: result.Breached, relative: 0.6},
		{name: "far over, at another age", cand: using(3200), change: unlikeAges,
			standing: result.Suspect, says: "of similar age"},
		{name: "a larger budget", cand: using(3200), budget: Experiment{MaxMemoryIncrease: 0.7}},
		{name: "not exported", change: func(s *fleet.Snapshot) { delete(s.Origins, "pss") }, standing: result.NotExported},
		{name: "within a size", cand: Plan{Memory: Steady(2900 * MiB)}, budget: Experiment{MaxMemoryBytes: 1000 * MiB}},
		{name: "over a size", cand: Plan{Memory: Steady(2400 * MiB)}, standing: result.Breached,
			budget: Experiment{MaxMemoryIncrease: 0.25, MaxMemoryBytes: 100 * MiB}},
		{name: "fewer, larger workers", base: Plan{Workers: 4}, cand: Plan{Workers: 2}, change: byRSS},
		{name: "more workers of the same size", cand: Plan{Workers: 4, Memory: Steady(4000 * MiB)}, change: byRSS,
			standing: result.Breached, relative: 1},
	})
}

// byRSS leaves the hosts with no PSS, and the same figures as RSS.
func byRSS(s *fleet.Snapshot) {
	s.Origins[string(fleet.RSS)] = s.Origins[string(fleet.PSS)]
	delete(s.Origins, string(fleet.PSS))
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		for _, host := range g.Hosts {
			for _, p := range host.Processes {
				p.Signals[fleet.RSS] = p.Signals[fleet.PSS]
			}
		}
	}
}

// noBudget leaves memory to be judged by the room that there is.
var noBudget = Experiment{HostSpread: new(0.025)}

func eachHost(s *fleet.Snapshot, do func(*fleet.Host)) {
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		EachHost(g, func(_ int64, host *fleet.Host) { do(host) })
	}
}

// pss returns the sum of a host's processes.
func pss(s *fleet.Snapshot, host *fleet.Host, more float64) *fleet.Series {
	total := SeriesOf(0, s.To-Epoch, Steady(more*MiB))
	for _, p := range host.Processes {
		total.Add(p.Signals[fleet.PSS])
	}
	return total
}

// inContainers puts each host in a container with a limit in MiB, beside a sidecar that is nearly full.
func inContainers(limit float64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		steady := func(size float64) *fleet.Series { return SeriesOf(0, s.To-Epoch, Steady(size*MiB)) }
		eachHost(s, func(host *fleet.Host) {
			host.Signals[fleet.HostMemory] = pss(s, host, 120)
			host.Containers = map[string]*fleet.Container{
				"web": {Memory: pss(s, host, 0), Limit: steady(limit)}, "proxy": {Memory: steady(120), Limit: steady(128)},
			}
		})
	}
}

// onMachines puts each host on a machine of so many MiB, of which other processes use some.
func onMachines(size, others float64) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		eachHost(s, func(host *fleet.Host) {
			host.Signals[fleet.MachineMemory] = pss(s, host, others)
			host.Signals[fleet.MachineLimit] = SeriesOf(0, s.To-Epoch, Steady(size*MiB))
		})
	}
}

func inTurn(changes ...func(*fleet.Snapshot)) func(*fleet.Snapshot) {
	return func(s *fleet.Snapshot) {
		for _, change := range changes {
			change(s)
		}
	}
}

func TestMemoryNeedsRoom(t *testing.T) {
	using := func(size float64) Plan { return Plan{Memory: Steady(size * MiB)} }
	levelling := func(size float64) Plan {
		return Plan{Memory: func(m int64) float64 { return size * MiB * (1 - 0.35*math.Exp(-float64(m)/30)) }}
	}
	started := func(s *fleet.Snapshot) { StartGroup(s, s.Baseline, 0); StartGroup(s, s.Candidate, 0) }
	examples := []example{
		{name: "no limit", cand: using(2800), standing: result.Breached, says: "40% higher (budget 25%)"},
		{name: "no limit, and just over", cand: using(2540), standing: result.Suspect, says: "No memory limit is known"},
		{name: "room in a container", cand: using(2800), change: inContainers(4000)},
		{name: "room on a machine", cand: using(2800), change: onMachines(4000, 500)},
		{name: "other processes take the room", cand: using(2800), change: onMachines(4000, 1100),
			standing: result.Breached, says: "needs 3.81GiB of its 3.91GiB"},
		{name: "a small rise that barely fits", cand: using(2280), change: inContainers(2350),
			standing: result.Breached, says: "14% higher, at 97% of its limit"},
		{name: "just past the mark", cand: using(2280), change: inContainers(2500), standing: result.Suspect},
		{name: "just short of it", cand: using(2280), change: inContainers(2560)},
		{name: "as full as the baseline", cand: using(2010), change: inContainers(2100)},
		{name: "fuller than a full baseline", cand: using(2090), change: inContainers(2100), standing: result.Breached},
		{name: "one host grows past it", standing: result.Suspect, says: "yjit-2 needs", change: inTurn(
			func(s *fleet.Snapshot) { SetMemory(s.Candidate.Hosts["yjit-2"], 60, Steady(2230*MiB)) }, inContainers(2400))},
		{name: "over twice the baseline", cand: using(5000), change: inContainers(16000),
			standing: result.Breached, says: "150% higher (budget 100%)"},
		{name: "a smaller machine in the baseline", cand: using(2800), standing: result.Breached, says: "web-3 needs",
			change: inTurn(onMachines(8000, 0), func(s *fleet.Snapshot) {
				s.Baseline.Hosts["web-3"].Signals[fleet.MachineLimit] = SeriesOf(0, 60, Steady(2500*MiB))
			})},
		{name: "the candidate's containers are larger", cand: using(2800),
			change: inTurn(inContainers(4000), func(s *fleet.Snapshot) {
				EachHost(s.Baseline, func(_ int64, host *fleet.Host) {
					host.Containers["web"].Limit = SeriesOf(0, 60, Steady(2500*MiB))
				})
			})},
		{name: "a limit beyond the machine", cand: using(2800), change: inTurn(inContainers(8000), onMachines(2900, 0)),
			standing: result.Breached},
		{name: "a host without a limit", cand: using(2800), standing: result.Breached, says: "(budget 25%)",
			change: inTurn(inContainers(4000), func(s *fleet.Snapshot) {
				s.Candidate.Hosts["yjit-1"].Containers["web"].Limit = nil
			})},
		{name: "the limit's figures have stopped", cand: using(2280), standing: result.CannotTell,
			change: inTurn(onMachines(2350, 0), onCandidate(func(_ int64, host *fleet.Host) {
				host.Signals[fleet.MachineMemory].Clear(Epoch+40, Epoch+60)
			}))},
		{name: "young, and will fit", minutes: 30, base: levelling(2000), cand: levelling(2700),
			change: inTurn(started, inContainers(3300))},
		{name: "young, and will not", minutes: 30, base: levelling(2000), cand: levelling(2700),
			change: inTurn(started, inContainers(2850)), standing: result.Waiting, says: "may pass 90%"},
		{name: "leaking into the room", change: inContainers(32000), standing: result.Waiting, says: "still rising",
			cand: Plan{Memory: func(m int64) float64 { return (2200 + 12*float64(m)) * MiB }}},
		{name: "a budget overrides the room", cand: using(2800), change: inContainers(4000),
			budget: Experiment{MaxMemoryIncrease: 0.25}, standing: result.Breached},
		{name: "and the lack of it", cand: using(2280), change: inContainers(2350),
			budget: Experiment{MaxMemoryIncrease: 0.2}},
		{name: "a budget of nothing", cand: using(2400), change: inContainers(4000),
			budget: Experiment{MaxMemoryIncrease: -1}, standing: result.Breached, says: "(budget 0%)"},
	}
	for i := range examples {
		examples[i].budget = cmp.Or(examples[i].budget, noBudget)
	}
	testCheck(t, memory, examples)
}

func TestMemoryIsToldWithTheRoomThatItLeaves(t *testing.T) {
	e := example{cand: Plan{Speed: quick, Memory: Steady(2200 * MiB)}, change: inContainers(3326), budget: noBudget}
	r := e.result()
	want := "Ruby time 17% lower, memory +200MiB (1.10GiB free), no crashes"
	if got := r.Verdict.Reasons[0]; got != want || len(got) > HeadlineWidth {
		t.Errorf("%q, want %q", got, want)
	}
	if got, want := r.Trade.Room.Text, "200MiB more, which leaves 1.10GiB free"; got != want {
		t.Errorf("%q, want %q", got, want)
	}
}

func TestTheVerdictClaimsLessMemoryOnlyWhereThatIsShown(t *testing.T) {
	younger := func(s *fleet.Snapshot) { StartGroup(s, s.Baseline, -3*1440); StartGroup(s, s.Candidate, 0) }
	for want, e := range map[string]example{
		"memory 30% lower":        {cand: Plan{Speed: quick, Memory: Steady(1400 * MiB)}},
		"memory may be 2% lower":  {cand: Plan{Speed: quick, Memory: Steady(1960 * MiB)}},
		"memory may be 30% lower": {cand: Plan{Speed: quick, Memory: Steady(1400 * MiB)}, change: younger},
	} {
		if got := e.result().Verdict.Reasons[0]; !strings.Contains(got, want) {
			t.Errorf("%q, want %q", got, want)
		}
	}
}

// ageing gives the two workers of each of a group's hosts the memory that goes with their age, times a size, which a
// worker reaches as its JIT warms up. They are replaced at some minutes. With pids, they have no start times.
func ageing(g *fleet.Group, minutes int64, size Course, pids bool, replaced [2][]int64) {
	EachHost(g, func(_ int64, host *fleet.Host) {
		host.Processes = map[string]*fleet.Process{}
		for slot, births := range replaced {
			born := int64(0)
			for m := range minutes {
				if slices.Contains(births, m) {
					born = m
				}
				id, age := fmt.Sprint(slot), float64(m+1-born)
				if pids {
					id = fmt.Sprint(slot, "-", born)
				}
				if host.Processes[id] == nil {
					host.Processes[id] = &fleet.Process{ID: id, Signals: map[fleet.Signal]*fleet.Series{fleet.PSS: {}, fleet.Age: {}}}
				}
				signals := host.Processes[id].Signals
				signals[fleet.PSS].Set(Epoch+m, 300*MiB*(1-0.35*math.Exp(-age/30))*(1-(size(m)-1)*math.Expm1(-age/8)))
				if !pids {
					signals[fleet.Age].Set(Epoch+m, 60*age)
				}
			}
		}
	})
}

// memoryAtEachLook returns the standing of memory at each minute of a snapshot.
func memoryAtEachLook(s *fleet.Snapshot) map[int64]result.Standing {
	standings := map[int64]result.Standing{}
	for to, j := range Replay(noBudget.Study(s), noBudget) {
		standings[to-Epoch] = j.Checks[slices.Index(checks, memory)].Standing
	}
	return standings
}

func TestRecycledWorkersAreComparedAtEqualAge(t *testing.T) {
	once, often := [2][]int64{{65}, {76}}, [2][]int64{{30, 60, 90}, {45, 75}}
	for name, replaced := range map[string][2][2][]int64{
		"the baseline's": {once, {}}, "the candidate's": {{}, once}, "the baseline's, often": {often, {}},
		"the candidate's, often": {{}, often}, "both": {once, often},
	} {
		for size, good := range map[float64]bool{1.12: true, 1.45: false} {
			for _, pids := range []bool{false, true} {
				s := SideBySide(100, Plan{Hosts: 1}, Plan{Hosts: 1})
				StartGroup(s, s.Baseline, 0)
				StartGroup(s, s.Candidate, 0)
				ageing(s.Baseline, 100, Steady(1), pids, replaced[baseline])
				ageing(s.Candidate, 100, Steady(size), pids, replaced[candidate])
				for minute, standing := range memoryAtEachLook(s) {
					if minute >= 15 && (standing == result.OK) != good {
						t.Errorf("%s, at %v times the size, pids %v: %s at minute %d", name, size, pids, standing, minute)
					}
				}
			}
		}
	}
}

func TestAnEarlierReadingHidesNoLaterRise(t *testing.T) {
	for size, want := range map[float64]result.Standing{1.1: result.OK, 1.6: result.Suspect} {
		s := SideBySide(100, Plan{Hosts: 1}, Plan{Hosts: 1})
		StartGroup(s, s.Baseline, 0)
		StartGroup(s, s.Candidate, 0)
		ageing(s.Baseline, 100, Steady(1), false, [2][]int64{{40, 80}, {40, 80}})
		ageing(s.Candidate, 100, Switching(1.1, 90, size), false, [2][]int64{})
		if got := memoryAtEachLook(s)[100]; got != want {
			t.Errorf("%v times the size from minute 90: %s, want %s", size, got, want)
		}
	}
}

func TestMemoryIsNotReadAcrossARestart(t *testing.T) {
	// How a large candidate stands in the end. In the last case, only the baseline's earlier life had its age.
	for restarts, large := range map[[2]int64]result.Standing{
		{60, 63}: result.Breached, {63, 60}: result.Breached, {60, 60}: result.Breached, {60, 80}: result.Breached,
		{80, 60}: result.Suspect,
	} {
		for size, good := range map[float64]bool{1.15: true, 1.8: false} {
			s := SideBySide(120, Plan{Hosts: 1}, Plan{Hosts: 1})
			for side, g := range []*fleet.Group{s.Baseline, s.Candidate} {
				StartGroup(s, g, 0)
				StartGroup(s, g, restarts[side])
				ageing(g, 120, Steady([2]float64{1, size}[side]), false, [2][]int64{{restarts[side]}, {restarts[side]}})
			}
			standings := memoryAtEachLook(s)
			for minute, standing := range standings {
				young := minute > min(restarts[0], restarts[1])+1 && minute < max(restarts[0], restarts[1])+30
				warm := minute >= 15 && (minute < restarts[candidate] || minute > restarts[candidate]+10)
				if standing == result.Breached && (good || young) || standing == result.OK && !good && warm {
					t.Errorf("restarts at %v, %v times the size: %s at minute %d", restarts, size, standing, minute)
				}
			}
			if want := map[bool]result.Standing{true: result.OK, false: large}[good]; standings[120] != want {
				t.Errorf("restarts at %v, %v times the size: %s in the end", restarts, size, standings[120])
			}
		}
	}
}

func TestDeadWorkersAreLeftOut(t *testing.T) {
	moving := func(size float64) Plan {
		return Plan{Workers: 4, Memory: func(m int64) float64 { return (size + float64(m%3)) * MiB }}
	}
	still := func(side int, master bool, ids ...string) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			EachHost([]*fleet.Group{s.Baseline, s.Candidate}[side], func(_ int64, host *fleet.Host) {
				for _, id := range ids {
					gauge := map[fleet.Signal]*fleet.Series{fleet.PSS: SeriesOf(0, 60, Steady(500*MiB))}
					host.Processes[id] = &fleet.Process{ID: id, Master: master, Signals: gauge}
				}
			})
		}
	}
	idle := func(host *fleet.Host) *fleet.Process {
		p := host.Processes[slices.Sorted(maps.Keys(host.Processes))[0]]
		p.Signals[fleet.PSS] = SeriesOf(0, 60, Steady(p.Signals[fleet.PSS].At(Epoch)))
		return p
	}
	examples := []example{
		{name: "in the baseline", cand: moving(3200), change: still(baseline, false, "a", "b", "c", "d"),
			standing: result.Breached, relative: 0.6},
		{name: "in the candidate", cand: moving(2200), change: still(candidate, false, "a", "b"), relative: 0.1},
		{name: "by RSS", cand: moving(3200), change: inTurn(still(baseline, false, "a", "b"), byRSS),
			standing: result.Breached, relative: 0.6},
		{name: "one that died and was replaced", cand: moving(2200), relative: 0.1,
			change: onCandidate(func(_ int64, host *fleet.Host) {
				old := host.Processes[slices.Sorted(maps.Keys(host.Processes))[0]]
				host.Processes["new"] = &fleet.Process{Signals: map[fleet.Signal]*fleet.Series{
					fleet.PSS: SeriesOf(20, 60, func(m int64) float64 { return (550 + float64(m%2)) * MiB }),
				}}
				for m := int64(20); m < 60; m++ {
					old.Signals[fleet.PSS].Set(Epoch+m, 549*MiB)
					old.Signals[fleet.CPU].Set(Epoch+m, 0)
				}
			})},
		{name: "an idle master", cand: moving(1800), change: still(candidate, true, "master"), relative: 0.15},
		{name: "an idle worker", cand: moving(2200), relative: 0.1,
			change: onCandidate(func(_ int64, host *fleet.Host) { delete(idle(host).Signals, fleet.CPU) })},
		{name: "one more worker, which uses CPU", cand: Plan{Workers: 5, Memory: moving(2400).Memory}, relative: 0.2,
			change: onCandidate(func(_ int64, host *fleet.Host) { idle(host) })},
		{name: "gauges without noise", cand: Plan{Workers: 4, Memory: Steady(2200 * MiB)}, standing: result.Breached,
			change: still(candidate, false, "a", "b"), relative: 0.6},
	}
	for i := range examples {
		examples[i].base = moving(2000)
	}
	testCheck(t, memory, examples)
}
