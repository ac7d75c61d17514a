package estimate

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// idleCores is the most that a process is taken to use while it serves nothing.
const idleCores = 0.05

// CPUSignal returns the processes' own CPU time if that is exported, else the container's or machine's, else "".
func (s *Study) CPUSignal() fleet.Signal {
	for _, signal := range []fleet.Signal{fleet.CPU, fleet.HostCPU} {
		if s.Exports(string(signal)) {
			return signal
		}
	}
	return ""
}

func cpuLevels(s *Study, per func(*fleet.Member) *fleet.Series) *hostLevels {
	return newHostLevels(s, func(m *fleet.Member) (_, _ *fleet.Series) {
		if s.CPUSignal() == fleet.CPU {
			return m.SumOfProcesses(fleet.CPU, s.Data), per(m)
		}
		// Another exporter's figure covers the whole of a host's first step, and its requests only a part.
		cpu := m.Signals[fleet.HostCPU].Clone()
		cpu.Clear(m.Requests.Start(), m.Requests.Start()+1)
		return cpu, per(m)
	})
}

func allRequests(m *fleet.Member) *fleet.Series { return m.Requests }

// cpuCost is CPU per request. CPU has no route, so a rise is excused as far as the candidate's requests are for
// slower routes, or for left-out ones that have slowed. It is also excused as far as its hosts have fewer requests
// to spread their idle CPU over.
func cpuCost(s *Study) *Cost {
	if s.CPUSignal() == "" {
		return nil
	}
	levels := cpuLevels(s, allRequests)
	c := &Cost{Measure: figure.CPUPerRequest, study: s, byHost: levels, idleShare: idleShare(s, levels)}
	c.reported = &[2]*fleet.Series{levels.totals[baseline].count, levels.totals[candidate].count}
	c.method = method{
		data: s.Design.newEstimator(1), statistic: plainMean, minRequests: MinRequests, alpha: s.alpha, hosts: levels,
	}
	c.method.data.load([]pair{levels.totals})
	if s.earlier != nil {
		then := cpuLevels(s.earlier, allRequests)
		levels.rememberEarlier(then, s.earlier.Data)
		c.method.earlierGap = earlierGap(s.earlier, []pair{then.totals})
	}
	byRoute, anyRoute := s.means[s.Deciding], s.Design.newEstimator(1)
	anyRoute.load([]pair{pool(routePairs(s.View, s.Deciding, s.RouteNames()), s.Data)})
	c.adjust = func(e *Estimate, sides Spans) {
		var load [2]float64
		for side, g := range s.Sides {
			_, hostSteps := g.Size.Pair(sides[side])
			load[side] = e.Count[side] / hostSteps
		}
		e.Excused = c.idleExcuse(load[candidate] / load[baseline])
		if mix := anyRoute.change(sides, plainMean).LogRatio - byRoute.data.change(sides, plainMean).LogRatio; mix > 0 {
			e.Excused += mix
		}
	}
	return c
}

// idleShare returns how much of the baseline's CPU may have nothing to do with requests. All of a machine's may.
func idleShare(s *Study, levels *hostLevels) float64 {
	if s.CPUSignal() != fleet.CPU {
		return 1
	}
	var processSteps int
	for _, m := range s.Sides[baseline].Members {
		for _, p := range m.Processes {
			_, steps := p.Signals[fleet.CPU].Sum(s.Data)
			processSteps += steps
		}
	}
	used, _ := levels.totals[baseline].sums[0].Sum(s.Data)
	return min(idleCores*s.Duration(int64(processSteps)).Seconds()/max(used, 1), 1)
}
