package model

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

const jitTestStart = 29_000_000

// jitSpec describes a worker by its facts and by its readings in each step of the window.
type jitSpec struct {
	ruby, jit string
	signals   jitSignals
}

type jitSignals map[fleet.Signal]func(step float64) float64

func jitFlat(value float64) func(float64) float64 { return func(float64) float64 { return value } }

// jitRamp climbs to a value in so many steps, and stays there.
func jitRamp(value, steps float64) func(float64) float64 {
	return func(step float64) float64 { return value * min((step+1)/steps, 1) }
}

func jitSizes(code, metadata float64) jitSignals {
	return jitSignals{fleet.JITCode: jitRamp(code*MiB, 10), fleet.JITMetadata: jitRamp(metadata*MiB, 10)}
}

func (s jitSignals) with(signal fleet.Signal, reading func(float64) float64) jitSignals {
	s[signal] = reading
	return s
}

func jitTestSeries(steps int64, reading func(float64) float64) *fleet.Series {
	series := &fleet.Series{}
	for step := range steps {
		series.Set(jitTestStart+step, reading(float64(step)))
	}
	return series
}

func jitTestGroup(steps int64, hosts, workers int, spec jitSpec) *fleet.Group {
	group := &fleet.Group{Hosts: map[string]*fleet.Host{}}
	for i := range hosts {
		host := &fleet.Host{
			Name:      fmt.Sprint("web-", i),
			Signals:   map[fleet.Signal]*fleet.Series{fleet.Requests: jitTestSeries(steps, jitFlat(100))},
			Processes: map[string]*fleet.Process{},
		}
		for id := range workers {
			host.Processes[strconv.Itoa(id)] = jitTestProcess(steps, strconv.Itoa(id), spec)
		}
		group.Hosts[host.Name] = host
	}
	return group
}

func jitTestProcess(steps int64, id string, spec jitSpec) *fleet.Process {
	p := &fleet.Process{ID: id, Signals: map[fleet.Signal]*fleet.Series{}, Facts: map[fleet.Fact]*fleet.Series{}}
	p.Signals[fleet.RSS] = jitTestSeries(steps, jitFlat(300*MiB))
	for signal, reading := range spec.signals {
		p.Signals[signal] = jitTestSeries(steps, reading)
	}
	for name, value := range map[string]string{fleet.RubyVersion: spec.ruby, fleet.JITName: spec.jit} {
		if value != "" {
			p.Facts[fleet.Fact{Name: name, Value: value}] = jitTestSeries(steps, jitFlat(1))
		}
	}
	return p
}

func jitTestInput(steps int64, baseline, candidate *fleet.Group) *Snapshot {
	return &Snapshot{
		Step: time.Minute, From: jitTestStart, To: jitTestStart + steps, Warmup: 10 * time.Minute,
		Baseline: baseline, Candidate: candidate,
	}
}

func assessJIT(s *Snapshot) JIT { return judged(s).JIT }

// jitTestHour sets two hosts of two workers, for an hour, against a baseline that exports no JIT metric.
func jitTestHour(spec jitSpec) *Snapshot {
	return jitTestInput(60, jitTestGroup(60, 2, 2, jitSpec{}), jitTestGroup(60, 2, 2, spec))
}

func jitCodes(jit JIT) string {
	var codes []string
	for _, finding := range jit.Findings {
		codes = append(codes, strings.TrimPrefix(finding.Code, "jit_"))
	}
	return strings.Join(codes, " ")
}

func TestJITState(t *testing.T) {
	flag := func(on float64) jitSpec { return jitSpec{signals: jitSignals{fleet.JITEnabled: jitFlat(on)}} }
	code := jitSpec{signals: jitSizes(10, 20)}
	for _, c := range []struct {
		name                string
		baseline, candidate jitSpec
		want                string
	}{
		{"nothing exported", jitSpec{}, jitSpec{}, "unknown unknown"},
		{"flags", flag(0), flag(1), "off on"},
		{"names", jitSpec{jit: "none"}, jitSpec{jit: "zjit"}, "off on"},
		{"code on one side", jitSpec{}, code, "off on"},
		{"code on both sides", code, code, "on on"},
		{"a flag on one side says nothing of the other", jitSpec{}, flag(1), "unknown on"},
	} {
		jit := assessJIT(jitTestInput(60, jitTestGroup(60, 2, 2, c.baseline), jitTestGroup(60, 2, 2, c.candidate)))
		if got := jit.Baseline.State + " " + jit.Candidate.State; string(got) != c.want {
			t.Errorf("%s: states are %q, want %q", c.name, got, c.want)
		}
		if _, err := json.Marshal(jit); err != nil {
			t.Errorf("%s: %v", c.name, err)
		}
	}
}

