package present

import (
	"slices"

	"jitdash/internal/estimate"
	"jitdash/internal/figure"
	"jitdash/internal/judge"
)

// Figure names a comparison. An empty Measure stands for the deciding one.
type Figure struct {
	Measure figure.Measure
	Stat    figure.Stat
}

// figures holds the comparison that best shows what a check found.
var figures = map[judge.Code]Figure{
	judge.Latency: {"", figure.Mean}, judge.Recent: {"", figure.Mean}, judge.Redeploy: {"", figure.Mean},
	judge.Warmup: {"", figure.Mean}, judge.TotalTime: {figure.TotalTime, figure.Mean},
	judge.Errors: {figure.ErrorRate, figure.Mean}, judge.BothFailing: {figure.ErrorRate, figure.Mean},
	judge.ErrorData: {figure.ErrorRate, figure.Mean},
	judge.Memory:    {figure.Memory, figure.Mean}, judge.MemoryData: {figure.Memory, figure.Mean},
	judge.Crashes: {figure.Crashes, figure.Events}, judge.Restarts: {figure.Restarts, figure.Events},
	judge.Starved: {figure.Throughput, figure.Mean}, judge.BaselineData: {figure.Throughput, figure.Mean},
	judge.CandidateData: {figure.Throughput, figure.Mean}, judge.MemoryLimit: {figure.Memory, figure.Mean},
	judge.RouteErrors: {figure.ErrorRate, figure.Mean}, judge.Tail: {figure.TotalTime, figure.P99},
	judge.Holes: {figure.Throughput, figure.Mean}, judge.HostsGone: {figure.Throughput, figure.Mean},
}

// CheckFigure returns the comparison that best shows what a check found, if one does.
func CheckFigure(code string) (Figure, bool) {
	f, ok := figures[judge.Code(code)]
	return f, ok
}

// culprits picks the candidate's hosts behind the checks that only count them.
var culprits = map[judge.Code]func(*estimate.Host) bool{
	judge.Crashes:   func(h *estimate.Host) bool { return len(h.Crashes) > 0 },
	judge.Restarts:  func(h *estimate.Host) bool { return h.Restarts > 0 },
	judge.ColdHosts: func(h *estimate.Host) bool { return h.Status == estimate.Warming },
}

// Subjects names the hosts or routes that a check speaks of.
func (w Words) Subjects(c judge.Check) []string {
	names := slices.Clone(c.Names)
	if culprit := culprits[c.Code]; culprit != nil && c.Standing >= judge.Waiting {
		for _, h := range w.Figures.Hosts[candidate] {
			if culprit(h) {
				names = append(names, h.Name)
			}
		}
	}
	return names
}
