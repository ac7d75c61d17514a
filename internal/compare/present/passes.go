package present

import "jitdash/internal/compare/judge"

// sought holds what each check looks for.
var sought = map[judge.Code]string{
	judge.Queries:       "a failed query or a partial reply",
	judge.BaselineData:  "a silent baseline",
	judge.CandidateData: "a silent candidate",
	judge.SameCounters:  "two groups that read the same counters",
	judge.CountersJump:  "scrapes that reach another worker each time",
	judge.TimingData:    "hosts that count requests and time none",
	judge.ErrorData:     "error counts that have stopped",
	judge.MemoryData:    "memory figures that have stopped",
	judge.CrashData:     "crash counts that have stopped",
	judge.JIT:           "a JIT that is off although its label says on",
	judge.Required:      "a required guardrail that is missing",
	judge.Coverage:      "busy routes that the candidate does not serve",
	judge.Holes:         "long gaps in the candidate's data",
	judge.Warmup:        "a group that is still warming up",
	judge.ColdHosts:     "a candidate whose hosts are mostly cold",
	judge.Recent:        "a slowdown in the last minutes",
	judge.Tail:          "more very slow requests",
	judge.Redeploy:      "a later deploy that lost the gain",
	judge.RouteErrors:   "one route that fails more",
	judge.StatusMix:     "more redirects or refusals",
	judge.MemoryLimit:   "a host on course for its memory limit",
	judge.HostsDown:     "failing scrapes",
	judge.HostsGone:     "hosts that have left the candidate",
	judge.JustNow:       "a crash, restart or outage since the last step",
	judge.BothFailing:   "both groups failing",
	judge.Starved:       "traffic draining from the candidate",
}

// Passed says what a check that is ok did not find.
func Passed(code string) string {
	if what := sought[judge.Code(code)]; what != "" {
		return "no sign of " + what
	}
	return "nothing found"
}
