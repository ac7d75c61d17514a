package fleet

import (
	"maps"
	"math"
	"slices"
	"time"
)

// Member is a host of one side.
type Member struct {
	*Host
	Requests *Series
	Compared *Series // the requests that are in its seconds
	// SoundSeconds is its total time, in the steps in which every count has its sum.
	SoundSeconds *Series
	Memory       *Series // by the View's signal for it
	// Share is how much of its host's workers a half has. It is nil for a whole host.
	Share   *Series
	Workers []*Process // by ID
	Masters []*Process
	// Latest is the host's, with the unlabelled crashes that count against this side among its Crashes.
	Latest  Latest
	warmups []Span
}

func newMember(s *Snapshot, host *Host) *Member {
	m := &Member{Host: host, Requests: host.Signals[Requests], Latest: host.Latest}
	for _, id := range slices.Sorted(maps.Keys(host.Processes)) {
		if p := host.Processes[id]; p.Master {
			m.Masters = append(m.Masters, p)
		} else {
			m.Workers = append(m.Workers, p)
		}
	}
	m.Compared, m.SoundSeconds = m.Requests, host.Signals[TotalSeconds]
	if leftOut := host.Signals[LeftOutRequests]; !leftOut.Empty() {
		m.Compared = combine(m.Requests, leftOut, func(all, part float64) float64 { return all - part })
	}
	if missing := host.Signals[SumsMissing]; !missing.Empty() {
		m.SoundSeconds = combine(m.SoundSeconds, missing, func(_, _ float64) float64 { return math.NaN() })
	}
	for _, start := range host.Starts {
		m.warmups = append(m.warmups, Between(s.WarmupSteps(start)))
	}
	return m
}

// combine returns a copy of a series, changed in the steps in which another has a value.
func combine(series, other *Series, change func(own, other float64) float64) *Series {
	changed := series.Clone()
	for i, own := range changed.Values {
		if step := changed.First + int64(i); other.Has(step) {
			changed.Values[i] = float32(change(float64(own), other.At(step)))
		}
	}
	return changed
}

// WarmAt reports whether the host is in its group in a step, and past warm-up.
func (m *Member) WarmAt(step int64) bool { return m.Requests.Has(step) && m.WarmUntil(step) == step }

// WarmUntil returns the step at which a warm-up that is under way ends, or step.
func (m *Member) WarmUntil(step int64) int64 {
	until := step
	for _, warmup := range m.warmups {
		if warmup.Holds(step) {
			until = max(until, warmup.To)
		}
	}
	return until
}

// PresentAt reports whether the host was in its group just before step to.
func (m *Member) PresentAt(to int64) bool {
	_, _, ok := m.Requests.Last(to-CurrentSteps, to)
	return ok
}

// LastStart returns when the host last started before a time.
func (m *Member) LastStart(before time.Time) (start time.Time, ok bool) {
	for _, s := range m.Starts {
		if s.Time.Before(before) {
			start, ok = s.Time, true
		}
	}
	return start, ok
}

// memory returns the host's memory by one signal. RSS counts shared pages once
// for each process, so it is averaged over the workers.
func (m *Member) memory(signal Signal, in Span) *Series {
	switch signal {
	case PSS:
		return m.SumOfProcesses(PSS, in)
	case RSS:
		return m.MeanOfWorkers(RSS, in)
	}
	return m.Signals[signal]
}

// WorkerCount returns how many workers reported a signal in the step before to.
func (m *Member) WorkerCount(signal Signal, to int64) (count float64) {
	for _, p := range m.Workers {
		if p.Signals[signal].Has(to - 1) {
			count++
		}
	}
	return count
}

// SumOfProcesses adds up a signal over the workers and masters.
func (m *Member) SumOfProcesses(signal Signal, in Span) *Series {
	total := Blank(in.Within(m.Requests.Extent()))
	for _, p := range slices.Concat(m.Workers, m.Masters) {
		total.Add(p.Signals[signal])
	}
	return total
}

// MeanOfWorkers averages a signal over the workers that have it in each step.
func (m *Member) MeanOfWorkers(signal Signal, in Span) *Series {
	in = in.Within(m.Requests.Extent())
	mean, workers := Blank(in), make([]float32, in.Steps())
	for _, p := range m.Workers {
		values, first := p.Signals[signal].Stored(in)
		for i, v := range values {
			step := first + int64(i)
			if v >= 0 {
				mean.AddAt(step, float64(v))
				workers[step-in.From]++
			}
		}
	}
	for i := range mean.Values {
		mean.Values[i] /= workers[i]
	}
	return mean
}
