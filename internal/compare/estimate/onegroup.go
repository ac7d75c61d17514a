package estimate

import (
	"math"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/internal/compare/result"
)

// oneGroup measures a group that has nothing to be compared with. The group is the candidate. The baseline has no
// steps, so its figures and every change are missing.
type oneGroup struct{ groups }

func (d oneGroup) Name() fleet.Design      { return fleet.OneGroup }
func (d oneGroup) Watched(to int64) Spans  { return d.Latest(to, to-d.view.Data.From) }
func (d oneGroup) Running(side int) bool   { return side == candidate }
func (d oneGroup) Wording() result.Wording { return result.OnItsOwn() }
func (d oneGroup) groupNames() [2]string   { return [2]string{"", d.view.Candidate.Name} }

// Timed keeps to what runs now. Errors and crashes count from the end of the comparison, so that none goes untold.
func (d oneGroup) Timed(to int64) Spans {
	sides := d.Watched(to)
	if ended := d.view.Ended; ended != nil {
		sides[candidate].From = min(max(sides[candidate].From, d.view.StepAt(ended.Since)), to)
	}
	return sides
}

func (d oneGroup) Latest(to, steps int64) Spans {
	return Spans{fleet.Between(d.view.Data.From, d.view.Data.From), d.groups.Latest(to, steps)[candidate]}
}

func (d oneGroup) frame() lifecycle.Frame {
	frame := d.groups.frame()
	frame.Running = []int{candidate}
	return frame
}

func (d oneGroup) newEstimator(grain int64) estimator {
	return &unpaired{paired{window: d.view.Data, grain: grain}}
}

func (d oneGroup) allowForHosts(*Estimate, *method, Spans)             {}
func (d oneGroup) forecast(Estimate, float64, *method, int64) Forecast { return Forecast{} }
func (d oneGroup) notes(*method) []result.Finding                      { return nil }

// unpaired pairs a group with itself, which weighs each request alike, and keeps the candidate's figure.
type unpaired struct{ paired }

func (u *unpaired) change(sides Spans, of statistic) Estimate {
	e := u.paired.change(sides, of)
	e.Value[baseline], e.LogRatio, e.NoiseMargin = math.NaN(), math.NaN(), math.Inf(1)
	return e
}

func (u *unpaired) estimate(sides Spans, of statistic, _ float64) Estimate {
	return u.change(sides, of)
}
