package estimate

import (
	"cmp"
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
	pretendStride = 15 * time.Minute // between pretend deploys: times at which nothing was deployed
	rolloutSlack  = 15 * time.Minute // how far a named deploy may lie from the rollout that it means
	fullHistory   = 22 * time.Hour   // a day, less what a window capped at 24 hours gives to "after"
)

// beforeAfter compares one group with its own past.
type beforeAfter struct {
	view  *fleet.View
	cold  stepSet
	prior stats.Prior // of the differences between identical hosts

	before fleet.Span
	start  int64 // the first step that the deploy touches
	warm   int64 // the first step after the last host's warm-up
	length int64 // steps in sideLength
}

// newBeforeAfter matches the snapshot's deploy to a rollout in the data, which
// tells when the last host changed. Without one, the deploy is an instant.
func newBeforeAfter(v *fleet.View, cold stepSet, prior stats.Prior) *beforeAfter {
	start, end, nearest := v.Deploy, v.Deploy, rolloutSlack
	for _, rollout := range lifecycle.Deploys(v.Snapshot) {
		if away := max(rollout.Start().Sub(v.Deploy), v.Deploy.Sub(rollout.End()), 0); away < nearest {
			nearest = away
			start = slices.MinFunc([]time.Time{v.Deploy, rollout.Start()}, time.Time.Compare)
			end = slices.MaxFunc([]time.Time{v.Deploy, rollout.End()}, time.Time.Compare)
		}
	}
	d := &beforeAfter{view: v, cold: cold, prior: prior, length: max(v.Steps(sideLength), MinSteps)}
	d.start = min(max(v.StepAt(start), v.Data.From), v.Data.To)
	d.warm = max(v.StepAt(end.Add(max(v.Warmup, 0)-1))+1, d.start)
	d.before = fleet.Between(v.Data.From, d.start).Last(d.length)
	return d
}

func (d *beforeAfter) Name() fleet.Design      { return fleet.BeforeAfter }
func (d *beforeAfter) Window() fleet.Span      { return fleet.Between(d.before.From, d.view.To) }
func (d *beforeAfter) Wording() result.Wording { return result.BeforeAndAfter() }
func (d *beforeAfter) Running(side int) bool   { return side == candidate }
func (d *beforeAfter) history() time.Duration  { return d.view.Duration(d.start - d.view.Data.From) }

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

func (d *beforeAfter) groupNames() [2]string {
	return [2]string{cmp.Or(d.view.PeriodNames[baseline], "before"), cmp.Or(d.view.PeriodNames[candidate], "after")}
}

func (d *beforeAfter) frame() lifecycle.Frame {
	frame := lifecycle.Frame{Window: d.Window(), Deploy: fleet.Between(d.start, d.warm+1), Running: []int{candidate}}
	frame.SideAt = func(_ int, step int64) int {
		if step < d.start {
			return baseline
		}
		return candidate
	}
	return frame
}

func (d *beforeAfter) notes(*method) []result.Finding {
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
	return &drift{design: d, stride: d.view.Steps(pretendStride)}
}

// allowForHosts allows for hosts that were replaced, as groups does, and for the restart of those that stayed,
// which no pretend deploy shows.
func (d *beforeAfter) allowForHosts(e *Estimate, m *method, sides Spans) {
	var all, stayed float64
	before := m.hosts.levels(baseline, sides[baseline])
	for i, after := range m.hosts.levels(candidate, sides[candidate]) {
		twin := m.hosts.groups[candidate].twins[i]
		was := twin >= 0 && before[twin].Weight > 0
		if was && after.Weight > 0 {
			all, stayed = all+1, stayed+1
		} else if was || after.Weight > 0 {
			all++
		}
	}
	share := stayed / max(all, 1)
	e.HostMargin = m.hostMargin(m.hosts.spread(sides), d.prior) * math.Sqrt(1-share)
	if own := m.hosts.changes(sides, betweenSides); own.known {
		e.HostMargin += m.hostMargin(own.spread, restartSpread) * math.Sqrt(share)
	}
}

func (d *beforeAfter) forecast(e Estimate, _ float64, _ *method, to int64) Forecast {
	if e.shortHistory {
		needed := 2*d.length + d.warm - d.start + (stats.MinPretendDeploys-1)*d.view.Steps(pretendStride)
		return Forecast{Need: MoreHistory, Wait: d.view.Duration(needed), History: d.history(), Hopeless: true}
	}
	left := max(d.warm+d.length-to, 0)
	return Forecast{Need: LessDrift, Wait: d.view.Duration(left), Hopeless: left == 0}
}

