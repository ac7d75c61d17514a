package query

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/fleet"
)

const (
	// maxSteps bounds a window, and with it the memory of a dashboard left running.
	maxSteps = 10080
	// reread is how many finished steps are read again for late samples.
	reread     = 2
	firstSlice = 10
)

// Poller keeps the finished steps of a comparison and asks only for new ones.
// It is not safe for concurrent use.
type Poller struct {
	plan       *plan
	tables     map[string]*fleet.Snapshot // by the split's value
	identities map[string]*identity

	wanted, loaded stretch
	hostsFrom      int64 // the early series reach further back than loaded
	slice          int64 // steps to ask for at once
	nextNameCheck  time.Time

	doubts   []doubt
	failure  error
	capped   bool              // the window was cut to maxSteps
	unusable map[string]string // why, by the name of an extra measure
	digest   uint64            // of the replies to one poll
}

// stretch is the steps [from, to).
type stretch struct{ from, to int64 }

func (s stretch) empty() bool { return s.from >= s.to }

func newPoller(p *plan) *Poller {
	poller := &Poller{plan: p, slice: firstSlice, unusable: map[string]string{}}
	poller.nextNameCheck = p.Until.Add(10 * p.step)
	poller.reset()
	return poller
}

// evaluations returns the times at which the steps of a stretch end.
func (p *plan) evaluations(s stretch) span {
	return span{time.Unix(0, (s.from+1)*int64(p.step)), time.Unix(0, s.to*int64(p.step)), p.step}
}

// Poll brings the whole steps between since and until up to date: first the newest,
// then history. While more is to come it calls progress, which may be nil and may
// call Snapshots, with the share loaded. It reports whether anything changed.
// After an error, what was loaded is kept and the next Poll carries on from there.
func (p *Poller) Poll(ctx context.Context, since, until time.Time, progress func(done float64)) (changed bool, err error) {
	wanted, digest, failed := p.wanted, p.digest, p.failure != nil
	p.setWindow(since, until)
	p.digest, p.failure = 0, nil
	if until.After(p.nextNameCheck) {
		p.nextNameCheck = until.Add(10 * p.plan.step)
		p.bindNewMetrics(ctx, until)
	}
	p.failure = p.load(ctx, everything, progress)
	p.forget()
	return p.wanted != wanted || p.digest != digest || failed || p.failure != nil, p.failure
}

func (p *Poller) setWindow(since, until time.Time) {
	step := int64(p.plan.step)
	p.wanted = stretch{(since.UnixNano() + step - 1) / step, until.UnixNano() / step}
	p.wanted.from = min(p.wanted.from, p.wanted.to)
	if p.capped = p.wanted.to-p.wanted.from > maxSteps; p.capped {
		p.wanted.from = p.wanted.to - maxSteps
	}
}

// lookback is how many steps of the early series precede the others: enough to see
// every start whose warm-up reaches into them.
func (p *plan) lookback() int64 { return int64((p.Warmup+summaryWindow)/p.step) + absence + 2 }

type depth bool

const hostsOnly, everything depth = false, true

func (p *Poller) load(ctx context.Context, depth depth, progress func(float64)) error {
	if p.wanted.from > p.loaded.to || p.wanted.to < p.loaded.from || p.loaded.empty() {
		p.reset()
		p.loaded, p.hostsFrom = stretch{p.wanted.to, p.wanted.to}, math.MaxInt64
	}
	report := func() {
		if have := p.window(); progress != nil && have != p.wanted {
			progress(float64(have.to-have.from) / float64(p.wanted.to-p.wanted.from))
		}
	}
	if !p.loaded.empty() && p.wanted.to >= p.loaded.to {
		for from := p.unsettled(); from < p.wanted.to; from = p.loaded.to {
			next := stretch{from, min(p.wanted.to, max(from+p.slice, p.loaded.to+1))}
			if err := p.fetch(ctx, depth, next, next); err != nil {
				return err
			}
			p.loaded.to = next.to
			report()
		}
	}
	// An empty window is still asked about, so that a dead server shows.
	for ask := p.loaded.empty(); ask || p.loaded.from > p.wanted.from; ask = false {
		next := stretch{max(p.wanted.from, p.loaded.from-p.slice), p.loaded.from}
		// The oldest steps so far were read without their past, and are read again.
		hosts := stretch{next.from - p.plan.lookback(), min(p.hostsFrom, next.to-bridged) + bridged}
		if err := p.fetch(ctx, depth, hosts, next); err != nil {
			return err
		}
		p.loaded.from, p.hostsFrom = next.from, hosts.from
		report()
	}
	return p.clearDoubt(ctx, depth)
}

// unsettled returns the first step that may yet change. Once a step, that reaches
// back to where any host fell silent, in case its samples were only delayed.
func (p *Poller) unsettled() int64 {
	from := p.loaded.to - reread
	if p.wanted.to > p.loaded.to {
		p.eachGroup(func(g *fleet.Group) {
			for _, host := range g.Hosts {
				if end := host.Signals[fleet.Requests].End(); end > p.loaded.to-absence {
					from = min(from, end-reread)
				}
			}
		})
	}
	return max(from, p.loaded.from)
}

// window returns the part of the wanted steps that is loaded.
func (p *Poller) window() stretch {
	from := max(p.wanted.from, p.loaded.from)
	return stretch{from, max(from, min(p.wanted.to, p.loaded.to))}
}

// forget drops what lies before both the window and the last day, which is kept
// so that narrowing the window and widening it again costs nothing.
func (p *Poller) forget() {
	keep := min(p.wanted.from, p.loaded.to-min(int64(day/p.plan.step), maxSteps))
	if keep <= p.loaded.from {
		return
	}
	p.loaded.from, p.hostsFrom = keep, keep-p.plan.lookback()
	p.clear(true, stretch{math.MinInt64, p.hostsFrom})
	p.clear(false, stretch{math.MinInt64, keep})
	p.doubts = slices.DeleteFunc(p.doubts, func(d doubt) bool { return d.to <= p.hostsFrom })
}

// bindNewMetrics starts over if a metric that some profile knows has appeared, as
// when the probe is added. It is a courtesy, and a failure waits for the next time.
func (p *Poller) bindNewMetrics(ctx context.Context, now time.Time) {
	names, _, err := p.plan.client.api.MetricNames(ctx, now.Add(-10*p.plan.step), now)
	if err != nil || !slices.ContainsFunc(names, p.plan.isNews) {
		return
	}
	o := p.Plan().Options
	o.Until = now
	fresh, err := Discover(ctx, p.plan.client, o)
	if err != nil {
		return
	}
	p.plan.names = fresh.plan.names
	if len(fresh.plan.signals) > len(p.plan.signals) {
		p.plan.signals = fresh.plan.signals
		p.reset()
	}
}

func (p *plan) isNews(name string) bool {
	if p.names.has(name) {
		return false
	}
	for _, from := range p.profiles {
		for _, sources := range from.Signals {
			for _, source := range sources {
				if strings.HasSuffix(name, source.Metric) {
					return true
				}
			}
		}
	}
	return false
}
