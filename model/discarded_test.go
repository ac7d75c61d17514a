package model

import (
	"strings"
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func TestJITCodeThatIsThrownAway(t *testing.T) {
	perStep := func(n float64) func(float64) float64 { return func(step float64) float64 { return n * step } }
	// between gives one value in the steps [from, to), and another outside them.
	between := func(from, to, inside, outside float64) func(float64) float64 {
		return func(step float64) float64 {
			if step >= from && step < to {
				return inside
			}
			return outside
		}
	}
	fell := func(from, to float64) jitSignals {
		return jitSignals{fleet.JITCode: jitFlat(9 * MiB), fleet.JITMetadata: between(from, to, 3*MiB, 24*MiB)}
	}
	blocks := func(methods float64) jitSignals {
		compiled := func(step float64) float64 { return 90000 + methods*step }
		return jitSignals{fleet.JITCompiledBlocks: perStep(500), fleet.JITCompiled: compiled}
	}
	traced := jitSignals{fleet.JITTraced: jitFlat(1)}
	type lines map[string]func(float64) float64
	const spy, old = "TracePoint(:call) at lib/spy.rb:3 (gem spy 1.0)", "TracePoint(:line) at old.rb:1"
	for _, c := range []struct {
		name                string
		signals             jitSignals
		tracers, invalidate lines
		want, says          string
	}{
		{name: "a tracer", signals: traced, tracers: lines{spy: jitFlat(2e9), old: jitFlat(1e9)},
			want: "traced", says: spy + " stopped the JIT in 4 of 4 workers"},
		{name: "an unseen one", signals: traced, tracers: lines{"unknown": jitFlat(1)}, want: "traced", says: "C extension"},
		{name: "Coverage", signals: traced, tracers: lines{"Coverage": jitFlat(1)}, want: "traced", says: "oneshot_lines"},
		{name: "one that a collector remembers", signals: jitSignals{fleet.JITTraced: between(0, 30, 1, 0)},
			tracers: lines{old: jitFlat(1e9)}},

		{name: "metadata that is gone", signals: fell(30, 99), want: "traced", says: "from 24.0MiB to 3.00MiB"},
		{name: "and comes back", signals: fell(30, 34)},
		{name: "and may yet come back", signals: fell(58, 99)},
		{name: "in a code GC", signals: fell(30, 99).with(fleet.JITCode, between(30, 99, MiB, 9*MiB))},
		{name: "with the worker", signals: fell(30, 99).with(fleet.Generation, between(30, 99, 2, 1))},
		{name: "where the probe finds no tracer", signals: fell(30, 99).with(fleet.JITTraced, jitFlat(0))},
		{name: "a ratio that is gone", signals: fell(0, 0).with(fleet.JITRatio, between(30, 99, 0.2, 0.95)),
			want: "traced", says: "Ratio in JIT"},
		{name: "a ratio that rises", signals: fell(0, 0).with(fleet.JITRatio, jitRamp(0.9, 200))},

		{name: "resets", signals: jitSignals{fleet.JITResets: perStep(1)}, tracers: lines{spy: jitFlat(1)},
			want: "code_discarded", says: spy + " made 4 of 4 workers"},
		{name: "one burst of them", signals: jitSignals{fleet.JITResets: between(30, 99, 12, 2)}},
		{name: "code GCs", signals: jitSignals{fleet.JITResets: perStep(1), fleet.JITCodeGCs: perStep(1)},
			want: "code_gc_thrashing"},

		{name: "constants",
			signals: jitSignals{fleet.JITInvalidations: jitFlat(1), fleet.JITConstantInvalidations: perStep(90)},
			want:    "invalidation_storm", says: "JITDASH_FIND_INVALIDATIONS=1"},
		{name: "constants of code that is loaded late", signals: jitSignals{
			fleet.JITConstantInvalidations: between(50, 99, 2000, 0), fleet.JITCompiled: between(50, 99, 5000, 4000),
		}},
		{name: "a few constants", signals: jitSignals{fleet.JITConstantInvalidations: perStep(20)}},
		{name: "blocks of old methods", signals: blocks(1), want: "invalidation_storm", says: "compiled again"},
		{name: "blocks of new methods", signals: blocks(7)},
		{name: "one burst of blocks", signals: blocks(0).with(fleet.JITCompiledBlocks, between(55, 99, 9000, 10))},
		{name: "lines", invalidate: lines{"a.rb:1": perStep(70), "b.rb:2": perStep(90), "c.rb:3": jitFlat(5000)},
			want: "invalidation_storm", says: "b.rb:2 keeps throwing compiled code away in 4 of 4 workers: 1350 times in 15m"},
		{name: "a slow line", invalidate: lines{"a.rb:1": perStep(9)}},
		{name: "a slow line that clears many caches", invalidate: lines{"a.rb:1": perStep(9), "c.rb:3": jitFlat(50)},
			signals: jitSignals{fleet.JITConstantInvalidations: perStep(600)}, want: "invalidation_storm", says: "a.rb:1 keeps"},
		{name: "a line that has stopped", invalidate: lines{"c.rb:3": jitRamp(5000, 20)}},
		{name: "a line in warm-up", signals: jitSignals{fleet.Age: perStep(9)}, invalidate: lines{"a.rb:1": perStep(70)}},
	} {
		s := jitTestHour(jitSpec{"3.4.8", "yjit", c.signals})
		for _, host := range s.Candidate.Hosts {
			for _, p := range host.Processes {
				for name, all := range map[string]lines{fleet.JITTracedBy: c.tracers, fleet.JITInvalidatedBy: c.invalidate} {
					for line, reading := range all {
						p.Facts[fleet.Fact{Name: name, Value: line}] = jitTestSeries(60, reading)
					}
				}
			}
		}
		jit := assessJIT(s)
		if got := jitCodes(jit); got != c.want {
			t.Errorf("%s: findings are %q, want %q", c.name, got, c.want)
		} else if got != "" {
			if said := jit.Findings[0].Text + jit.Findings[0].Remedy; !strings.Contains(said, c.says) {
				t.Errorf("%s: %q lacks %q", c.name, said, c.says)
			}
		}
	}
}

func TestAdviceOnTheCapKeepsASplit(t *testing.T) {
	for _, split := range []bool{false, true} {
		s := jitTestHour(jitSpec{"3.4.8", "yjit", jitSizes(40, 88)})
		s.ByWorker = split
		if remedy := assessJIT(s).Findings[0].Remedy; strings.Contains(remedy, "--yjit-disable") != split {
			t.Errorf("in a split: %v, advice: %s", split, remedy)
		}
	}
}
