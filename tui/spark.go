package tui

import (
	"math"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// The full block is left out, so that sparklines in adjacent rows do not merge.
var sparkLevels = []rune("▁▂▃▄▅▆▇")

// A sparkScale is shared by the sparklines that are read together. Unless it is
// zoomed, it starts from zero, and a bar's height is in proportion to its value.
type sparkScale struct {
	scale
	zoomed bool
}

func newSparkScale(zoomed bool, series ...[]float64) sparkScale {
	if zoomed {
		return sparkScale{readableScale(0.3, series...).widened(0.1), true}
	}
	s := readableScale(1, series...)
	typical := 0.0
	for _, values := range series {
		typical = max(typical, median(values))
	}
	// The typical value gets a whole number of levels. Were it halfway between
	// two, rounding would draw a change of 1% as one of 14%.
	most := float64(len(sparkLevels))
	if levels := math.Floor((most + 0.49) * typical / s.high); levels >= 1 {
		s.high = typical / min(levels, most) * most
	}
	return sparkScale{scale{min(s.low, 0), s.high}, false}
}

// drawable returns the values that round to a bar.
func (s sparkScale) drawable() scale {
	slack := (s.high - s.low) / float64(len(sparkLevels)) / 2
	return scale{s.low - slack, s.high + slack}
}

// bar returns the glyph of a finite value. One that is off the scale is a triangle.
func (s sparkScale) bar(v float64, color style) cell {
	level := s.level(v, len(sparkLevels)+1) - 1
	if s.zoomed {
		level = s.level(v, len(sparkLevels))
	}
	switch {
	case v > s.drawable().high:
		return cell{'▲', color}
	case v < s.drawable().low:
		return cell{'▼', color}
	case v == 0 && !s.zoomed:
		return cell{sparkLevels[0], faint}
	}
	return cell{sparkLevels[max(level, 0)], color}
}

// draw draws curves as one sparkline. More than one is for before and after, which share no time.
func (s sparkScale) draw(width int, curves ...curve) line {
	bars := newCellRow(max(width, 0), ' ')
	for _, c := range curves {
		for x, v := range s.drawable().resample(c.values, width) {
			if finite(v) {
				bars[x] = s.bar(v, c.style)
			}
		}
	}
	return bars.line()
}

// extent formats a zoomed scale, which cannot be read without it.
func (s sparkScale) extent(unit figure.Unit) string {
	if !finite(s.high - s.low) {
		return ""
	}
	return format.Value(s.low, unit) + " to " + format.Value(s.high, unit)
}

// spark draws a lone series from zero to its peak.
func (st style) spark(values []float64, width int) line {
	return sparkScale{scale: scaleOf(values, []float64{0})}.draw(width, curve{values: values, style: st})
}

// gauge draws a share from 0 to 1 as a bar.
func (st style) gauge(share float64, width int) line {
	if !finite(share) {
		return nil
	}
	filled := scale{0, 1}.level(share, max(width, 0)+1)
	return concat(st.repeat("━", filled), faint.repeat("─", width-filled))
}
