package estimate

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/stats"
)

// rubyTimeDisagrees reports whether Ruby time is worked out from the waits, and has changed by over twice as many
// seconds as total time. The waits have then surely moved the other way, as they do when one side counts them twice.
func rubyTimeDisagrees(s *Study) bool {
	if s.Deciding != figure.RubyTime || !s.RubyTimeDerived {
		return false
	}
	timed := s.Design.Timed(s.To)
	ruby, total := s.Mean(figure.RubyTime, timed), s.Mean(figure.TotalTime, timed)
	inSeconds := func(e Estimate) float64 { return e.Value[baseline] * e.NoiseMargin }
	// Total time has the noise of Ruby time, and that of the waits.
	noise := math.Sqrt(max(inSeconds(total)*inSeconds(total)-inSeconds(ruby)*inSeconds(ruby), 0))
	noise *= stats.OneLookMultiplier(s.alpha) / stats.Multiplier(stats.MaxBlocks, s.alpha)
	undone := math.Copysign(1, ruby.LogRatio) * (ruby.Difference() - total.Difference())
	return math.Abs(ruby.LogRatio) > NoChangeMargin && undone > max(math.Abs(ruby.Difference())/2, noise)
}
