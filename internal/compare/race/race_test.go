package race

import (
	"math"
	"testing"

	"jitdash/internal/setting"
)

// runOf makes a run of 30 rounds of 100 requests. The machine is twice as slow in every other round.
func runOf(entry *Entry, baseline *Run, time float64, compiled func(round int) float64) *Run {
	run := &Run{Entry: entry, Baseline: baseline, Readings: []Reading{{}}}
	if baseline == nil {
		run.Baseline = run
	}
	for round := 1; round <= 30; round++ {
		r, seconds := run.Last(), time*float64(1+round%2)
		r.Requests, r.Memory, r.Compiled = r.Requests+100, 100, compiled(round)
		r.Seconds = [2]float64{r.Seconds[0] + seconds, r.Seconds[1] + seconds}
		run.Readings = append(run.Readings, r)
	}
	return run
}

func entry(text string) *Entry {
	s, _ := setting.Parse(text)
	return &Entry{Setting: s, Label: text}
}

func atOnce(int) float64 { return 1000 }

func TestTheIntervalAllowsForTheLuckOfEachProcess(t *testing.T) {
	plain, jit := entry("A=1"), entry("yjit")
	r := Race{Entries: []*Entry{plain, jit}}
	for _, c := range []struct{ time, change, low, high float64 }{
		// One pair: t(10) is 2.228, and the standard error 0.025·√2.
		{0.6, -0.4, -0.44545, -0.35083},
		// Two pairs, 0.1054 apart as logarithms: the misfit is 0.1054²/(4·0.025²) = 4.44, and t(11) is 2.201.
		// The margin is 2.201·√(14.44/11)·0.025 = 0.06305, around the logarithm of √(0.6·0.54).
		{0.54, -0.43079, -0.46557, -0.39375},
	} {
		baseline := runOf(plain, nil, 1, atOnce)
		r.Runs = append(r.Runs, baseline, runOf(jit, baseline, c.time, atOnce))
		o := r.Standings().Result().Choice
		if math.Abs(float64(o.Change)-c.change)+math.Abs(float64(o.Low)-c.low)+math.Abs(float64(o.High)-c.high) > 2e-4 {
			t.Errorf("got %v (%v to %v), want %+v", o.Change, o.Low, o.High, c)
		}
	}
}

func TestARunIsMeasuredOnlyAfterItsCompiling(t *testing.T) {
	baseline := runOf(entry("A=1"), nil, 1, atOnce)
	until := func(last int) func(int) float64 {
		return func(round int) float64 { return float64(min(round, last)) }
	}
	for name, c := range map[string]struct {
		setting  string
		compiled func(int) float64
		from     int
		levelled bool
	}{
		"early":                  {"yjit", until(3), 10, true},
		"late":                   {"yjit", until(17), 17, true},
		"never":                  {"yjit", until(30), 20, false},
		"again after a pause":    {"yjit", func(round int) float64 { return float64(10 + round/25) }, 20, false},
		"a trickle":              {"yjit", func(round int) float64 { return float64(1000 + round) }, 10, true},
		"short of its threshold": {"--yjit-call-threshold=5000", atOnce, 20, false},
		"with no statistics":     {"yjit", func(int) float64 { return math.NaN() }, 20, false},
	} {
		if from, levelled := runOf(entry(c.setting), baseline, 1, c.compiled).warmFrom(); from != c.from ||
			levelled != c.levelled {
			t.Errorf("%s: from round %d, levelled %t", name, from, levelled)
		}
	}
}

