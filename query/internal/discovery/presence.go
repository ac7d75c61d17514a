package discovery

import "slices"

// presence marks the points of the grid at which something was there.
// Nil is nowhere.
type presence []bool

func (p presence) at(i int) bool { return i >= 0 && i < len(p) && p[i] }

// now reports whether the thing is there at the newest point.
func (p presence) now() bool { return p.at(len(p) - 1) }

func (p presence) combine(q presence, keep func(p, q bool) bool) presence {
	out := make(presence, max(len(p), len(q)))
	for i := range out {
		out[i] = keep(p.at(i), q.at(i))
	}
	return out
}

func (p presence) or(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p || q })
}
func (p presence) and(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p && q })
}
func (p presence) except(q presence) presence {
	return p.combine(q, func(p, q bool) bool { return p && !q })
}

func (p presence) count() int { return len(where(p, func(there bool) bool { return there })) }

// first and last return -1 for nowhere.
func (p presence) first() int { return slices.Index(p, true) }

func (p presence) last() int {
	for i, there := range slices.Backward(p) {
		if there {
			return i
		}
	}
	return -1
}
