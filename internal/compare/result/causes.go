package result

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/figure"
)

// Cause is one thing that blocks the rollout.
type Cause struct {
	Finding
	Began    time.Time // zero if the data does not date it, as when it was there from the start
	Evidence *Evidence // nil if no figure shows it, or an earlier cause has that figure
}

// Evidence follows the figure that shows a Cause through the window.
type Evidence struct {
	Comparison          // its Trend.Levels are what to draw; a count is a running total
	Timeline   Timeline // of those levels
	Of         string   // the host or the route, or "" for all of them
	Jobs       bool     // the figure is that of the jobs beside the requests
	Limit      float64  // of the host's memory, or 0
}

// Causes returns the reasons for a verdict that does not pass, each once and the most urgent first.
// A check that only waits is a cause if nothing else is.
func (r Result) Causes() (causes []Cause) {
	for _, f := range r.Blocking() {
		if len(causes) > 0 && f.Repeats || f.Standing == Waiting && (len(causes) > 0 || r.Alone()) {
			continue
		}
		cause := Cause{Finding: f}
		if f.Standing == Suspect && r.Verdict.State.Urgency() > Suspect.Urgency() {
			cause.Remedy = "" // something graver comes first
		}
		if f.Standing == Suspect || f.Standing == Breached {
			cause.Began, cause.Evidence = r.trace(f)
		}
		if slices.ContainsFunc(causes, cause.sharesEvidence) {
			cause.Evidence = nil
		}
		causes = append(causes, cause)
	}
	return causes
}

func (c Cause) sharesEvidence(other Cause) bool {
	a, b := c.Evidence, other.Evidence
	return a != nil && b != nil && a.Key() == b.Key() && a.Of == b.Of && a.Jobs == b.Jobs
}

// Onset returns when the earliest of the Causes began, or zero if none is dated.
func (r Result) Onset() (first time.Time) {
	for _, c := range r.Causes() {
		if !c.Began.IsZero() && (first.IsZero() || c.Began.Before(first)) {
			first = c.Began
		}
	}
	return first
}

// eventKinds names the events that a figure counts.
var eventKinds = map[figure.Measure]string{figure.Crashes: "crash", figure.Restarts: "restart"}

// trace finds when the harm that a check found began, and what shows it. Crashes and restarts are dated by the
// candidate's first. A rise is exact to one point of the Timeline, though a jump in memory shows about two steps late.
// Harm that was there from the start has no date, and nor has a host's slow leak.
func (r Result) trace(f Finding) (began time.Time, e *Evidence) {
	ofJobs := f.IsOfJobs() && r.Jobs != nil
	if ofJobs {
		r = *r.Jobs
	}
	if e = r.evidence(f); e != nil {
		e.Jobs = ofJobs
	}
	first := slices.IndexFunc(r.Events, func(e Event) bool {
		counted := e.Kind == eventKinds[f.Figure.Measure] && (e.Side == Sides[1] || e.HalfUnknown) &&
			(f.Subjects == nil || slices.Contains(f.Subjects, e.Host))
		return (counted || e.Kind == f.Code) && !e.Time.Before(r.Candidate.Window.Start)
	})
	if first >= 0 {
		return r.Events[first].Time, e
	}
	if e == nil || e.Stat == figure.Events {
		return time.Time{}, e
	}
	if i, found := startOfRise(harm(e.Comparison, r.Deploy != nil)); found {
		began = r.Timeline.Start.Add(time.Duration(i) * r.Timeline.Interval)
	}
	return began, e
}

// evidence narrows the finding's figure to the route or the host that it names, where the result follows those.
func (r Result) evidence(f Finding) *Evidence {
	c := r.Figure(f.Figure, "")
	if c == nil {
		return nil
	}
	e := &Evidence{Comparison: *c, Timeline: r.Timeline}
	levels := &e.Trend.Levels
	if c.Stat == figure.Events {
		*levels = [2][]float64{runningTotal(levels[0]), runningTotal(levels[1])}
	}
	for _, name := range f.Subjects {
		if own := r.Figure(f.Figure, name); own != nil && name != "" {
			e.Comparison, e.Of = *own, name
			return e
		}
	}
	fullest := 0.0
	for _, h := range r.Hosts {
		switch {
		case h.Side != Sides[1] || !slices.Contains(f.Subjects, h.Name):
		case c.Measure == figure.Memory && h.Headroom != nil && h.Headroom.Share > fullest:
			*levels, e.Of, e.Limit, fullest = [2][]float64{nil, h.Headroom.Used}, h.Name, h.Headroom.Limit, h.Headroom.Share
		case c == r.Deciding() && e.Of == "":
			levels[1], e.Of = h.LatencyTrend, h.Name
		}
	}
	return e
}

func runningTotal(counts []float64) []float64 {
	totals, sum := slices.Clone(counts), 0.0
	for i, n := range counts {
		if !math.IsNaN(n) {
			sum += n
			totals[i] = sum
		}
	}
	return totals
}

// harm returns how much worse the candidate is at each point than the baseline, or than the baseline was on average.
func harm(c Comparison, baselineIsPast bool) (gaps []float64) {
	baseline, candidate := c.Trend.Levels[0], c.Trend.Levels[1]
	for i := range min(len(baseline), len(candidate)) {
		usual := baseline[i]
		if baselineIsPast {
			usual = float64(c.Baseline)
		}
		gap := math.Log(candidate[i] / usual / c.HostRatio())
		switch c.Measure {
		case figure.ErrorRate: // which is often zero
			gap = candidate[i] - usual
		case figure.Throughput: // which may fall to zero
			gap = 1 - candidate[i]/usual
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

const (
	leadingPoints = 3 // that show how things stood before a rise
	clearRise     = 6 // standard errors, as every stretch is tried
)

// startOfRise finds the stretch of gaps that stands out most above the rest, and returns its first index. It finds none
// unless that stretch is clear of the noise and holds most of the harm: a spike does not date what was always there.
func startOfRise(gaps []float64) (start int, found bool) {
	var at []int
	sums, squares := []float64{0}, 0.0
	for i, gap := range gaps {
		if Number(gap).Known() {
			at, sums, squares = append(at, i), append(sums, sums[len(sums)-1]+gap), squares+gap*gap
		}
	}
	n, total, most := float64(len(at)), sums[len(at)], 0.0
	for from := range at {
		for to := from + 1; to <= len(at) && to-from < len(at); to++ {
			length, sum := float64(to-from), sums[to]-sums[from]
			inside, rest := sum/length, (total-sum)/(n-length)
			explained := (inside - rest) * (inside - rest) * length * (n - length) / n
			if inside <= rest || explained <= most {
				continue
			}
			noise := (squares - total*total/n - explained) / (n - 2)
			most, start = explained, at[from]
			found = from >= leadingPoints && explained > clearRise*clearRise*noise &&
				inside > 0 && (inside-rest)*length > rest*n
		}
	}
	return start, found
}
