package query

import (
	"context"
	"slices"
)

// doubt is a stretch that was read with something missing.
type doubt struct {
	stretch
	reason   string
	optional bool
}

// replaceDoubts lifts the doubt from what was just read, and adds that of the new replies.
func (p *Poller) replaceDoubts(read stretch, found []doubt) {
	var kept []doubt
	for _, d := range p.doubts {
		for _, rest := range []stretch{{d.from, min(d.to, read.from)}, {max(d.from, read.to), d.to}} {
			if !rest.empty() {
				kept = append(kept, doubt{rest, d.reason, d.optional})
			}
		}
	}
	p.doubts = nil
	for _, d := range append(kept, found...) {
		// A long fault leaves one doubt to a slice, and not one to a refresh.
		i := slices.IndexFunc(p.doubts, func(e doubt) bool {
			return e.optional == d.optional && e.to >= d.from && d.to >= e.from && max(d.to, e.to)-min(d.from, e.from) <= max(p.slice, d.to-d.from, e.to-e.from)
		})
		if i < 0 {
			p.doubts = append(p.doubts, d)
		} else {
			p.doubts[i].stretch = stretch{min(d.from, p.doubts[i].from), max(d.to, p.doubts[i].to)}
		}
	}
}

// clearDoubt reads one doubtful stretch again, once the newest data is whole.
// Rereading more would load a server most when it is in trouble.
func (p *Poller) clearDoubt(ctx context.Context, depth depth) error {
	if len(p.doubts) == 0 || slices.ContainsFunc(p.doubts, func(d doubt) bool { return d.to >= p.loaded.to && !d.optional }) {
		return nil
	}
	// The doubts are in the order in which they were last tried, so each gets its turn.
	at := slices.IndexFunc(p.doubts, func(d doubt) bool {
		return !d.optional || !slices.ContainsFunc(p.doubts, func(e doubt) bool { return e.to >= p.loaded.to })
	})
	if at < 0 {
		return nil
	}
	hosts := p.doubts[at].stretch
	return p.fetch(ctx, depth, hosts, stretch{max(hosts.from, p.loaded.from), hosts.to})
}