func TestAShortRunDoesNotLookSmall(t *testing.T) {
	plain, long, short := entry("A=1"), entry("yjit"), entry("--yjit-mem-size=1")
	baseline := runOf(plain, nil, 1, atOnce)
	r := Race{Entries: []*Entry{plain, long, short}}
	r.Runs = []*Run{baseline, runOf(long, baseline, 0.6, atOnce), runOf(short, baseline, 0.7, atOnce)}
	for i, more := range []float64{0, 20, 5} {
		for round := range r.Runs[i].Readings {
			r.Runs[i].Readings[round].Memory = 100 + more + float64(round)
		}
	}
	r.Runs[2].Readings = r.Runs[2].Readings[:16]
	for _, o := range r.Standings().Result().Settings {
		if want := map[*Entry]float64{plain: 130, long: 150, short: 135}[o.entry]; float64(o.Memory) != want {
			t.Errorf("%s takes %v, and not %v", o.Name, o.Memory, want)
		}
	}
}

func TestANoisyLeaderDoesNotHideASureGain(t *testing.T) {
	plain, noisy, sure := entry("A=1"), entry("yjit"), entry("--yjit-mem-size=1")
	baseline := runOf(plain, nil, 1, atOnce)
	r := Race{Entries: []*Entry{plain, noisy}, Limit: &Limit{Bytes: 1000}}
	r.Runs = []*Run{baseline, runOf(noisy, baseline, 0.2, atOnce)}
	for time := range 2 { // one round takes as long as all the others
		r.Runs[1].Readings[30].Seconds[time] += 12
	}
	if got := r.Standings().Result(); got.Choice.entry != plain || !(got.Settings[1].Change < -0.35) {
		t.Errorf("alone: %v", got.Summary)
	}
	r.Entries, r.Runs = append(r.Entries, sure), append(r.Runs, runOf(sure, baseline, 0.7, atOnce))
	if got := r.Standings(); got.choice.entry != sure || len(got.Contenders()) != 2 {
		t.Errorf("beside a sure gain: %v, with %d contenders", got.summary(), len(got.Contenders()))
	}
}

func TestWhatIsStillCompilingFitsOnlyWithRoomToGrow(t *testing.T) {
	const mib = 1 << 20
	// Each has compiled 30 MiB, half of it in the second half of its run, and takes 130.
	for _, c := range []struct {
		setting string
		limit   float64
		want    Status
	}{
		{"yjit", 140, MayOutgrow}, {"yjit", 146, Chosen}, {"yjit", 129, TooBig},
		{"--yjit-mem-size=32", 133, Chosen}, {"--yjit-mem-size=64", 140, MayOutgrow},
		{"--yjit-exec-mem-size=11", 134, Chosen}, {"--yjit-exec-mem-size=32", 140, MayOutgrow},
	} {
		baseline := runOf(entry("A=1"), nil, 1, atOnce)
		run := runOf(entry(c.setting), baseline, 0.6, func(round int) float64 { return float64(round) })
		for round := range run.Readings {
			r := &run.Readings[round]
			r.Code, r.Metadata, r.Memory = float64(round)*mib/3, float64(round)*mib*2/3, float64(100+round)*mib
		}
		r := Race{Entries: []*Entry{baseline.Entry, run.Entry}, Runs: []*Run{baseline, run}}
		r.Limit = &Limit{Bytes: c.limit * mib}
		if got := r.Standings().Result().Settings[1].Status; got != c.want {
			t.Errorf("%s in %v MiB is %s, and not %s", c.setting, c.limit, got, c.want)
		}
	}
}

func TestTheInterpreterWinsIfTheOthersFailAndIsNeverRuledOut(t *testing.T) {
	baseline := runOf(entry("A=1"), nil, 1, atOnce)
	run := runOf(entry("yjit"), baseline, 0.99, atOnce)
	r := Race{Entries: []*Entry{baseline.Entry, run.Entry}, Runs: []*Run{baseline, run}}
	for want, broken := range map[string]*Run{
		"Every other setting that ran has failed.": run, "No setting is surely faster. It is tied with yjit.": baseline,
	} {
		broken.Broken = "hangs"
		if got := r.Standings().Result(); got.Choice == nil || got.Choice.entry != baseline.Entry || got.Summary[1] != want {
			t.Errorf("got %q", got.Summary)
		}
		broken.Broken = ""
	}
}
