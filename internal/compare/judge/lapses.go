package judge

import (
	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// These checks withhold the verdict if a kind of data has stopped, or too many of the candidate's hosts lack it.
// Other checks would pass on old figures, or on a part of the fleet. Data that was never exported is another matter.
var (
	timingData = &check{
		code: "timing_data", title: "timing data", looksFor: "hosts that count requests and time none",
		run: timings.lapse,
	}
	errorData = &check{
		code: "error_data", title: "error data", looksFor: "error counts that have stopped",
		shows: figure.ErrorRate.Mean(), run: errorCounts.lapse,
	}
	memoryData = &check{
		code: "memory_data", title: "memory data", looksFor: "memory figures that have stopped",
		shows: figure.Memory.Mean(), run: memoryFigures.lapse,
	}
	crashData = &check{
		code: "crash_data", title: "crash data", looksFor: "crash counts that have stopped",
		run: crashCounts.lapse,
	}
)

// hostData is a kind of data that every host should report.
type hostData struct {
	name, remedy string
	mayLack      float64 // the share of the candidate's hosts that may lack it
	series       func(*fleet.Member) *fleet.Series
	// broken has a value while a host reports the data in a form that cannot be used. It may be "".
	broken fleet.Signal
}

// The other hosts' timings are a fair sample, while harm may well be on the one host that is not watched.
var (
	timings = hostData{
		name: "usable timings", remedy: "Restart a host whose sum is NaN, and keep _sum and _count when relabelling",
		mayLack: 0.5, series: func(m *fleet.Member) *fleet.Series { return m.SoundSeconds }, broken: fleet.SumsMissing,
	}
	errorCounts = hostData{
		name: "error counts", remedy: "Every host needs a status on its requests: run the same exporter on all",
		mayLack: 0.25, series: func(m *fleet.Member) *fleet.Series { return m.Signals[fleet.Responses] },
	}
	memoryFigures = hostData{
		name: "memory figures", remedy: "Every host needs the same memory metric: check that its exporter is scraped",
		mayLack: 0.25, series: func(m *fleet.Member) *fleet.Series { return m.Memory },
	}
	crashCounts = hostData{
		name: "crash counts", remedy: "Every host needs the same crash counter, such as the probe's",
		mayLack: 0.25, series: func(m *fleet.Member) *fleet.Series { return m.Signals[fleet.CrashesCounted] },
	}
)

// lapse finds whether a serving side has stopped reporting the data, although it had some before or the baseline has.
func (d hostData) lapse(j *Judgement) result.Finding {
	s := j.study
	ends := [2]int64{s.Window.From, s.Window.From} // the step after each side's last value
	for side, g := range s.Sides {
		for _, host := range g.Members {
			if _, step, found := d.series(host).Last(ends[side], j.to); found {
				ends[side] = step + 1
			}
		}
		serving := j.activity[side] == estimate.Serving && s.Design.Running(side)
		if serving && j.to-ends[side] >= fleet.CurrentSteps && max(ends[side], ends[baseline]) > s.Window.From {
			return cannotTell("No %s from %s for %s", d.name, j.words.Hosts[side], j.length(j.to-ends[side])).
				WithRemedy("%s", d.remedy)
		}
	}
	if names, hosts := d.lacking(s.Sides[candidate], j.to); float64(len(names)) > d.mayLack*float64(hosts) {
		return cannotTell("No %s from %s", d.name, format.Some(names)).About(names).WithRemedy("%s", d.remedy)
	}
	return ok()
}

// lacking names the hosts of a side that lack the data while others have it, and counts all the hosts.
func (d hostData) lacking(g *fleet.Side, to int64) (names []string, hosts int) {
	names, hosts = g.Lacking(d.series, to)
	for _, host := range g.Members {
		// A host that has sums and no counts does not seem to serve at all.
		broken := host.Signals[d.broken]
		if broken.Has(to-1) && broken.Has(to-fleet.CurrentSteps) && !host.PresentAt(to) {
			names, hosts = append(names, host.Name), hosts+1
		}
	}
	return names, hosts
}

// PartialData returns a note for each kind of data that some hosts lack, however few.
func (j *Judgement) PartialData() (notes []result.Finding) {
	for _, d := range []hostData{timings, errorCounts, memoryFigures, crashCounts} {
		for side, g := range j.study.Sides {
			if names, _ := d.lacking(g, j.to); names != nil && j.study.Design.Running(side) {
				notes = append(notes, result.Newf("partial_data", result.Warning,
					"No %s from %s, %s; the other hosts' are used. %s", d.name, format.Some(names), j.words.In[side], d.remedy))
			}
		}
	}
	return notes
}
