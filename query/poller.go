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
	fetches        int // tells whether a poll read anything

	doubts   []doubt
	failure  error
	capped   bool              // the window was cut to maxSteps
	unusable map[string]string // why, by the name of an extra measure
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
	wanted, fetches, failed := p.wanted, p.fetches, p.failure != nil
	p.setWindow(since, until)
	p.failure = nil
	if until.After(p.nextNameCheck) {
		p.nextNameCheck = until.Add(10 * p.plan.step)
		p.bindNewMetrics(ctx, until)
	}
	p.failure = p.load(ctx, everything, progress)
	p.forget()
	return p.wanted != wanted || p.fetches != fetches || failed || p.failure != nil, p.failure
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

// depth says how much of each step to read.
type depth int

const (
	hostsOnly  depth = iota
	essentials       // all that the verdict needs
	everything
)

func (p *Poller) load(ctx context.Context, depth depth, progress func(float64)) error {
	report := func() {
		if have := p.window(); progress != nil && have != p.wanted {
			progress(float64(have.to-have.from) / float64(p.wanted.to-p.wanted.from))
		}
	}
	var err error
	if p.wanted.from > p.loaded.to || p.wanted.to < p.loaded.from || p.loaded.empty() {
		err = p.begin(ctx, depth, progress != nil, report)
	} else if p.wanted.to >= p.loaded.to {
		err = p.loadNewer(ctx, depth, report)
	}
	for err == nil && p.loaded.from > p.wanted.from {
		if err = p.loadOlder(ctx, depth); err == nil {
			report()
		}
	}
	if err != nil {
		return err
	}
	return p.clearDoubt(ctx, depth)
}

// begin reads the newest slice afresh, even of an empty window, so that a dead server shows.
func (p *Poller) begin(ctx context.Context, depth depth, watched bool, report func()) error {
	p.reset()
	restart := func() { p.loaded, p.hostsFrom = stretch{p.wanted.to, p.wanted.to}, math.MaxInt64 }
	if restart(); watched && p.plan.large() && p.wanted.to-p.wanted.from > p.slice {
		// Percentiles would more than double the wait for the first numbers.
		err := p.loadOlder(ctx, min(depth, essentials))
		if err == nil {
			report()
		}
		if restart(); err != nil {
			return err
		}
	}
	err := p.loadOlder(ctx, depth)
	if err == nil {
		report()
	}
	return err
}

// loadOlder reads the slice before those that are loaded.
func (p *Poller) loadOlder(ctx context.Context, depth depth) error {
	next := stretch{max(p.wanted.from, p.loaded.from-p.slice), p.loaded.from}
	// The oldest early steps so far were read without their past, and are read again.
	hosts := stretch{next.from - p.plan.lookback(), min(p.hostsFrom, next.to-bridged) + bridged}
	if err := p.fetch(ctx, depth, hosts, next); err != nil {
		return err
	}
	p.loaded.from, p.hostsFrom = next.from, hosts.from
	return nil
}

// loadNewer reads the new steps, and again those that may have changed.
func (p *Poller) loadNewer(ctx context.Context, depth depth, report func()) error {
	if p.wanted.to == p.loaded.to && !slices.ContainsFunc(p.doubts, func(d doubt) bool { return d.to >= p.loaded.to }) {
		if same, err := p.newestStepStands(ctx); same || err != nil {
			return err
		}
	}
	for from := p.unsettled(); from < p.wanted.to; from = p.loaded.to {
		next := stretch{from, min(p.wanted.to, max(from+p.slice, p.loaded.to+1))}
		if err := p.fetch(ctx, depth, next, next); err != nil {
			return err
		}
		p.loaded.to = next.to
		report()
	}
	return nil
}

// newestStepStands asks for the requests of the newest step alone. Between steps,
// that one query shows that the server is there and whether late samples have come.
func (p *Poller) newestStepStands(ctx context.Context) (bool, error) {
	var exprs []string
	for side := range p.plan.sides {
		exprs = append(exprs, p.plan.hostRate(side, p.plan.app.total, "count"))
	}
	newest := p.loaded.to - 1
	a, err := p.plan.client.union(ctx, exprs, p.plan.evaluations(stretch{newest, p.loaded.to}))
	if err != nil || a.partial != "" {
		return false, err
	}
	for side, found := range a.series {
		for _, series := range found {
			g := p.group(side, series.Labels[p.plan.split])
			if g == nil {
				continue
			}
			host, now := g.Hosts[series.Labels[p.plan.app.hostLabel]], value(series)*p.plan.step.Seconds()
			if host == nil || !(math.Abs(host.Signals[fleet.Requests].At(newest)-now) <= 1e-5*now) {
				return false, nil
			}
		}
	}
	return true, nil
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
