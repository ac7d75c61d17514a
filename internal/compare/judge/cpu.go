package judge

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

const cpuLimit = 0.10

// cpu bounds CPU per request, which includes the work that no request's timing shows.
var cpu = &check{
	code: "cpu", title: "CPU", looksFor: "more CPU per request",
	judges: figure.CPUPerRequest.Mean(), isCost: true,
	run: func(j *Judgement) result.Finding {
		budgets := j.cpuBudgets()
		if f, stopped := j.stopped(budgets, "CPU time"); stopped {
			return f
		}
		if budgets == nil {
			return notExported("the CPU time of the processes or of their containers")
		}
		return j.bound(budgets...)
	},
}

func (j *Judgement) cpuBudgets() []budget {
	cost, limit := j.study.Costs.CPU, math.Log1p(cpuLimit)
	if cost == nil || !cost.Exported(j.to) {
		return nil
	}
	return []budget{{
		Cost: cost, limit: limit, breach: limit, describe: describeChange(cost),
		onlySigns: j.study.CPUSignal() == fleet.HostCPU, // other programs use a machine's CPU too
		remedy:    "Look for work between requests: GC, compiling, or background threads",
	}}
}
