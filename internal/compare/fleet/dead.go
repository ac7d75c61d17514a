package fleet

import (
	"maps"
	"slices"
)

// leaveOutDeadWorkers ends each worker whose gauges have outlived it, as they do in a store of files.
//
// An idle worker's memory can stand still too. So a host that lists as many workers as are usual keeps them all.
func leaveOutDeadWorkers(sides [2]*Side) {
	type listing struct {
		host   *Member
		died   map[*Process]int64
		listed int
	}
	var doubtful []listing
	usual := 0
	for _, g := range sides {
		var alive []int
		for _, m := range g.Members {
			l := listing{host: m, died: m.stillWorkers()}
			live, last := 0, m.Requests.End()-1
			for _, p := range m.Workers {
				if _, still := l.died[p]; p.seen().Has(last) {
					l.listed++
					if !still {
						live++
					}
				}
			}
			alive = append(alive, live)
			if l.died != nil {
				doubtful = append(doubtful, l)
			}
		}
		if slices.Sort(alive); alive != nil {
			usual = max(usual, alive[len(alive)/2])
		}
	}
	for _, l := range doubtful {
		for i, p := range l.host.Workers {
			if step, still := l.died[p]; still && (l.listed != usual || !p.seen().Has(l.host.Requests.End()-1)) {
				l.host.Workers[i] = p.until(step)
			}
		}
	}
}

// stillWorkers returns the step from which each worker seems dead: it uses no CPU, and its memory has stood still
// while another worker's moved. If its memory has ever moved, a new worker must have come to take its place.
func (m *Member) stillWorkers() (died map[*Process]int64) {
	var othersMoved, newest int64
	for _, p := range m.Workers {
		othersMoved, newest = max(othersMoved, p.memory().lastChange(CurrentSteps)), max(newest, p.seen().Start())
	}
	for _, p := range m.Workers {
		memory := p.memory()
		if othersMoved == 0 || memory.End() <= othersMoved {
			continue
		}
		moved := memory.lastChange(1)
		cpu, _ := p.Signals[CPU].Sum(Span{moved + CurrentSteps, memory.End()})
		replaced := moved == 0 || newest > memory.First && newest >= moved-CurrentSteps
		if max(moved, memory.First) < othersMoved && cpu == 0 && replaced {
			if died == nil {
				died = map[*Process]int64{}
			}
			died[p] = max(moved+1, memory.First)
		}
	}
	return died
}

// lastChange returns the step of the n-th last change in a gauge, or 0 if it has had fewer.
func (s *Series) lastChange(n int) int64 {
	later, step, ok := s.Last(s.Start(), s.End())
	for ok {
		value, earlier, more := s.Last(s.Start(), step)
		if more && value != later {
			if n--; n == 0 {
				return step
			}
		}
		later, step, ok = value, earlier, more
	}
	return 0
}

// until returns the process without its signals from a step on.
func (p *Process) until(step int64) *Process {
	ended := *p
	ended.Signals = maps.Clone(p.Signals)
	for signal, series := range p.Signals {
		values, first := series.Stored(Span{series.Start(), step})
		ended.Signals[signal] = &Series{First: first, Values: values}
	}
	return &ended
}
