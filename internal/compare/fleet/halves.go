package fleet

import (
	"math"
	"slices"
)

// Twin returns the same host as a member of the other side, or nil. When a host's workers are split, it is the
// other half.
func (v *View) Twin(m *Member, side int) *Member {
	other := v.Sides[1-side]
	if i := other.Index(m.Name); i >= 0 && other.Members[i].Host != m.Host {
		return other.Members[i]
	}
	return nil
}

// workerSignals are exported by each worker under its own labels, whether or not it has served a request.
var workerSignals = []Signal{PSS, RSS, JITEnabled}

// HasWorkers reports whether any worker of the host has ever reported.
func (h *Host) HasWorkers() bool {
	for _, p := range h.Processes {
		if !p.Master && slices.ContainsFunc(workerSignals, func(s Signal) bool { return !p.Signals[s].Empty() }) {
			return true
		}
	}
	return false
}

// workersAt returns how many workers reported in a step.
func (m *Member) workersAt(step int64) (count float64) {
	for _, signal := range workerSignals {
		count = max(count, m.WorkerCount(signal, step+1))
	}
	return count
}

// runsAt reports whether the host had workers on this side in a step, or just before it.
func (m *Member) runsAt(step int64) bool {
	return m.PresentAt(step+1) || m.workersAt(step)+m.workersAt(step-1) > 0
}

// SplitTraffic is how the hosts with split workers divide their requests between the halves.
type SplitTraffic struct {
	Requests [2]float64
	// The candidate's share of the requests would lie between these if every worker got the same number.
	FairLow, FairHigh float64
}

// SplitTraffic counts the requests of each half in the window. If they are fewer than enough, it also counts
// those served before the window, so that there is an answer from the first scrape.
func (v *View) SplitTraffic(enough float64) SplitTraffic {
	t := v.splitTraffic(false)
	if t.Requests[Baseline]+t.Requests[Candidate] < enough {
		return v.splitTraffic(true)
	}
	return t
}

func (v *View) splitTraffic(sinceStart bool) (t SplitTraffic) {
	for _, m := range v.Sides[Candidate].Members {
		twin := v.Twin(m, Candidate)
		if twin == nil {
			continue
		}
		halves := [2]*Member{twin, m}
		served, due := v.servedTogether(halves)
		fair := due / (served[Baseline] + served[Candidate])
		if sinceStart && v.startedTogether(halves) {
			for side, half := range halves {
				if reading := half.Signals[Lifetime].At(v.To - 1); reading > served[side] {
					served[side] = reading
				}
			}
		}
		// Where the workers cannot be counted, either half may have up to three times as many.
		low, high := 0.25, 0.75
		if ours, theirs := m.workersAt(v.To-1), twin.workersAt(v.To-1); m.Share != nil && fair > 0 {
			low, high = fair, fair
		} else if min(ours, theirs) > 0 {
			low, high = ours/(ours+theirs), ours/(ours+theirs)
		}
		all := served[Baseline] + served[Candidate]
		t.Requests[Baseline] += served[Baseline]
		t.Requests[Candidate] += served[Candidate]
		t.FairLow += low * all
		t.FairHigh += high * all
	}
	all := t.Requests[Baseline] + t.Requests[Candidate]
	t.FairLow, t.FairHigh = t.FairLow/all, t.FairHigh/all
	return t
}

// servedTogether returns each half's requests in those steps of the window in which both were running,
// and how many of them were due to the candidate by its share of the workers at the time.
func (v *View) servedTogether(halves [2]*Member) (served [2]float64, due float64) {
	for step := v.From; step < v.To; step++ {
		if !halves[Baseline].runsAt(step) || !halves[Candidate].runsAt(step) {
			continue
		}
		for side, half := range halves {
			if requests := half.Requests.At(step); requests > 0 {
				served[side] += requests
				due += requests * halves[Candidate].ShareAt(step)
			}
		}
	}
	return served, due
}

// startedTogether reports whether the halves' request counters cover the same time, as far as the data shows.
func (v *View) startedTogether(halves [2]*Member) bool {
	var oldest [2]float64
	for side, half := range halves {
		if slices.ContainsFunc(half.Starts, func(s Start) bool { return s.Evidence == BySwitch }) {
			return false
		}
		for _, p := range half.Workers {
			if age := p.Signals[Age].At(v.To - 1); age > oldest[side] {
				oldest[side] = age
			}
		}
	}
	if math.Abs(oldest[Baseline]-oldest[Candidate]) > max(oldest[Baseline], oldest[Candidate])/4 {
		return false
	}
	first := min(halves[Baseline].firstReading(v.To), halves[Candidate].firstReading(v.To))
	return halves[Baseline].runsAt(first+1) && halves[Candidate].runsAt(first+1)
}

// firstReading returns the first step in which the host's request counters were read, or else the given one.
func (m *Member) firstReading(never int64) int64 {
	if m.Signals[Lifetime].Empty() {
		return never
	}
	return m.Signals[Lifetime].First
}
