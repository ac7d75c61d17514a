// Package notes finds what is worth knowing beside the verdict, and never changes it:
// crashes, hosts that stand out, and whatever makes the experiment unfair.
// It deals in codes and numbers; package present has the words.
package notes

import (
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// Code identifies a note. Codes are in the JSON report, and never change. A design's
// caveats and the JIT's findings are notes too, under their own codes.
type Code string

// The notes of this file.
const (
	Crash           Code = "crash"        // Hosts crashed Count times, last at Time, of the causes in Names
	GroupSilent     Code = "group_silent" // as in Check
	Restart         Code = "restart"      // Count of them, last at Time, on the hosts in Names
	LaterDeploy     Code = "later_deploy" // at Time
	JITStatsMissing Code = "jit_stats_missing"
	ErrorsMissing   Code = "errors_missing"
	MemoryMissing   Code = "memory_missing"
	CrashesMissing  Code = "crashes_missing"
	RubyTimeMissing Code = "ruby_time_missing"
	WarmingUp       Code = "warming_up" // as in Check
)

// Severity ranks a note. A greater one is more pressing.
type Severity int

// The severities.
const (
	Info Severity = iota
	Warning
	Alarm
)

// String returns the severity in the JSON report.
func (s Severity) String() string { return [...]string{"info", "warning", "alarm"}[s] }

// Note is a caveat, a finding or an alarm. Each code says which fields it sets.
type Note struct {
	Code     Code
	Severity Severity
	Side     int
	Count    int
	Length   time.Duration
	Time     time.Time
	Names    []string
	Hosts    []*estimate.Host // the worst first
	Why      fleet.LeftOut
	Check    judge.Check
	Caveat   *estimate.Caveat // set for one of the design's
	Finding  *jit.Finding     // set for one of the JIT's
	Text     string           // set for a remark from polling, which comes in words
}

// Case is all that is known of one comparison.
type Case struct {
	*estimate.Study
	Budget    judge.Budget
	Judgement *judge.Judgement
	Figures   *estimate.Figures
	JIT       [2]*jit.Side
}

// Gather returns every note, the most severe first. The hosts are those of Diagnose.
func Gather(c Case, hosts []Diagnosis) []Note {
	all := slices.Concat(crashes(c), silences(c), hostNotes(c, hosts))
	all = slices.Concat(all, missingData(c), unfairness(c), basis(c), jitFindings(c), restarts(c), limits(c))
	for _, remark := range c.Findings {
		if remark.Standing != result.CannotTell {
			all = append(all, Note{Code: Code(remark.Code), Severity: warningIf(remark.Standing == result.Warning), Text: remark.Text})
		}
	}
	slices.SortStableFunc(all, func(x, y Note) int { return int(y.Severity - x.Severity) })
	return all
}

func warningIf(applies bool) Severity {
	if applies {
		return Warning
	}
	return Info
}

// crashes raises an alarm for each side whose hosts crashed, the candidate's first.
func crashes(c Case) (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		note, causes := Note{Code: Crash, Severity: Alarm, Side: side}, map[string]bool{}
		var last int64
		for _, host := range c.Figures.Hosts[side] {
			for _, crash := range host.Crashes {
				note.Count, last, causes[crash.Cause] = note.Count+crash.Count, max(last, crash.Step), true
			}
			if host.CrashCount() > 0 {
				note.Hosts = append(note.Hosts, host)
			}
		}
		slices.SortStableFunc(note.Hosts, func(x, y *estimate.Host) int { return y.CrashCount() - x.CrashCount() })
		if note.Time, note.Names = c.Time(last), slices.Sorted(maps.Keys(causes)); note.Count > 0 {
			notes = append(notes, note)
		}
	}
	return notes
}

func silences(c Case) (notes []Note) {
	for _, code := range []judge.Code{judge.BaselineData, judge.CandidateData} {
		if check := c.Judgement.Check(code); check.Standing != judge.OK {
			notes = append(notes, Note{Code: GroupSilent, Severity: Alarm, Check: check})
		}
	}
	return notes
}

func jitFindings(c Case) (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		for _, f := range c.JIT[side].Findings() {
			if f.Warning {
				notes = append(notes, Note{Code: Code(f.Code), Severity: Warning, Side: side, Finding: &f})
			}
		}
	}
	if len(jit.Gaps(c.JIT)) > 0 {
		notes = append(notes, Note{Code: JITStatsMissing})
	}
	return notes
}

func restarts(c Case) (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		note, hosts := Note{Code: Restart, Severity: Warning, Side: side}, map[string]bool{}
		for _, change := range c.Past.Restarts[side] {
			note.Count, note.Time, hosts[change.Host.Name] = note.Count+1, change.Time, true
		}
		if note.Names = slices.Sorted(maps.Keys(hosts)); note.Count > 0 {
			notes = append(notes, note)
		}
	}
	if !c.Past.Redeploy.IsZero() {
		notes = append(notes, Note{Code: LaterDeploy, Severity: Warning, Time: c.Past.Redeploy})
	}
	return notes
}

// limits says what the verdict had to do without, or had to assume.
func limits(c Case) (notes []Note) {
	add := func(applies bool, note Note) {
		if applies {
			notes = append(notes, note)
		}
	}
	lacks := func(code judge.Code) bool { return c.Judgement.Check(code).Standing == judge.NotExported }
	current, warmup := len(silences(c)) == 0, c.Judgement.Check(judge.Warmup)
	add(current && lacks(judge.Errors), Note{Code: ErrorsMissing, Severity: Warning})
	add(current && lacks(judge.Memory), Note{Code: MemoryMissing})
	add(lacks(judge.Crashes), Note{Code: CrashesMissing})
	add(c.Deciding == figure.TotalTime, Note{Code: RubyTimeMissing})
	add(warmup.Standing == judge.Waiting, Note{Code: WarmingUp, Check: warmup})
	for _, caveat := range c.Design.Caveats() {
		add(true, Note{Code: Code(caveat.Code), Severity: warningIf(caveat.Warning), Caveat: &caveat})
	}
	return notes
}
