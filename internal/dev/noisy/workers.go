package noisy

import (
	"math"

	"jitdash/internal/dev/fixture"
)

const (
	hostWorkers   = 4
	crashesPerDay = 0.5       // of one host
	workerMemory  = 290 << 20 // bytes, once it has levelled off
	mostMemory    = 470 << 20 // of a worker, at which a host is all but full
	otherMemory   = 128 << 20 // of a host, beside its workers
	idleCores     = 0.003     // of one worker
)

// worker is one place for a process.
type worker struct {
	started, recycled float64 // minutes
	size              float64 // bytes, once it has levelled off
}

// growth is how workers grow: they lack a share of their memory at first, and gain it over some minutes.
type growth struct{ lack, minutes float64 }

// coldness is the extra time that a process takes so many minutes after it started.
func coldness(age float64) float64 {
	if age > 3*Warmup {
		return 0
	}
	return 0.5 * math.Exp(-age/2)
}

func (v *server) fork(minute float64) worker {
	w := worker{started: minute, recycled: math.Inf(1), size: workerMemory * scatter(v.r, 0.03)}
	if v.Recycle > 0 {
		w.recycled = minute + math.Ceil(v.Recycle*between(v.r, 0.6, 1.4))
	}
	return w
}

// runWorkers replaces those that crash or are recycled, and gives their memory. It returns their mean coldness.
func (v *server) runWorkers(m *fixture.Moment) (cold float64) {
	crashes := v.effect.Crashes
	if !v.Healthy {
		crashes += v.share * crashesPerDay / Day
	}
	m.Crashes = fixture.Poisson(v.r, crashes)
	for range int(m.Crashes) {
		v.workers[v.r.IntN(len(v.workers))] = v.fork(m.Minute)
	}
	v.memory += 0.005 / math.Sqrt(Hour) * v.r.NormFloat64()
	level := v.effect.Memory * math.Exp(v.memory)
	for i := range v.workers {
		w := &v.workers[i]
		for w.recycled <= m.Minute {
			*w = v.fork(w.recycled)
		}
		age := m.Minute - w.started
		pss := w.size * level * (1 - v.growth.lack*math.Exp(-age/v.growth.minutes))
		m.Workers = append(m.Workers, fixture.Worker{Started: w.started, PSS: min(pss, mostMemory)})
		cold += coldness(age) / float64(len(v.workers))
	}
	return cold
}
