package noisy

import (
	"fmt"
	"slices"

	"jitdash/internal/dev/fixture"
)

// machine is one host.
type machine struct {
	name       string
	index      int // as a Place has it
	conditions []conditions
	deployed   []int     // the minute at which each deploy reaches it
	code       []float64 // by which each multiplies Ruby time, on every host
	restarts   []int     // in order
}

// machines draws the hosts of each set.
func (n *run) machines(minutes int) [][]*machine {
	shared, sets := sharedConditions(n.r, n.Fleet, minutes), make([][]*machine, 1+n.Design.candidates)
	var all []*machine
	for set := range sets {
		for i := range n.Hosts[min(set, 1)] {
			host := &machine{name: fmt.Sprint(set, "-", i), index: i, restarts: n.Design.restarts(minutes)}
			if n.Design == Workers {
				host.index = len(all)
			}
			host.conditions = machineConditions(n.r, n.Fleet, set, shared)
			sets[set], all = append(sets[set], host), append(all, host)
		}
	}
	for _, deploy := range n.Deploys {
		code := scatter(n.r, 0.05)
		for turn, i := range n.r.Perm(len(all)) {
			host, at := all[i], deploy.At+turn*deploy.Stagger
			host.deployed, host.code = append(host.deployed, at), append(host.code, code)
			host.restarts = append(host.restarts, at)
			slices.Sort(host.restarts)
		}
	}
	return sets
}

func (h *machine) lastStart(minute int) float64 {
	next, _ := slices.BinarySearch(h.restarts, minute+1)
	return float64(h.restarts[next-1])
}

// codeAt returns how the deploys so far have multiplied Ruby time.
func (h *machine) codeAt(minute int) float64 {
	factor := 1.0
	for i, at := range h.deployed {
		if at <= minute {
			factor *= h.code[i]
		}
	}
	return factor
}

// play draws each minute of a host, and of both its halves if its workers are split.
func (n *run) play(host *machine, set, minutes int, add func(group int, m *fixture.Moment)) {
	servers := []*server{newServer(n, host, set, 1)}
	if n.Design == Workers {
		servers = []*server{newServer(n, host, 0, 0.5), newServer(n, host, 1, 0.5)}
	}
	for minute := -n.Design.past; minute < minutes; minute++ {
		memory := float64(otherMemory)
		for _, v := range servers {
			v.serve(minute)
			for _, w := range v.moment.Workers {
				memory += w.PSS
			}
		}
		for _, v := range servers {
			v.moment.Memory = memory
			add(v.group(minute), &v.moment)
		}
	}
}
