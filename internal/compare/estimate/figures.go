package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
)

// Figures is everything that is shown of a study, at the end of its window.
type Figures struct {
	Timeline Timeline
	Overall  []Comparison // for all routes together
	Routes   []Route      // busiest first
	Hosts    [2][]*Host
	Trade    Trade

	// MixMoved is the share of requests that would have to change route for the sides
	// to be alike, and MixChance what sampling alone would make of it.
	MixMoved, MixChance float64
	Coverage            Coverage
	UnlikeBuckets       bool // between the sides
}

// Comparison is one figure on both sides, with its course through the window.
type Comparison struct {
	Measure figure.Measure
	Stat    figure.Stat
	Unit    figure.Unit
	Estimate
	Outcome Outcome

	Remark Remark
	Bucket [2]float64 // the bounds of a WideBucket
	Events [2]float64 // the errors behind an error rate

	Origins  []string // keys in the snapshot's Origins; the first gives the method
	Basis    Basis
	ByStatus bool // its requests were compared status by status
	Pooled   int  // routes that went into a percentile

	Trend        Trend
	Distribution []Band // nil without buckets
	Live         *Live  // nil unless hosts have been warming up
}

// Remark says why a comparison has no change or no outcome.
type Remark int

// The remarks.
const (
	StillWarming Remark = iota + 1
	NoTraffic
	ZeroBaseline
	TooLittleData
	TooLittleHistory
	BaselineOnly
	CandidateOnly
	MixedBuckets // the hosts of one side have unlike buckets
	WideBucket   // the percentile lies in a bucket that cannot place it
	NoEvents
	FewErrors // a side has none, so that there is no ratio
	AgesDiffer
)

// Basis is what a figure was worked out from.
type Basis int

// The bases.
const (
	Sums Basis = iota
	Buckets
	Summary
)

// Find returns an overall comparison, or nil.
func (f *Figures) Find(measure figure.Measure, stat figure.Stat) *Comparison {
	for i, c := range f.Overall {
		if c.Measure == measure && c.Stat == stat {
			return &f.Overall[i]
		}
	}
	return nil
}

// table works out the Figures of a study.
type table struct {
	*Study
	Timeline
	scratch estimator // for each figure in turn
}

// Figures compares everything that is exported.
func (s *Study) Figures() *Figures {
	t := &table{Study: s, Timeline: newTimeline(s.Window)}
	t.scratch = s.Design.newEstimator(t.Grain)
	f := &Figures{Timeline: t.Timeline}
	f.Overall = append(t.timings(scope{routes: s.Routes.Compared, alpha: s.alpha}), t.cpu()...)
	if s.Memory != "" {
		f.Overall = append(f.Overall, t.memory())
	}
	if errors := t.errorRate(); s.Exports(string(fleet.Responses)) || errors.Outcome != Unknown {
		f.Overall = append(f.Overall, errors)
	}
	f.Overall = append(f.Overall, t.throughput())
	if crashes := t.crashes(); s.Exports(fleet.CrashesKey) || crashes.Remark != NoEvents {
		f.Overall = append(f.Overall, crashes)
	}
	f.Overall = append(f.Overall, t.restarts())
	for _, extra := range s.Extras {
		f.Overall = append(f.Overall, t.extra(extra))
	}
	t.addLive(f)
	t.addRoutes(f)
	f.Hosts, f.Trade = describeHosts(s, t.Timeline), trade(s, f)
	return f
}

// complete gives c its figure over the whole window, and the course of its change at so many points.
func (t *table) complete(c Comparison, from estimator, m method, points int) Comparison {
	var known Spans
	at := func(to int64) Estimate {
		if sides := t.Design.Timed(to); sides != known || c.means[baseline] == nil {
			c.Estimate, known = t.estimate(from, &m, sides), sides
		}
		return c.Estimate
	}
	t.followChange(&c.Trend, t.firstTimed(), points, at)
	c.Outcome = at(t.To).Outcome()
	switch {
	case c.Steps == 0 && t.WarmingUp(t.To):
		c.Remark = StillWarming
	case c.Steps == 0 && t.Young(t.To):
		c.Remark = TooLittleData
	case c.Steps == 0:
		c.Remark = NoTraffic
	case c.Value[baseline] == 0:
		c.Remark = ZeroBaseline
	case !m.hasEnough(c.Estimate):
		c.Remark = TooLittleData
	case c.shortHistory:
		c.Remark = TooLittleHistory
	}
	return c
}

// Trade is what would change if the candidate ran on every host, at the traffic that there is now.
type Trade struct {
	Hosts       int
	CPUCores    float64
	MemoryBytes float64 // NaN for RSS, which cannot be added up

	BaselineCores, BaselineBytes float64 // what the baseline would use on every host; 0 if that is not known
}

func trade(s *Study, f *Figures) Trade {
	t := Trade{CPUCores: math.NaN(), MemoryBytes: math.NaN()}
	var perSecond float64
	machines := map[string]bool{} // one may have workers on both sides
	for side, steps := range s.Design.Watched(s.To) {
		if hosts := s.Sides[side].MembersIn(steps); s.Design.Running(side) {
			for _, m := range hosts {
				machines[m.Name] = true
			}
			perSecond += f.Find(figure.Throughput, figure.Mean).Value[side] * float64(len(hosts))
		}
	}
	t.Hosts = len(machines)
	if c := f.Find(figure.CPUPerRequest, figure.Mean); c != nil && finite(c.LogRatio) {
		t.CPUCores = c.Difference() * perSecond
		t.BaselineCores = c.Value[baseline] * perSecond
	}
	if c := f.Find(figure.Memory, figure.Mean); c != nil && finite(c.LogRatio) && s.Memory != fleet.RSS {
		t.MemoryBytes = (c.Value[candidate] - c.Value[baseline]) * float64(t.Hosts)
		t.BaselineBytes = c.Value[baseline] * float64(t.Hosts)
	}
	return t
}
