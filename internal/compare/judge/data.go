package judge

import "jitdash/internal/compare/estimate"

// BaselineData and CandidateData withhold the verdict if a side has had no samples, no
// traffic or no timings in its last steps. Length is for how long, or 0 if it never had.
const (
	BaselineData  Code = "baseline_data"
	CandidateData Code = "candidate_data"

	NoSamples Cause = "no_samples"
	NoTraffic Cause = "no_traffic"
	NoTimings Cause = "no_timings"
)

var baselineDataRule, candidateDataRule = dataRule(BaselineData, baseline), dataRule(CandidateData, candidate)

func dataRule(code Code, side int) rule {
	return rule{code: code, check: func(m *moment) (Standing, Evidence) {
		e, series := Evidence{Side: side}, m.Sides[side].Requests
		switch m.activity[side] {
		case estimate.Silent:
			e.Cause = NoSamples
		case estimate.Idle:
			e.Cause = NoTraffic
		case estimate.Untimed:
			e.Cause, series = NoTimings, m.Timed[side]
		default:
			return pass()
		}
		for step := m.to - 1; step >= m.Window.From && e.Length == 0 && m.Design.Running(side); step-- {
			if series.At(step) > 0 || e.Cause == NoSamples && series.Has(step) {
				e.Length = m.Duration(m.to - step - 1)
			}
		}
		return CannotTell, e
	}}
}
