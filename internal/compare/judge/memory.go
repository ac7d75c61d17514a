package judge

import (
	"cmp"
	"fmt"
	"math"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// The rises in memory that are allowed when the user gives no budget.
const (
	riseWithoutLimit = 0.25
	riseWithRoom     = 1.0
)

// memory is suspect if its change is over budget, and breached if the whole confidence interval is.
// Unless the user gives a budget, the hosts must also have room for it under their limits.
var memory = &check{
	code: "memory", title: "memory budget", looksFor: "memory over its budget", judges: figure.Memory.Mean(),
	isCost:    true,
	guardrail: func(g *result.Guardrails) *result.Standing { return &g.Memory },
	run: func(j *Judgement) result.Finding {
		change, low, _ := j.Memory.Relative()
		if math.IsNaN(change) {
			return j.noFigures("memory", "PSS, container memory or RSS from both groups", fleet.PSS, fleet.HostMemory, fleet.RSS)
		}
		room := j.memoryRoom()
		budget, fits := j.memoryBudget(room), j.fitsIn(room)
		if change <= budget && fits.Standing == result.OK {
			return j.levelsOff(change, budget, room)
		}
		if change <= budget || fits.Standing == result.Breached {
			return fits
		}
		f := suspect("Memory %s", j.memoryAgainstBudget())
		switch {
		case low > budget && j.study.MemoryIsSettled(j.to):
			return breached("%s", f.Text)
		case j.study.MemoryAtUnequalAge(j.to):
			return f.WithRemedy("Memory compares fairly once the workers are of similar age: " +
				"wait, or restart both groups together")
		case !j.memoryBudgetGiven() && !room.Known:
			return f.WithRemedy("No memory limit is known, so there may be room for it: " +
				"export the limit, as the probe does, or raise --max-memory-increase")
		case low > budget:
			return f.WithRemedy("Some workers are still growing: wait, or raise --max-memory-increase")
		}
		return f.WithRemedy("Memory may still be within its budget: add hosts to settle it, or raise --max-memory-increase")
	},
}

func (j *Judgement) memoryBudgetGiven() bool {
	return j.budget.MaxMemoryIncrease != 0 || j.budget.MaxMemoryBytes > 0
}

// memoryRoom returns the room under the hosts' limits, which a budget of the user's overrides.
func (j *Judgement) memoryRoom() estimate.Room {
	if j.memoryBudgetGiven() {
		return estimate.Room{}
	}
	return j.study.RoomAt(j.to, j.Memory)
}

// memoryBudget returns the rise that is allowed, as a share of what the baseline uses.
func (j *Judgement) memoryBudget(room estimate.Room) float64 {
	switch {
	case j.budget.MaxMemoryBytes > 0:
		return j.budget.MaxMemoryBytes / j.Memory.Value[baseline]
	case room.Known:
		return riseWithRoom
	}
	return max(cmp.Or(j.budget.MaxMemoryIncrease, riseWithoutLimit), 0)
}

// fitsIn finds whether the hosts have room for the candidate.
func (j *Judgement) fitsIn(room estimate.Room) result.Finding {
	change, low, _ := j.Memory.Relative()
	full := format.Percent(estimate.FullShare)
	switch {
	case room.Unread != nil:
		return cannotTell("No figures on the memory limit of %s", format.Some(room.Unread)).About(room.Unread).
			WithRemedy("Check that the exporter of the limit, and of the memory in use, is scraped")
	case room.Overfull != nil:
		h := room.Worst
		f := suspect("Memory %s, at %s of its limit", higherOrLower(j.Memory), format.Percent(h.Share()))
		if least := h.Used - room.More*(1-low/change); low > 0 && least > estimate.FullShare*h.Limit &&
			j.study.MemoryIsSettled(j.to) {
			f.Standing = result.Breached
		}
		return f.About(room.Overfull).WithRemedy("With the candidate in every worker, %s needs %s of its %s, which is "+
			"over %s: raise the limit, run fewer workers, or set --max-memory-increase",
			h.Name, format.Bytes(h.Used), format.Bytes(h.Limit), full)
	case room.Growing != nil:
		return waiting("Memory is still growing, and may pass %s of its limit", full).About(room.Growing).
			WithRemedy("Wait for %s to level off, or raise the limit", format.Some(room.Growing))
	}
	return ok()
}

// levelsOff finds whether memory that is within its budget looks like staying there. A young candidate may gain as
// much again as it has lately. One that needs the room under a limit must not be leaking into it.
func (j *Judgement) levelsOff(change, budget float64, room estimate.Room) result.Finding {
	needsRoom := room.Known && change > riseWithoutLimit
	if needsRoom || j.study.IsGrowing(j.to) {
		if lately, soon := j.study.MemoryGain(j.to, j.Memory); change+lately > budget || needsRoom && change+soon > budget {
			return waiting("Memory %s, and still rising", higherOrLower(j.Memory)).
				WithRemedy("It may outgrow its budget: wait for it to level off, or raise --max-memory-increase")
		}
	}
	return ok()
}

// memoryInFull says what the candidate's memory means for a host, or returns "" unless that decides.
func (j *Judgement) memoryInFull() string {
	if room := j.memoryRoom().Summary(); room != nil {
		return "Memory for each host: " + room.Text
	}
	return ""
}

// memoryAgainstBudget describes the change in memory and, if it is a rise, the budget or the room that is left.
func (j *Judgement) memoryAgainstBudget() string {
	room := j.memoryRoom()
	text, budget := higherOrLower(j.Memory), j.memoryBudget(room)
	switch change, _, _ := j.Memory.Relative(); {
	case room.Known && change >= negligible && change <= budget:
		left := room.Summary()
		return "+" + format.Bytes(left.More) + " (" + format.Bytes(max(left.Free, 0)) + " free)"
	case j.budget.MaxMemoryBytes > 0 && change >= negligible:
		return format.Bytes(j.Memory.Difference()) + " higher (budget " + format.Bytes(j.budget.MaxMemoryBytes) + ")"
	case change <= -negligible && !j.study.MemoryIsSurelyLower(j.Memory):
		return "may be " + text
	case change < negligible && change <= budget:
		return text
	case math.Abs(change-budget) < negligible:
		text = fmt.Sprintf("%.1f%% higher", change*100) // enough digits to show on which side it lies
	}
	return text + " (budget " + format.Setting(budget) + ")"
}
