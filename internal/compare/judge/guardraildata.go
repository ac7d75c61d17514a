package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
)

// These withhold the verdict if a serving Side has had none of some data for Length, although it
// had some before or the baseline has; or if too many of its hosts, in Names, lack it. A check
// would otherwise pass on old figures, or on a part. Data that was never exported is another matter.
const (
	TimingData Code = "timing_data"
	ErrorData  Code = "error_data"
	MemoryData Code = "memory_data"
	CrashData  Code = "crash_data"

	SomeHosts Cause = "some_hosts"
)

// needed says, for each of those checks, which series of a host it needs.
var needed = map[Code]func(*fleet.Member) *fleet.Series{
	TimingData: func(m *fleet.Member) *fleet.Series { return m.SoundSeconds },
	ErrorData:  func(m *fleet.Member) *fleet.Series { return m.Signals[fleet.Responses] },
	MemoryData: func(m *fleet.Member) *fleet.Series { return m.Memory },
	CrashData:  func(m *fleet.Member) *fleet.Series { return m.Signals[fleet.CrashesCounted] },
}

// The other hosts' timings are a fair sample, while harm may well be on the one host that is not watched.
var (
	timingDataRule = lapseRule(TimingData, 0.5)
	errorDataRule  = lapseRule(ErrorData, 0.25)
	memoryDataRule = lapseRule(MemoryData, 0.25)
	crashDataRule  = lapseRule(CrashData, 0.25)
)

// lapseRule lets a share of the candidate's hosts lack the data.
func lapseRule(code Code, mayLack float64) rule {
	return rule{code: code, check: func(m *moment) (Standing, Evidence) {
		data, ends := needed[code], [2]int64{m.Window.From, m.Window.From} // the step after each side's last value
		for side, g := range m.Sides {
			for _, host := range g.Members {
				if _, step, ok := data(host).Last(ends[side], m.to); ok {
					ends[side] = step + 1
				}
			}
			serving := m.activity[side] == estimate.Serving && m.Design.Running(side)
			if serving && m.to-ends[side] >= fleet.CurrentSteps && max(ends[side], ends[baseline]) > m.Window.From {
				return CannotTell, Evidence{Side: side, Length: m.Duration(m.to - ends[side])}
			}
		}
		if names, hosts := Lacking(code, m.Sides[candidate], m.to); float64(len(names)) > mayLack*float64(hosts) {
			return CannotTell, Evidence{Cause: SomeHosts, Side: candidate, Names: names}
		}
		return pass()
	}}
}

// Lacking names the hosts of a side that lack the data of one of those checks while others have it, and counts all.
func Lacking(code Code, g *fleet.Side, to int64) (names []string, hosts int) {
	names, hosts = g.Lacking(needed[code], to)
	for _, host := range g.Members {
		// A host that has sums and no counts does not seem to serve at all.
		unpaired := host.Signals[fleet.SumsMissing]
		if code == TimingData && unpaired.Has(to-1) && unpaired.Has(to-fleet.CurrentSteps) && !host.PresentAt(to) {
			names, hosts = append(names, host.Name), hosts+1
		}
	}
	return names, hosts
}