func TestJITCountsCurrentWorkersAndListsTheOddOneFirst(t *testing.T) {
	s := jitTestHour(jitSpec{"3.4.8", "yjit", jitSizes(10, 20)})
	processes := s.Candidate.Hosts["web-1"].Processes
	processes["1"] = jitTestProcess(60, "1", jitSpec{ruby: "3.4.7", jit: "none"})
	processes["0"] = jitTestProcess(60, "0", jitSpec{"3.4.8", "yjit", jitSizes(30, 34)})
	processes["gone"] = jitTestProcess(40, "gone", jitSpec{"3.3.0", "yjit", jitSizes(60, 60)})
	processes["master"] = jitTestProcess(60, "master", jitSpec{jit: "none"})
	processes["master"].Master = true

	group := assessJIT(s).Candidate
	got := fmt.Sprintf("%s %s %d/%d %v", group.State, group.Name, group.On, group.Workers, group.Ruby)
	if want := "mixed YJIT 3/4 [3.4.7 3.4.8]"; got != want {
		t.Errorf("group is %q, want %q", got, want)
	}
	if group.Each[0].State != "off" || group.Each[1].BudgetUsed != 0.5 {
		t.Errorf("workers are not worst first: %+v", group.Each)
	}
	if code := group.Stats[0]; code.Typical != 10*MiB || code.Worst != 30*MiB || code.WorstWorker != "web-1 worker 0" {
		t.Errorf("code is %+v", code)
	}
}

func TestJITIsNamedByItsMetric(t *testing.T) {
	s := jitTestHour(jitSpec{signals: jitSizes(10, 20)})
	s.Origins = map[string]fleet.Origin{string(fleet.JITCode): {Method: "ruby_zjit_code_region_bytes"}}
	if jit := assessJIT(s); jit.Candidate.Name != "ZJIT" || !jit.Baseline.Inferred {
		t.Errorf("candidate is %q; baseline inferred: %v", jit.Candidate.Name, jit.Baseline.Inferred)
	}
}

func TestJITBudgetRules(t *testing.T) {
	codeAlone := jitSignals{fleet.JITCode: jitRamp(39*MiB, 10)}
	meant := func(code float64) jitSignals {
		return jitSizes(code, 20).with(fleet.JITCodeLimit, jitFlat(9*MiB)).with(fleet.JITCapExpected, jitFlat(1))
	}
	for _, c := range []struct {
		name                     string
		spec                     jitSpec
		budget, findings, advice string
	}{
		{"3.4 with room", jitSpec{"3.4.8", "yjit", jitSizes(20, 50)}, "70/128 code + metadata assumed", "", ""},
		{"3.4 full", jitSpec{"3.4.8", "yjit", jitSizes(39, 88)}, "127/128 code + metadata assumed", "budget_exhausted",
			"--yjit-mem-size=256"},
		{
			"a raised code cap alone does not help",
			jitSpec{"4.0.6", "yjit", jitSizes(39, 88).with(fleet.JITCodeLimit, jitFlat(256*MiB))},
			"127/128 code + metadata assumed", "budget_exhausted", "--yjit-exec-mem-size alone does not help",
		},
		{
			"a low code cap binds first",
			jitSpec{"4.0.6", "yjit", jitSizes(16, 40).with(fleet.JITCodeLimit, jitFlat(16*MiB))},
			"16/16 code", "budget_exhausted", "--yjit-exec-mem-size=64",
		},
		{"exported cap", jitSpec{"4.0.6", "yjit", jitSizes(39, 88).with(fleet.JITLimit, jitFlat(256*MiB))},
			"127/256 code + metadata", "", ""},
		{"tiny cap", jitSpec{"3.4.8", "yjit", jitSizes(0.25, 0.6875).with(fleet.JITLimit, jitFlat(MiB))},
			"0.9375/1 code + metadata", "budget_exhausted", "--yjit-mem-size=64"},
		{"a cap that is meant", jitSpec{"3.3.6", "yjit", meant(9)}, "9/9 code", "cap_reached", "jitdash tune"},
		{"a cap that is meant, nearly reached", jitSpec{"3.3.6", "yjit", meant(8)}, "8/9 code", "", ""},
		{"that setting withdrawn", jitSpec{"3.3.6", "yjit", meant(9).with(fleet.JITCapExpected, jitFlat(0))},
			"9/9 code", "budget_exhausted", "--yjit-exec-mem-size=64"},
		{"3.3 ignores metadata", jitSpec{"3.3.6", "yjit", jitSizes(30, 100)}, "30/48 code assumed", "", ""},
		{"3.3 full", jitSpec{"3.3.6", "yjit", jitSizes(48, 140)}, "48/48 code assumed", "budget_exhausted",
			"--yjit-exec-mem-size=96"},
		{"3.2 collects instead of stopping", jitSpec{"3.2.2", "yjit", jitSizes(63, 0)}, "63/64 code assumed",
			"budget_nearly_full", "--yjit-exec-mem-size=128"},
		{"ZJIT overshoots", jitSpec{"4.0.6", "zjit", jitSizes(20, 120)}, "140/128 code + metadata assumed",
			"budget_exhausted", "--zjit-mem-size=256"},
		{"past the default", jitSpec{"4.0.6", "yjit", jitSizes(60, 120)}, "180/NaN code + metadata", "budget_unknown",
			"probe"},
		{"code alone is never fine", jitSpec{signals: codeAlone}, "39/NaN code", "budget_unknown", "probe"},
		{
			"growing through an assumed cap",
			jitSpec{"4.0.6", "yjit", jitSizes(0, 87).with(fleet.JITCode, func(step float64) float64 {
				return (40 - (59-step)/16) * MiB
			})},
			"127/128 code + metadata assumed", "budget_nearly_full", "--yjit-mem-size=256",
		},
	} {
		jit := assessJIT(jitTestHour(c.spec))
		b := jit.Candidate.Budget
		got := fmt.Sprint(b.Worst/MiB, "/", b.Limit/MiB, " ", b.Rule)
		if b.Assumed {
			got += " assumed"
		}
		if got != c.budget || jitCodes(jit) != c.findings {
			t.Errorf("%s: budget %q and findings %q, want %q and %q", c.name, got, jitCodes(jit), c.budget, c.findings)
		}
		for _, f := range jit.Findings {
			if !strings.Contains(f.Remedy, c.advice) || strings.Contains(f.Text, "assumed") != b.Assumed {
				t.Errorf("%s: %+v lacks %q or misstates the assumption", c.name, f, c.advice)
			}
		}
	}
}

