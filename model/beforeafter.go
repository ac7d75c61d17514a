package model

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/stats"
)

const (
	sideLength    = time.Hour        // of "before", and the most of "after" that is timed
	pretendStride = 15 * time.Minute // between pretend deploys
	rolloutSlack  = 15 * time.Minute // how far a named deploy may lie from the rollout that it means
	fullHistory   = 22 * time.Hour   // a day, less what a window capped at 24 hours gives to "after"
)

// rollout divides one group's time into before and after.
type rollout struct {
	before span
	start  int64 // the first step that the deploy touches
	warm   int64 // the first step after the last host's warm-up
	length int64 // steps in sideLength
}

// findRollout matches the snapshot's deploy to a rollout in the data, which
// tells when the last host changed. Without one, the deploy is an instant.
func (a *analysis) findRollout() *rollout {
	start, end := a.Deploy, a.Deploy
	nearest := rolloutSlack
	for _, deploy := range Deploys(a.Snapshot) {
		away := max(deploy.Start.Sub(a.Deploy), a.Deploy.Sub(deploy.End), 0)
		if away < nearest {
			nearest = away
			start = slices.MinFunc([]time.Time{a.Deploy, deploy.Start}, time.Time.Compare)
			end = slices.MaxFunc([]time.Time{a.Deploy, deploy.End}, time.Time.Compare)
		}
	}
	r := &rollout{
		start:  min(max(a.StepAt(start), a.data.from), a.data.to),
		warm:   a.StepAt(end.Add(max(a.Warmup, 0)-1)) + 1,
		length: a.stepsIn(sideLength, leastSteps),
	}
	r.warm = max(r.warm, r.start)
	r.before = span{a.data.from, r.start}.last(r.length)
	return r
}

// driftTally compares one group with its own past. Load does not cancel, so the
// interval comes from what the same comparison finds at pretend deploys, spread
// through the history before the real one.
type driftTally struct {
	data    span // all the steps, history included
	rollout *rollout
	stride  int64

	logs    bool
	strata  []ledger // count, then the sum of each column
	means   [2][]float64
	pretend []float64
}

func (t *driftTally) load(strata []stratum) {
	columns := len(strata[0][baseline].sums)
	t.logs = strata[0][baseline].logs
	t.means = [2][]float64{make([]float64, columns), make([]float64, columns)}
	t.strata = slices.Grow(t.strata[:0], len(strata))[:len(strata)]
	row := make([]float64, 1+columns)
	for i := range strata {
		cells := &strata[i][baseline]
		steps := t.data.within(cells.extent())
		t.strata[i].reset(len(row), steps.steps())
		for step := steps.from; step < steps.to; step++ {
			if row[0] = cells.requests(step); row[0] == 0 {
				continue
			}
			check := row[0]
			for column, sums := range cells.sums {
				if row[1+column] = sums.At(step); t.logs {
					row[1+column] = row[0] * math.Log(row[1+column])
				}
				check += row[1+column]
			}
			if Number(check).Known() {
				t.strata[i].add(step, row...)
			}
		}
	}
}

func (t *driftTally) estimate(sides [2]span, of statistic, alpha float64) estimate {
	rehearsal := sides
	if sides[candidate].to > t.rollout.warm+t.rollout.length {
		// Long after the deploy, the history may not reach across the same gap.
		// The longest gap that it does reach across stands in.
		room := sides[baseline].from - t.data.from - stats.MinPretend*t.stride
		excess := min(sides[candidate].to-t.rollout.start-room, sides[candidate].from-t.rollout.warm)
		rehearsal[candidate] = sides[candidate].earlier(max(excess, 0))
	}
	t.pretend = t.pretend[:0]
	for back := rehearsal[candidate].to - t.rollout.start; rehearsal[baseline].from-back >= t.data.from; back += t.stride {
		e := t.change([2]span{rehearsal[baseline].earlier(back), rehearsal[candidate].earlier(back)}, of)
		if !math.IsNaN(e.theta) {
			t.pretend = append(t.pretend, e.theta)
		}
	}
	e := t.change(sides, of)
	e.timeTerm = stats.DriftTerm(t.pretend, alpha)
	return e
}

// change compares two spans, with each stratum weighted by its requests in the first.
func (t *driftTally) change(sides [2]span, of statistic) estimate {
	e := estimate{means: t.means}
	clear(t.means[baseline])
	clear(t.means[candidate])
	for i := range t.strata {
		t.addStratum(&e, &t.strata[i], sides)
	}
	for side, means := range t.means {
		scale := 1 / e.weight
		for i := range means {
			means[i] *= scale
		}
		if e.value[side] = of(means, e.fewest()); t.logs {
			e.value[side] = math.Exp(e.value[side])
		}
	}
	e.theta = logRatio(e.value)
	return e
}

func (t *driftTally) addStratum(e *estimate, l *ledger, sides [2]span) {
	var first, end [2]int
	for side, steps := range sides {
		if first[side], end[side] = l.rows(steps); first[side] == end[side] {
			return
		}
	}
	weight := l.row(end[baseline])[0] - l.row(first[baseline])[0]
	e.weight += weight
	e.steps = max(e.steps, min(end[baseline]-first[baseline], end[candidate]-first[candidate]))
	for side, means := range t.means {
		from, to := l.row(first[side]), l.row(end[side])
		count := to[0] - from[0]
		e.count[side] += count
		scale := weight / count
		for i := range means {
			means[i] += scale * (to[1+i] - from[1+i])
		}
	}
}

// historyNeeded returns how much data must precede the deploy for an interval.
func (a *analysis) historyNeeded() time.Duration {
	r := a.rollout
	return a.duration(2*r.length + r.warm - r.start + (stats.MinPretend-1)*a.stepsIn(pretendStride, 1))
}
