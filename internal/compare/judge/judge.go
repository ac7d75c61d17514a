// Package judge holds the rules of the verdict, a file each, and the fold from
// their checks to a verdict. It deals in codes and numbers; package present has the words.
package judge

import (
	"iter"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

const baseline, candidate = fleet.Baseline, fleet.Candidate

// rules lists every rule. Among checks of one standing, the earlier is told first.
var rules = []rule{
	// Is the data sound?
	queriesRule, baselineDataRule, candidateDataRule, sameCountersRule, countersJumpRule,
	timingDataRule, errorDataRule, memoryDataRule, crashDataRule, jitRule, coverageRule, designRule,
	// Is the candidate faster, and is it well?
	coldHostsRule, warmupRule, holesRule, latencyRule, crashesRule, errorsRule, routeErrorsRule, memoryRule, redeployRule,
	recentRule, tailRule, statusMixRule, memoryLimitRule, justNowRule, restartsRule, hostsDownRule, hostsGoneRule,
	failingRule, starvedRule, totalTimeRule,
	requiredRule, // last, as it reads the others
}

type rule struct {
	code  Code
	check func(*moment) (Standing, Evidence)
	// outlastsCandidate is set if a breach stands when the candidate falls silent, which may be its effect.
	outlastsCandidate bool
	// voidsBreaches is set if, unless the check is ok, the figures of later rules mean nothing.
	voidsBreaches bool
}

// Code identifies a check or a note. Codes are in the JSON report, and never change.
type Code string

// Codes lists those of every check.
func Codes() (codes []Code) {
	for _, r := range rules {
		codes = append(codes, r.code)
	}
	return codes
}

// Standing is what a check makes of the candidate. A greater one is more pressing.
type Standing int

// The standings. Waiting and Suspect both hold a pass back.
const (
	OK          Standing = iota
	NotExported          // the check is not possible
	Waiting              // it needs more data
	Suspect              // there is a sign of harm, and no proof
	CannotTell           // the data cannot carry a verdict
	Breached
)

// String returns the standing in the JSON report.
func (s Standing) String() string {
	return [...]string{"ok", "not_exported", "waiting", "suspect", "cannot_tell", "breached"}[s]
}

// Check is what one rule found.
type Check struct {
	Code     Code
	Standing Standing
	Evidence
	// Outdated is set for a breach on data that is no longer current, or unsound. Its standing is CannotTell.
	Outdated bool
}

// Evidence is the numbers behind a check or a note. Each rule says which fields it sets.
type Evidence struct {
	Cause    Cause
	Side     int
	Values   [2]float64        // a figure on both sides
	Change   estimate.Estimate // the same, where its interval counts
	Amount   float64           // a figure of one side
	Accept   float64           // the budget that would accept it
	Length   time.Duration
	Time     time.Time
	Names    []string // hosts, routes or the like
	Forecast estimate.Forecast
}

// Cause says in which way a rule applied, where it has several.
type Cause string

// Budget is what the user will put up with.
type Budget struct {
	MemoryIncrease float64 // 0.25 allows 25% more
	MemoryBytes    float64 // if above 0, it allows so much more instead
	Crashes        float64 // beyond the baseline's
	HostSpread     float64 // assumed between like hosts
	Require        Guardrails
}

// MemoryShare returns the budget for memory as a share of what the baseline uses.
func (b Budget) MemoryShare(memory estimate.Estimate) float64 {
	if b.MemoryBytes > 0 {
		return b.MemoryBytes / memory.Value[baseline]
	}
	return b.MemoryIncrease
}

// Judgement is a verdict, with its checks and the figures that sum it up.
type Judgement struct {
	Verdict     estimate.Outcome
	Checks      []Check           // in the order of the rules
	Latency     estimate.Estimate // the deciding measure's mean
	MemoryUse   estimate.Estimate
	CrashCounts estimate.Counts
}

// Check returns the check of a rule.
func (j *Judgement) Check(code Code) Check {
	return j.Checks[slices.IndexFunc(rules, func(r rule) bool { return r.code == code })]
}

// moment is what a rule is given: the study as it stood before step to.
type moment struct {
	*estimate.Study
	*Judgement
	budget    Budget
	to        int64
	activity  [2]estimate.Activity
	forecasts bool // they are wanted; they cost more than the rest of a check
}

// Judge gives the verdict at the end of the window.
func Judge(s *estimate.Study, budget Budget) *Judgement {
	j := &Judgement{}
	(&moment{Study: s, Judgement: j, budget: budget, to: s.To, forecasts: true}).judge()
	return j
}

// Replay yields the verdict as it stood at the end of each step, by the same rules and
// without forecasts. Each Judgement lasts until the next.
func Replay(s *estimate.Study, budget Budget) iter.Seq2[int64, *Judgement] {
	return ReplaySome(s, budget, func(int64) bool { return true })
}

// ReplaySome is Replay for only the steps that are wanted.
func ReplaySome(s *estimate.Study, budget Budget, wanted func(to int64) bool) iter.Seq2[int64, *Judgement] {
	return func(yield func(int64, *Judgement) bool) {
		m := &moment{Study: s, Judgement: &Judgement{}, budget: budget}
		for m.to = s.Design.Watched(s.To)[candidate].From + 1; m.to <= s.To; m.to++ {
			if !wanted(m.to) {
				continue
			}
			if m.judge(); !yield(m.to, m.Judgement) {
				return
			}
		}
	}
}

func (m *moment) judge() {
	m.activity = [2]estimate.Activity{m.Activity(baseline, m.to), m.Activity(candidate, m.to)}
	m.Latency = m.Mean(m.Deciding, m.Design.Timed(m.to))
	m.MemoryUse, m.CrashCounts = m.MemoryAt(m.to), m.Crashes(m.to)
	m.Checks = m.Checks[:0]
	worst, void := OK, false
	for _, r := range rules {
		c := Check{Code: r.code}
		c.Standing, c.Evidence = r.check(m)
		if c.Standing == NotExported && m.tooYoungFor(r.code) {
			c.Standing, c.Cause = Waiting, TooYoung
		}
		void = void || r.voidsBreaches && c.Standing != OK
		unsound := m.activity[baseline].Lost() || (void || m.activity[candidate].Lost()) && !r.outlastsCandidate
		if c.Standing == Breached && unsound {
			c.Standing, c.Outdated = CannotTell, true
		}
		m.Checks, worst = append(m.Checks, c), max(worst, c.Standing)
	}
	switch worst {
	case Breached:
		m.Verdict = estimate.Worse
	case CannotTell:
		m.Verdict = estimate.Unknown
	case Suspect, Waiting:
		m.Verdict = estimate.Undecided
	default:
		m.Verdict = m.Latency.Outcome()
	}
}

// pass is the answer of a rule that finds nothing.
func pass() (Standing, Evidence) { return OK, Evidence{} }
