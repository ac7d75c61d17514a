package present

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/notes"
	"jitdash/internal/format"
)

// fixedNotes holds the notes that always read the same.
var fixedNotes = map[notes.Code]string{
	notes.UnlikeWorkers: "The groups run unlike numbers of workers, so memory is the sum of each host's RSS, " +
		"which counts shared pages more than once",
	notes.ErrorsMissing: "Errors are not watched: that takes " + wordings[judge.Errors].lacks,
	notes.MemoryMissing: "Memory is not watched: that takes " + wordings[judge.Memory].lacks,
	notes.RubyTimeMissing: "Without Ruby-only time the verdict rests on total time, " +
		"which includes waits that no JIT shortens",
	notes.Code(estimate.Confounded): "Before against after cannot tell the deploy " +
		"from anything else that changed at that time",
}

// Note says a note.
func (w Words) Note(n notes.Note) string {
	switch n.Code {
	case notes.Crash:
		return w.crashNote(n)
	case notes.CrashesMissing:
		counts := "The probe counts them: see jitdash probe"
		if w.Probe.Installed {
			counts = "The probe counts them only among forked workers"
		} else if w.Probe.Advice != "" {
			counts = "jitdash doctor says how to count them"
		}
		return "Nothing counts crashes, so one would show only as a restart. " + counts
	case notes.GroupSilent, notes.WarmingUp:
		return w.Check(n.Check)
	case notes.Restart:
		return fmt.Sprintf("%s %s, last at %s: %s", format.Count(n.Count, "unexplained restart", "unexplained restarts"),
			w.roles[n.Side], w.clock(n.Time), someNames(n.Names))
	case notes.LaterDeploy:
		return fmt.Sprintf("The window spans a deploy at %s; to judge what runs now, pass %s %s",
			w.clock(n.Time), w.restart, n.Time.In(cmp.Or(w.Zone, time.UTC)).Format(time.RFC3339))
	case notes.MemoryLeak, notes.MemoryLimit:
		return memoryNote(n.Hosts)
	case notes.SlowHost:
		return slowHostNote(n.Hosts)
	}
	return cmp.Or(n.Text, fixedNotes[n.Code], w.jitNote(n), w.fairnessNote(n), w.basisNote(n), w.designNote(n.Caveat))
}

func (w Words) jitNote(n notes.Note) string {
	before, after := w.JIT[baseline], w.JIT[candidate]
	switch {
	case n.Finding != nil:
		title, evidence, _ := w.JITFinding(w.JIT[n.Side], *n.Finding)
		return fmt.Sprintf("%s in the %s: %s", title, Sides[n.Side], evidence)
	case n.Code == notes.JITStatsMissing && before.State() == jit.Unknown && after.State() == jit.Unknown:
		return "JIT statistics are not exported. " + w.addProbe()
	case n.Code == notes.JITStatsMissing:
		return "Some JIT statistics are not exported; the JIT section says how to get them"
	case n.Code == notes.JITOffInCandidate && n.Severity == notes.Alarm:
		return "The JIT is off in the candidate, whose label says that it is on"
	case n.Code == notes.JITOffInCandidate:
		return "The JIT is off in the candidate"
	case n.Code == notes.JITMixed:
		return fmt.Sprintf("The JIT is on in only %d of the candidate's %d workers", len(after.Running), len(after.Current))
	case n.Code == notes.JITOnInBaseline && before.State() == jit.On && after.State() == jit.On:
		return "The JIT is on in the baseline too, so this compares JIT with JIT"
	case n.Code == notes.JITOnInBaseline:
		return fmt.Sprintf("The JIT is on in %d of the baseline's %d workers", len(before.Running), len(before.Current))
	}
	return ""
}

func (w Words) fairnessNote(n notes.Note) string {
	switch n.Code {
	case notes.AgeGap:
		return w.ageGap()
	case notes.UnevenLoad:
		load := w.Figures.Find(figure.Throughput, figure.Mean)
		return fmt.Sprintf("Load per host is %s %s and %s %s; busier hosts run slower",
			format.Value(load.Value[candidate], load.Unit), w.roles[candidate],
			format.Value(load.Value[baseline], load.Unit), w.roles[baseline])
	case notes.RouteMix:
		return "The route mix differs by " + wholePercent(w.Figures.MixMoved) +
			" of requests; overall means allow for that, but overall percentiles and CPU do not"
	case notes.RouteOneSide:
		return fmt.Sprintf("Left out, as only the %s served them: %s", Sides[n.Side], someNames(n.Names))
	case notes.BucketLayout:
		if n.Count == 1 {
			return "Hosts of one group have different histogram buckets, so their sum gives no percentiles"
		}
		return "The groups have different histogram buckets; percentiles use only the edges that they share"
	}
	return ""
}

func (w Words) basisNote(n notes.Note) string {
	switch n.Code {
	case notes.PartialData:
		finding, fix := sayLapse(w, n.Check)
		return finding + ", " + w.roles[n.Side] + "; the other hosts' are used. " + fix
	case notes.DataHoles:
		return fmt.Sprintf("There is no data for %s %s: errors and crashes in that time may be unseen",
			format.Duration(n.Length), w.roles[n.Side])
	case notes.HostsLeft:
		finding, _ := sayHostsGone(w, n.Check)
		return finding + ": " + someNames(n.Check.Names)
	case notes.RoutesLeftOut:
		why := map[fleet.LeftOut]string{
			fleet.Stream: "streams or long polls", fleet.HealthCheck: "health checks or scrapes", fleet.Ignored: "asked",
		}
		return "Shown, and left out of the verdict as " + why[n.Why] + ": " + someNames(n.Names)
	case notes.IgnoresNothing:
		return "--ignore-route matches no route: " + someNames(n.Names) + ". Write it as the list of routes does"
	case notes.PartlyCovered:
		return "The comparison covers " + Coverage(w.Figures.Coverage.Covered, "requests", 0)
	}
	return ""
}

func (w Words) ageGap() string {
	var spelled [2]string
	ages := w.Ages(w.To)
	for side, age := range ages.Seconds {
		if spelled[side] = roughly(duration(age)); ages.AtLeast[side] {
			spelled[side] = "over " + spelled[side]
		}
	}
	text := fmt.Sprintf("Workers are %s old %s and %s %s",
		spelled[candidate], w.roles[candidate], spelled[baseline], w.roles[baseline])
	if w.Judgement.Check(judge.Memory).Standing != judge.NotExported {
		text += "; the younger may still grow"
	}
	return text
}

// Problem says what stands out about a host, in a few words.
func Problem(d notes.Diagnosis) string {
	var parts []string
	for _, code := range d.Problems {
		parts = append(parts, map[notes.Code]string{
			notes.Crash:       crashes(float64(d.CrashCount())),
			notes.MemoryLeak:  "leaking " + format.Bytes(d.Growth) + "/h",
			notes.MemoryLimit: wholePercent(d.LimitUsed) + " of limit",
			notes.SlowHost:    wholePercent(d.VersusGroup) + " slower",
			notes.Restart:     format.Count(d.Restarts, "restart", "restarts"),
		}[code])
	}
	return strings.Join(parts, ", ")
}