func TestJITFindings(t *testing.T) {
	perStep := func(n float64) func(float64) float64 { return func(step float64) float64 { return n * step } }
	every := func(steps float64) func(float64) float64 {
		return func(step float64) float64 { return math.Floor(step / steps) }
	}
	// sawtooth restarts a reading every six steps.
	sawtooth := func(reading func(float64) float64) func(float64) float64 {
		return func(step float64) float64 { return reading(math.Mod(step, 6) + 1) }
	}
	recycled := func() jitSignals {
		return jitSignals{fleet.JITCompiled: sawtooth(perStep(500)), fleet.Age: sawtooth(perStep(60))}
	}
	for _, c := range []struct {
		name           string
		signals        jitSignals
		want, evidence string
	}{
		{"healthy", jitSignals{fleet.JITCompiled: jitRamp(9000, 10), fleet.JITInvalidations: perStep(5)}, "", ""},
		{"warming", jitSignals{fleet.JITCompiled: perStep(100)}, "warming_up", "8% of its compiling in the last 5m"},
		{"thrashing", jitSignals{fleet.JITCodeGCs: every(10)}, "code_gc_thrashing", "5 times in 1h"},
		{"one code GC", jitSignals{fleet.JITCodeGCs: every(40)}, "", ""},
		{"a code GC in each new mold", jitSignals{fleet.JITCodeGCs: every(10), fleet.Generation: every(10)}, "", ""},
		{"storm", jitSignals{fleet.JITInvalidations: perStep(400)}, "invalidation_storm", "6000 invalidations in 15m"},
		{"invalidations in young workers", jitSignals{fleet.JITInvalidations: perStep(400), fleet.Age: perStep(10)}, "", ""},
		{"recycled", recycled(), "recycled_cold warming_up",
			"36 workers were replaced while still compiling in the last 1h, typically at 6m old"},
		{"reforked", recycled().with(fleet.Generation, every(6)), "warming_up", ""},
	} {
		jit := assessJIT(jitTestHour(jitSpec{"3.4.8", "yjit", c.signals}))
		if got := jitCodes(jit); got != c.want {
			t.Errorf("%s: findings are %q, want %q", c.name, got, c.want)
		} else if c.want != "" && !strings.Contains(jit.Findings[0].Text, c.evidence) {
			t.Errorf("%s: evidence is %q, want %q in it", c.name, jit.Findings[0].Text, c.evidence)
		}
	}
}

