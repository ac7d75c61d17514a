package estimate

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
)

const (
	sideLength    = time.Hour        // of "before", and the most of "after" that is timed
	placeboStride = 15 * time.Minute // between placebo deploys: times at which nothing was deployed
	rolloutSlack  = 15 * time.Minute // how far a named deploy may lie from the rollout that it means
	fullHistory   = 22 * time.Hour   // a day, less what a window capped at 24 hours gives to "after"
)

// beforeAfter compares one group with its own past.
type beforeAfter struct {
	study  *Study
	view   *fleet.View
	before fleet.Span
	start  int64 // the first step that the deploy touches
	warm   int64 // the first step after the last host's warm-up
	length int64 // steps in sideLength
}

// newBeforeAfter matches the snapshot's deploy to a rollout in the data, which
// tells when the last host changed. Without one, the deploy is an instant.
func newBeforeAfter(s *Study) *beforeAfter {
	v := s.View
	start, end, nearest := v.Deploy, v.Deploy, rolloutSlack
	for _, rollout := range lifecycle.Deploys(v.Snapshot) {
		if away := max(rollout.Start().Sub(v.Deploy), v.Deploy.Sub(rollout.End()), 0); away < nearest {
			nearest = away
			start = slices.MinFunc([]time.Time{v.Deploy, rollout.Start()}, time.Time.Compare)
			end = slices.MaxFunc([]time.Time{v.Deploy, rollout.End()}, time.Time.Compare)
		}
	}
	d := &beforeAfter{study: s, view: v, length: max(v.Steps(sideLength), LeastSteps)}
	d.start = min(max(v.StepAt(start), v.Data.From), v.Data.To)
	d.warm = max(v.StepAt(end.Add(max(v.Warmup, 0)-1))+1, d.start)
	d.before = fleet.Between(v.Data.From, d.start).Last(d.length)
	return d
}

func (d *beforeAfter) Name() fleet.Design     { return fleet.BeforeAfter }
func (d *beforeAfter) Window() fleet.Span     { return fleet.Between(d.before.From, d.view.To) }
func (d *beforeAfter) Deploy() fleet.Span     { return fleet.Between(d.start, d.warm+1) }
func (d *beforeAfter) Running(side int) bool  { return side == candidate }
func (d *beforeAfter) history() time.Duration { return d.view.Duration(d.start - d.view.Data.From) }

func (d *beforeAfter) Watched(to int64) Spans {
	return Spans{d.before, fleet.Between(d.start, max(to, d.start))}
}

// Timed stops growing at an hour, because load drifts further with every hour.
func (d *beforeAfter) Timed(to int64) Spans {
	return Spans{d.before, fleet.Between(d.warm, min(max(to, d.warm), d.warm+d.length))}
}

func (d *beforeAfter) Latest(to, steps int64) Spans {
	return Spans{d.before, d.Watched(to)[candidate].Last(steps)}
}

func (d *beforeAfter) SideAt(_ int, step int64) int {
	if step < d.start {
		return baseline
	}
	return candidate
}

func (d *beforeAfter) Notes() []result.Finding {
	notes := []result.Finding{result.Newf("before_after", result.Info,
		"A before/after comparison cannot tell the deploy from anything else that changed at that time")}
	if timed := d.Timed(d.view.To)[candidate]; timed.To < d.view.To {
		notes = append(notes, result.Newf("timings_frozen", result.Info,
			"Timings after the deploy cover the %s up to %s; errors, crashes and memory are still watched",
			format.Duration(d.view.Duration(timed.Steps())), format.Clock(d.view.Time(timed.To), d.view.Zone)))
	}
	if d.history() < fullHistory {
		notes = append(notes, result.Newf("short_history", result.Info,
			"Normal variation is measured on %s of data before the deploy; the method is calibrated on 24h",
			format.Duration(d.history())))
	}
	return notes
}

func (d *beforeAfter) newEstimator(int64) estimator {
	return &drift{design: d, stride: d.view.Steps(placeboStride)}
}

// control allows for the hosts that came or went, and for the luck of a fresh process on those that stayed,
// which no placebo deploy shows.
func (d *beforeAfter) control(e *Estimate, m *method, sides Spans) {
	var all, stayed float64
	before := m.hosts.levels(baseline, sides[baseline])
	for i, after := range m.hosts.levels(candidate, sides[candidate]) {
		twin := m.hosts.groups[candidate].twins[i]
		if was := twin >= 0 && before[twin].Weight > 0; was && after.Weight > 0 {
			all, stayed = all+1, stayed+1
		} else if was || after.Weight > 0 {
			all++
		}
	}
	share := stayed / max(all, 1)
	e.HostTerm = m.hosts.spread(sides).Term(d.study.prior, m.alpha, d.study.student) * math.Sqrt(1-share)
	if own := m.hosts.luck(sides, ownChanges); own.known {
		// That luck and the drift are independent, and each is drawn once, so they add as squares.
		fresh := own.spread.Term(ownControl, m.alpha, d.study.student) * math.Sqrt(share)
		if finite(e.TimeTerm) {
			fresh = math.Hypot(e.TimeTerm, fresh) - e.TimeTerm
		}
		e.HostTerm += fresh
	}
}

func (d *beforeAfter) forecast(e Estimate, to int64) Forecast {
	if e.shortHistory {
		needed := 2*d.length + d.warm - d.start + (stats.MinPlacebos-1)*d.view.Steps(placeboStride)
		return Forecast{Need: MoreHistory, Wait: d.view.Duration(needed), History: d.history()}
	}
	return Forecast{Need: LessDrift, Wait: d.view.Duration(max(d.warm+d.length-to, 0))}
}
