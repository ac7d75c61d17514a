package present

import (
	"slices"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/judge"
)

// Figure names the comparison that best shows what a check found.
type Figure struct {
	Measure figure.Measure // "" for the deciding one
	Stat    figure.Stat
	Judged  bool // the check is of this very figure, and not merely near it
}

func judges(measure figure.Measure, stat figure.Stat) Figure { return Figure{measure, stat, true} }
func showsIn(measure figure.Measure) Figure                  { return Figure{measure, figure.Mean, false} }

var figures = map[judge.Code]Figure{
	judge.Latency:       judges("", figure.Mean),
	judge.TotalTime:     judges(figure.TotalTime, figure.Mean),
	judge.Errors:        judges(figure.ErrorRate, figure.Mean),
	judge.Memory:        judges(figure.Memory, figure.Mean),
	judge.Crashes:       judges(figure.Crashes, figure.Events),
	judge.Restarts:      judges(figure.Restarts, figure.Events),
	judge.Recent:        showsIn(""),
	judge.Redeploy:      showsIn(""),
	judge.Warmup:        showsIn(""),
	judge.BothFailing:   showsIn(figure.ErrorRate),
	judge.ErrorData:     showsIn(figure.ErrorRate),
	judge.MemoryData:    showsIn(figure.Memory),
	judge.Starved:       showsIn(figure.Throughput),
	judge.BaselineData:  showsIn(figure.Throughput),
	judge.CandidateData: showsIn(figure.Throughput),
	judge.Holes:         showsIn(figure.Throughput),
	judge.HostsGone:     showsIn(figure.Throughput),
	judge.MemoryLimit:   showsIn(figure.Memory),
	judge.RouteErrors:   showsIn(figure.ErrorRate),
	judge.Tail:          {figure.TotalTime, figure.P99, false},
}

// CheckFigure returns a check's figure, if it has one.
func CheckFigure(code string) (Figure, bool) {
	f, ok := figures[judge.Code(code)]
	return f, ok
}

// culprits picks the candidate's hosts behind the checks that only count them.
var culprits = map[judge.Code]func(*estimate.Host) bool{
	judge.Crashes:   func(h *estimate.Host) bool { return len(h.Crashes) > 0 },
	judge.Restarts:  func(h *estimate.Host) bool { return h.Restarts > 0 },
	judge.HostsGone: func(h *estimate.Host) bool { return h.Status == estimate.Gone },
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
