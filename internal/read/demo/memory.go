package demo

import (
	"math"
	"time"
)

// privateMemory returns the bytes that a process has to itself. A worker grows
// for its first minutes, and then rises and falls a little as it collects garbage.
func (h *host) privateMemory(p *process) float64 {
	if p.role != "worker" {
		return masterMemory * h.size
	}
	grown := 1 - 0.3*h.coldStartLeft(p.coldAt, 3*time.Minute)
	breath := 1 + 0.006*math.Sin(h.now.Minutes()/3+float64(p.pid))
	return h.private*h.size*grown*breath + h.pool.faults[h.index].leak*(h.now-p.started).Hours()
}

func (h *host) rss(p *process) float64 { return pages(h.privateMemory(p) + h.shared*h.size) }

func (h *host) pss(p *process) float64 {
	return pages(h.privateMemory(p) + h.shared*h.size/float64(len(h.processes)))
}

// memory returns the bytes that the whole host uses.
func (h *host) memory() float64 {
	total := h.beside
	for _, p := range h.processes {
		total += h.pss(p)
	}
	return pages(total)
}

func pages(bytes float64) float64 { return math.Floor(bytes/4096) * 4096 }

// jitState is what YJIT reports in one process.
type jitState struct {
	code, metadata float64 // bytes
	compiled       float64 // methods and blocks
	failures       float64
}

// compiled returns the state of a process's JIT: most code is compiled in the
// first minutes, rare paths trickle in for an hour, and a cap stops it for good.
func (h *host) compiled(p *process) jitState {
	wanted := 1 - 0.94*h.coldStartLeft(p.coldAt, 90*time.Second) - 0.05*h.coldStartLeft(p.coldAt, 40*time.Minute)
	wanted *= 1 + 0.04*math.Sin(float64(p.coldAt/time.Second)+float64(p.slot[0])) // each worker sees other requests
	if p.role == "master" || p.role == "mold" && h.generation == 0 {
		wanted = 0.01
	}
	share := wanted
	if h.jit.limit > 0 {
		share = min(wanted, h.jit.limit/(h.jit.code+h.jit.metadata))
	}
	const bytesPerMethod = 1900
	return jitState{
		code: pages(share * h.jit.code), metadata: pages(share * h.jit.metadata),
		compiled: math.Floor(share * h.jit.code / bytesPerMethod),
		failures: math.Floor((wanted - share) * h.jit.code / bytesPerMethod),
	}
}