// drift is the estimator for before and after. Load does not cancel, so the
// interval comes from what the same comparison finds at pretend deploys, spread
// through the history before the real one.
type drift struct {
	design *beforeAfter
	stride int64 // steps between pretend deploys

	logs    bool
	pairs   []fleet.Totals // count, then the sum of each column
	counted []bool         // the pairs that are no addition to others
	means   [2][]float64
	changes []float64 // at each pretend deploy
}

func (d *drift) load(pairs []pair) {
	columns := len(pairs[0][baseline].sums)
	d.logs = pairs[0][baseline].logs
	d.means = [2][]float64{make([]float64, columns), make([]float64, columns)}
	d.pairs = slices.Grow(d.pairs[:0], len(pairs))[:len(pairs)]
	d.counted = zeroed(d.counted, len(pairs))
	row := make([]float64, 1+columns)
	for i := range pairs {
		own := &pairs[i][baseline]
		d.counted[i] = !own.addition
		steps := d.design.view.Data.Within(own.extent())
		d.pairs[i].Reset(len(row), steps.Steps())
		for step := steps.From; step < steps.To; step++ {
			row[0] = own.requests(step)
			if row[0] == 0 || d.design.cold.has(step) {
				continue
			}
			check := row[0]
			for column, sums := range own.sums {
				row[1+column] = sums.At(step)
				if d.logs {
					row[1+column] = row[0] * math.Log(row[1+column])
				}
				check += row[1+column]
			}
			if finite(check) {
				d.pairs[i].Add(step, row...)
			}
		}
	}
}

func (d *drift) estimate(sides Spans, of statistic, alpha float64) Estimate {
	pretend, start, oldest := sides, d.design.start, d.design.view.Data.From
	if sides[candidate].To > d.design.warm+d.design.length {
		// Long after the deploy, the history may not reach across the same gap.
		// The longest gap that it does reach across stands in.
		room := sides[baseline].From - oldest - stats.MinPretendDeploys*d.stride
		excess := min(sides[candidate].To-start-room, sides[candidate].From-d.design.warm)
		pretend[candidate] = sides[candidate].Earlier(max(excess, 0))
	}
	d.changes = d.changes[:0]
	for back := pretend[candidate].To - start; pretend[baseline].From-back >= oldest; back += d.stride {
		e := d.change(Spans{pretend[baseline].Earlier(back), pretend[candidate].Earlier(back)}, of)
		if !math.IsNaN(e.LogRatio) {
			d.changes = append(d.changes, e.LogRatio)
		}
	}
	e := d.change(sides, of)
	e.NoiseMargin = stats.DriftMargin(d.changes, alpha)
	e.shortHistory = math.IsInf(e.NoiseMargin, 0)
	return e
}

// change compares two spans, with each pair weighted by its requests in the first.
func (d *drift) change(sides Spans, of statistic) Estimate {
	e := Estimate{means: d.means}
	clear(d.means[baseline])
	clear(d.means[candidate])
	for i := range d.pairs {
		d.addPair(&e, i, sides)
	}
	scale := 1 / e.weight
	for _, means := range d.means {
		for i := range means {
			means[i] *= scale
		}
	}
	e.Value = of.both(d.means, e.SmallerCount(), d.logs)
	e.LogRatio = logRatio(e.Value)
	return e
}

func (d *drift) addPair(e *Estimate, i int, sides Spans) {
	totals := &d.pairs[i]
	var first, end [2]int
	var count [2]float64
	for side, steps := range sides {
		first[side], end[side] = totals.Rows(steps)
		if first[side] == end[side] {
			return
		}
		count[side] = totals.Row(end[side])[0] - totals.Row(first[side])[0]
	}
	for side, means := range d.means {
		from, to := totals.Row(first[side]), totals.Row(end[side])
		for k := range means {
			means[k] += count[baseline] / count[side] * (to[1+k] - from[1+k])
		}
	}
	if d.counted[i] {
		e.weight += count[baseline]
		e.Count = [2]float64{e.Count[baseline] + count[baseline], e.Count[candidate] + count[candidate]}
		e.Steps = max(e.Steps, min(end[baseline]-first[baseline], end[candidate]-first[candidate]))
	}
}