func TestJITSeesRecyclingInChangingPids(t *testing.T) {
	s := jitTestHour(jitSpec{})
	for _, host := range s.Candidate.Hosts {
		clear(host.Processes)
		for born := 0.0; born < 60; born += 6 {
			p := jitTestProcess(int64(born)+6, fmt.Sprint(born), jitSpec{signals: jitSignals{
				fleet.JITCode: func(step float64) float64 { return math.Sqrt(step-born) * MiB },
			}})
			host.Processes[p.ID] = p
		}
	}
	if jit := assessJIT(s); jit.Candidate.Workers != 2 || !strings.HasPrefix(jitCodes(jit), "recycled_cold") {
		t.Errorf("%d workers, findings %q", jit.Candidate.Workers, jitCodes(jit))
	}
}

func TestJITWarmUpCurve(t *testing.T) {
	s := jitTestHour(jitSpec{"3.4.8", "yjit", jitSignals{fleet.JITCompiled: jitRamp(6000, 10)}})
	group := assessJIT(s).Candidate
	if want := s.Time(s.From + 10); group.WarmAt == nil || !group.WarmAt.Equal(want) {
		t.Errorf("warm at %v, want %v", group.WarmAt, want)
	}
	if curve := group.Compiling; len(curve) != 60 || !math.IsNaN(curve[0]) || curve[5] != 10 || curve[30] != 0 {
		t.Errorf("methods a second: %v", curve)
	}
	if group := assessJIT(
		jitTestHour(jitSpec{signals: jitSignals{fleet.JITCompiled: jitFlat(6000)}}),
	).Candidate; group.WarmAt != nil ||
		group.Warming {
		t.Errorf("a JIT that warmed up before the window is warm at %v, warming %v", group.WarmAt, group.Warming)
	}
}

func TestJITBeforeAndAfter(t *testing.T) {
	group := jitTestGroup(60, 1, 2, jitSpec{signals: jitSignals{
		fleet.JITEnabled: func(step float64) float64 { return math.Floor(step / 30) },
		fleet.JITCode:    func(step float64) float64 { return min(math.Sqrt(step-30), 2) * MiB },
	}})
	s := jitTestInput(60, group, group)
	s.Deploy = s.Time(s.From + 30)
	jit := assessJIT(s)
	if jit.Baseline.State != "off" || jit.Candidate.State != "on" {
		t.Fatalf("%s before and %s after", jit.Baseline.State, jit.Candidate.State)
	}
	if trend := jit.Candidate.Stats[0].Trend; !math.IsNaN(trend[29]) || trend[59] != 2*MiB {
		t.Errorf("code: %v", trend)
	}
}

func TestJITSaysHowToGetWhatIsMissing(t *testing.T) {
	for _, c := range []struct {
		spec         jitSpec
		stat, advice string
	}{
		{jitSpec{}, "all JIT statistics", "jitdash probe"},
		{jitSpec{signals: jitSizes(1, 1)}, "memory cap", "jitdash probe"},
		{jitSpec{"3.2.2", "yjit", jitSizes(1, 1)}, "compile time", "use a later one"},
		{jitSpec{"3.3.6", "yjit", jitSizes(1, 1)}, "invalidations", "--yjit-stats"},
		{jitSpec{"3.4.8", "yjit", jitSizes(1, 1)}, "ratio", "--yjit-stats=quiet"},
		{jitSpec{"4.0.6", "yjit", jitSizes(1, 1)}, "ratio", "--enable-yjit=stats"},
		{jitSpec{"4.0.6", "zjit", jitSizes(1, 1)}, "side exits", "--zjit-stats-quiet"},
	} {
		gaps := assessJIT(jitTestHour(c.spec)).Missing
		if !slices.ContainsFunc(
			gaps,
			func(g JITGap) bool { return strings.Contains(g.Stat, c.stat) && strings.Contains(g.Advice, c.advice) },
		) {
			t.Errorf("Ruby %q: no gap for %s with %q in %+v", c.spec.ruby, c.stat, c.advice, gaps)
		}
	}
}

func BenchmarkAssessJIT(b *testing.B) {
	signals := jitSizes(20, 50).with(fleet.Age, jitRamp(1e5, 1e4))
	for _, signal := range []fleet.Signal{fleet.JITCompiled, fleet.JITCompileTime, fleet.JITInvalidations} {
		signals[signal] = jitRamp(100, 10)
	}
	for _, size := range []struct{ hosts, workers, steps int }{{120, 8, 60}, {12, 7, 1440}} {
		b.Run(fmt.Sprintf("%dx%dx%d", size.hosts, size.workers, size.steps), func(b *testing.B) {
			steps := int64(size.steps)
			s := jitTestInput(steps,
				jitTestGroup(steps, size.hosts/2, size.workers, jitSpec{ruby: "3.4.8", jit: "none"}),
				jitTestGroup(steps, size.hosts/2, size.workers, jitSpec{"3.4.8", "yjit", signals}))
			for b.Loop() {
				assessJIT(s)
			}
		})
	}
}
