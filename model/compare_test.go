package model

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"regexp"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	. "jitdash/internal/dev/fleettest"
)

var misspelt = regexp.MustCompile(`NaN|Inf|%!|-%|[^ -~]`)

func TestNothingToCompare(t *testing.T) {
	for _, s := range []*Snapshot{nil, {}, {Step: time.Minute, From: 9, To: 3},
		{Step: time.Second, To: 1 << 32, Deploy: At(0)}} {
		wantVerdict(t, judged(s), Unknown, "No data")
		if deploys := lifecycle.Deploys(s); len(deploys) > 0 {
			t.Errorf("deploys %v", deploys)
		}
	}
}

// damage makes a few series of a sound snapshot ragged or absurd.
func damage(t *rapid.T, s *Snapshot) {
	var all []**fleet.Series
	absurd := rapid.SampledFrom(
		[]float32{0, -1, 1, 2, 1e-30, 1e12, math.MaxFloat32, float32(math.NaN()), float32(math.Inf(1))},
	)
	anySeries := rapid.Custom(func(t *rapid.T) *fleet.Series {
		return &fleet.Series{
			First:  Epoch + rapid.Int64Range(-5, 45).Draw(t, "first"),
			Values: rapid.SliceOfN(absurd, 0, 50).Draw(t, "values"),
		}
	})
	signal := rapid.SampledFrom([]fleet.Signal{
		fleet.Requests, fleet.RubySeconds, fleet.Responses, fleet.Errors, fleet.Up, fleet.Lifetime, fleet.Restarts,
		fleet.HostMemory, fleet.MemoryLimit, fleet.PSS, fleet.RSS, fleet.CPU, fleet.Age, fleet.Generation, fleet.JITEnabled,
	})
	for _, g := range []*fleet.Group{s.Baseline, s.Candidate} {
		for _, route := range []string{"fast", "slow"} {
			timing := g.Routes[route][fleet.RubyTime]
			all = append(all, &timing.Count, &timing.Sum)
			for i := range timing.Buckets {
				all = append(all, &timing.Buckets[i].Count)
			}
		}
		EachHost(g, func(_ int64, host *fleet.Host) {
			for range rapid.IntRange(0, 3).Draw(t, "signals") {
				host.Signals[signal.Draw(t, "signal")] = anySeries.Draw(t, "series")
				host.Processes["0"].Signals[signal.Draw(t, "signal")] = anySeries.Draw(t, "series")
			}
			if rapid.Bool().Draw(t, "troubled") {
				RestartAt(host, rapid.Int64Range(-20, 60).Draw(t, "restart"))
				host.Crashes["SEGV"] = anySeries.Draw(t, "crashes")
			}
		})
	}
	for range rapid.IntRange(0, 4).Draw(t, "timings") {
		*all[rapid.IntRange(0, len(all)-1).Draw(t, "which")] = rapid.OneOf(
			anySeries,
			rapid.Just[*fleet.Series](nil),
		).Draw(
			t,
			"series",
		)
	}
}

func TestAnySnapshotGivesASoundResult(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	rapid.Check(t, func(t *rapid.T) {
		p := Plan{Hosts: rapid.IntRange(1, 3).Draw(t, "hosts"), Edges: []float64{0.05, 0.1, 0.5}, Summary: true, Noise: 0.05}
		s := SideBySide(40, p, p)
		damage(t, s)
		s.From += rapid.Int64Range(-10, 10).Draw(t, "from")
		s.To += rapid.Int64Range(-35, 5).Draw(t, "to")
		if rapid.Bool().Draw(t, "before and after") {
			s.Candidate, s.Deploy = s.Baseline, At(rapid.Int64Range(-10, 50).Draw(t, "deploy"))
		}
		if rapid.Bool().Draw(t, "RSS alone") {
			delete(s.Origins, "pss")
			s.Origins["rss"] = fleet.Origin{}
		}

		r := judged(s)
		text, err := json.Marshal(r)
		if again, _ := json.Marshal(judged(s)); err != nil || !slices.Equal(text, again) {
			t.Fatalf("the JSON fails (%v) or changes between runs", err)
		}
		if len(r.Verdict.Reasons) == 0 || slices.ContainsFunc(r.Verdict.Reasons, misspelt.MatchString) {
			t.Errorf("reasons %q", r.Verdict.Reasons)
		}
		for _, note := range r.Notes {
			if misspelt.MatchString(note.Text) {
				t.Errorf("note %q", note.Text)
			}
		}
		for _, c := range r.Comparisons {
			if c.Low > c.Change || c.Change > c.High {
				t.Errorf("%s: %v is outside %v to %v", c.Label, c.Change, c.Low, c.High)
			}
			for _, trend := range [][]float64{c.Trend.Levels[0], c.Trend.Levels[1], c.Trend.Change, c.Trend.Low, c.Trend.High} {
				if len(trend) != r.Timeline.Points {
					t.Errorf("%s: a trend of %d points, on a timeline of %d", c.Label, len(trend), r.Timeline.Points)
				}
			}
		}
		holds := func(c Finding) bool { return c.Standing != OK && c.Standing != NotExported }
		if green := r.Verdict.State == Better || r.Verdict.State == NoChange; green &&
			(slices.ContainsFunc(r.Checks, holds) || !r.Find("ruby_time", "mean", "").High.Known()) {
			t.Errorf("%s with guardrails %+v", r.Verdict.State, r.Guardrails)
		}
	})
}

func BenchmarkCompare(b *testing.B) {
	for _, size := range []struct {
		name          string
		minutes       int64
		hosts, routes int
	}{{"usual", day, 12, 20}, {"large", 60, 120, 200}} {
		p := Plan{
			Hosts: size.hosts / 2, Workers: 7, Noise: 0.02, Mix: map[string]float64{},
			Edges: append([]float64{0.001, 0.0025}, DefaultEdges...),
		}
		for i := range size.routes {
			p.Mix[fmt.Sprint("route", i)] = 1 / float64(size.routes)
		}
		run := func(name string, s *Snapshot) {
			b.Run(name, func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					judged(s)
				}
			})
		}
		run(size.name, SideBySide(size.minutes, p, p))
		p.Hosts = size.hosts
		if size.minutes == day {
			run(size.name+"_deploy", BeforeAndAfter(day+70, day, p))
		}
	}
}
