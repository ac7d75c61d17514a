package main

import (
	"math/rand/v2"

	"jitdash/internal/compare/result"
	"jitdash/internal/dev/noisy"
)

const (
	longHold      = 30   // minutes
	latencyBudget = 0.05 // under which the deciding time no longer keeps a candidate from passing
)

// alikeTrial is what watching showed when nothing had changed.
type alikeTrial struct {
	verdict      result.Standing // the first FASTER or ROLL BACK of any arm, or ""
	cause        string          // the check behind it
	missed       bool            // the interval of the deciding measure missed the truth at some look
	rivalsCalled [len(rivals)]bool
}

func (t alikeTrial) wrong() bool { return t.verdict != "" }

// watchAlike watches for so many minutes after warm-up.
func watchAlike(minutes int, withRivals bool) func(*rand.Rand, setting) alikeTrial {
	return func(r *rand.Rand, s setting) (t alikeTrial) {
		snapshots := s.Simulate(r, noisy.NoChange, warmup+minutes)
		for _, snapshot := range snapshots {
			for _, j := range s.looks(snapshot, thinningOut) {
				low, high := j.Latency.Bounds()
				t.missed = t.missed || low > 0 || high < 0
				if (j.Verdict == result.Better || j.Verdict == result.Worse) && !t.wrong() {
					t.verdict, t.cause = j.Verdict, cause(j)
				}
			}
		}
		for i, rival := range rivals {
			t.rivalsCalled[i] = withRivals && timeTo(rival.watch(snapshots[0]), 0, result.Better, result.Worse) < never
		}
		return t
	}
}

// gainTrial is what became of a good candidate. Times are minutes from the start, warm-up included.
type gainTrial struct {
	passed, faster float64 // when the verdict first passed, and when it was first FASTER
	heldBy         string  // the check that most kept it from passing, if checks did so for over longHold
	rolledBackBy   string  // the check behind a ROLL BACK before the pass
}

func (t gainTrial) held() bool { return t.heldBy != "" || t.rolledBackBy != "" }

func (t gainTrial) shownFaster() bool { return inTime(t.faster) }

// watchGain does as `check --wait` for so many minutes, and then goes on looking for FASTER.
func watchGain(planted noisy.Change, minutes int) func(*rand.Rand, setting) gainTrial {
	return func(r *rand.Rand, s setting) gainTrial {
		t, held, holds := gainTrial{passed: never, faster: never}, 0, map[string]int{}
		var holder string
		for minute, j := range s.looks(s.simulate(r, planted, minutes), thinningOut) {
			_, _, high := j.Latency.Relative()
			switch {
			case j.Verdict == result.Better:
				t.passed, t.faster = min(t.passed, float64(minute)), float64(minute)
				return t
			case j.Verdict.Passes() || inTime(t.passed):
				t.passed = min(t.passed, float64(minute))
			case j.Verdict == result.Worse:
				t.rolledBackBy = cause(j)
				return t
			case high < latencyBudget:
				code := cause(j)
				if holds[code]++; holds[code] > holds[holder] {
					holder = code
				}
				if held++; held > longHold {
					t.heldBy = holder
				}
			}
		}
		return t
	}
}

func medianPass(trials []gainTrial) float64 {
	return median(each(trials, func(t gainTrial) float64 { return t.passed }))
}

func medianFaster(trials []gainTrial) float64 {
	return median(each(trials, func(t gainTrial) float64 { return t.faster }))
}

func passedBy(minute float64) func(gainTrial) bool {
	return func(t gainTrial) bool { return t.passed <= minute }
}

// everPasses reports whether a bad candidate passes at any look in so many minutes after warm-up.
func everPasses(planted noisy.Change, minutes int) func(*rand.Rand, setting) bool {
	return func(r *rand.Rand, s setting) bool {
		for _, j := range s.looks(s.simulate(r, planted, warmup+minutes), thinningOut) {
			if j.Verdict.Passes() {
				return true
			}
		}
		return false
	}
}

// timeToVerdict returns a trial that gives the minutes from one of them until a verdict, if it comes within an hour.
func timeToVerdict(planted noisy.Change, verdict result.Standing, from int) func(*rand.Rand, setting) float64 {
	return func(r *rand.Rand, s setting) float64 {
		for minute, j := range s.looks(s.simulate(r, planted, from+hour), func(minute int) bool { return minute > from }) {
			if j.Verdict == verdict {
				return float64(minute - from)
			}
		}
		return never
	}
}

// watchRollingDeploy returns the check that rolls a good candidate back in the hour from the start of a deploy, or "".
func watchRollingDeploy(r *rand.Rand, s setting) string {
	deploy := noisy.Deploy{At: hour + r.IntN(4*hour), Stagger: []int{1, 2, 3, 3, 4, 5, 8, 15}[r.IntN(8)]}
	s.Deploys = []noisy.Deploy{deploy}
	for _, j := range s.looks(s.simulate(r, gain, deploy.At+hour), func(minute int) bool { return minute > deploy.At }) {
		if j.Verdict == result.Worse {
			return cause(j)
		}
	}
	return ""
}

// A late loss begins after lateAt good minutes, and is watched for lateFor.
const lateAt, lateFor = warmup + 12*hour, 6 * hour

// lateTrial is what became of a late loss.
type lateTrial struct {
	rolledBack float64 // minutes from its start
	lapsedTo   string  // the check behind the first KEEP WATCHING or pass after that. CANNOT TELL is no lapse
	passed     bool    // at some look after its first hour
}

func watchLateLoss(r *rand.Rand, s setting) lateTrial {
	t := lateTrial{rolledBack: never}
	since := func(minute int) bool { return minute > lateAt && thinningOut(minute-lateAt) }
	for minute, j := range s.looks(s.simulate(r, lateLoss(lateAt), lateAt+lateFor), since) {
		t.passed = t.passed || j.Verdict.Passes() && minute > lateAt+hour
		switch {
		case j.Verdict == result.Worse:
			t.rolledBack = min(t.rolledBack, float64(minute-lateAt))
		case j.Verdict != result.Unknown && inTime(t.rolledBack) && t.lapsedTo == "":
			t.lapsedTo = cause(j)
		}
	}
	return t
}
