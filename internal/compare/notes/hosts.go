package notes

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/estimate"
)

// The notes on Hosts.
const (
	MemoryLeak  Code = "memory_leak"
	MemoryLimit Code = "memory_limit"
	SlowHost    Code = "slow_host"
)

const (
	leakBytes = 15 << 20 // an hour, at the least
	leakShare = 0.004    // of the host's memory an hour, at the least
	nearLimit = 0.85
	slowHost  = 0.15 // above its group's median, at the least
)

// Diagnosis is what stands out about a host, set against the others of its side.
type Diagnosis struct {
	*estimate.Host
	Side     int
	Severity Severity
	Problems []Code // of Crash, MemoryLeak or MemoryLimit, SlowHost and Restart
}

// warnings leaves out crashes and restarts, which have notes of their own.
func (d Diagnosis) warnings() []Code {
	return slices.DeleteFunc(slices.Clone(d.Problems), func(code Code) bool { return code == Crash || code == Restart })
}

// hostNotes gives each warning once for a side, with all the hosts that it applies to.
func hostNotes(c Case, hosts []Diagnosis) (notes []Note) {
	for _, side := range []int{candidate, baseline} {
		for _, code := range []Code{MemoryLeak, MemoryLimit, SlowHost} {
			note := Note{Code: code, Severity: Warning, Side: side}
			for _, d := range hosts {
				if d.Side == side && slices.Contains(d.Problems, code) {
					note.Hosts = append(note.Hosts, d.Host)
				}
			}
			if slices.SortStableFunc(note.Hosts, worseFirst(code)); note.Hosts != nil && c.Design.Running(side) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// worseFirst orders hosts by how badly a warning applies. An unknown figure comes last.
func worseFirst(code Code) func(x, y *estimate.Host) int {
	if code == SlowHost {
		return func(x, y *estimate.Host) int { return cmp.Compare(y.VersusGroup, x.VersusGroup) }
	}
	return func(x, y *estimate.Host) int {
		return cmp.Or(cmp.Compare(-y.UntilLimit, -x.UntilLimit),
			cmp.Compare(y.LimitUsed, x.LimitUsed), cmp.Compare(y.Growth, x.Growth))
	}
}

// Diagnose returns the hosts of both sides, worst first.
func Diagnose(c Case) (all []Diagnosis) {
	for side, hosts := range c.Figures.Hosts {
		var growths []float64
		for _, h := range hosts {
			if h.Status == estimate.Warm && !math.IsNaN(h.Growth) {
				growths = append(growths, h.Growth)
			}
		}
		slices.Sort(growths)
		for _, h := range hosts {
			all = append(all, diagnose(h, side, growths, max(slowHost, 4*c.Budget.HostSpread)))
		}
	}
	slices.SortStableFunc(all, func(x, y Diagnosis) int {
		return cmp.Or(int(y.Severity-x.Severity), len(y.warnings())-len(x.warnings()),
			y.CrashCount()-x.CrashCount(), cmp.Compare(y.VersusGroup, x.VersusGroup))
	})
	return all
}

// diagnose is given the sorted growths of memory in the host's group.
func diagnose(h *estimate.Host, side int, growths []float64, slow float64) Diagnosis {
	d := Diagnosis{Host: h, Side: side}
	flag := func(applies bool, code Code, severity Severity) {
		if applies {
			d.Problems, d.Severity = append(d.Problems, code), max(d.Severity, severity)
		}
	}
	present := h.Status != estimate.Gone
	leaking := present && leaks(h, growths)
	flag(len(h.Crashes) > 0, Crash, Alarm)
	flag(leaking, MemoryLeak, Warning)
	flag(present && !leaking && (h.OnCourse || h.LimitUsed >= nearLimit), MemoryLimit, Warning)
	flag(h.Status == estimate.Warm && h.Requests >= estimate.LeastRequests && h.VersusGroup > slow, SlowHost, Warning)
	flag(h.Restarts > 0, Restart, Warning)
	return d
}

// leaks allows that young processes all grow. A leak outgrows its peers, or goes on for too long.
func leaks(h *estimate.Host, growths []float64) bool {
	least := max(leakBytes, leakShare*h.Memory)
	outgrows := len(growths) > 1 && h.Growth > 2*growths[(len(growths)-1)/2]+least/2
	noGuide := len(growths) == 1 || math.IsNaN(h.Age)
	lasts := h.Age > estimate.PlateauAge.Seconds() || h.Watched >= estimate.GrowthLength && noGuide
	return h.Steady && h.Growth >= least && (outgrows || lasts)
}
