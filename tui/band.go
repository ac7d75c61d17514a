package tui

import (
	"math"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// A band follows one figure through time, in lanes that stand side by side on one scale.
type band struct {
	figure *model.Comparison
	lanes  []lane
	first  bool // it carries the legends
	chosen bool
	click  clickHandler
}

// A lane is one plot of a band.
type lane struct {
	name, value line
	legend      line // for the dotted line
	curves      []curve
	events      []model.Event
}

// Rows of a band, with its heading.
const leastBand, usualBand, tallBand = 3, 4, 6

// bandOf gives each group its lane, or sets before and after in one.
func bandOf(s screenData, c *model.Comparison) band {
	b := band{figure: c}
	for _, sides := range s.result.Wording().Lanes {
		b.lanes = append(b.lanes, laneOf(s.result, c, sides...))
	}
	return b
}

// laneOf draws some sides of a comparison. Behind the candidate is the baseline again, dotted.
func laneOf(r *model.Result, c *model.Comparison, sides ...int) (l lane) {
	groups, values := []model.Group{r.Baseline, r.Candidate}, []model.Number{c.Baseline, c.Candidate}
	for i, side := range sides {
		name := sideStyle(result.Sides[side]).text(groups[side].Title())
		value := (figureStyle(c) | bold).value(values[side], c.Unit)
		if i == 0 {
			l.name, l.value = name, value
		} else {
			l.value = join(3, l.value, join(1, name.elide(titleWidth), value))
		}
		l.curves = append(l.curves, sideCurve(c, side))
	}
	if r.Alone() {
		l.name, l.value = nil, nil // the panel has them
	} else if slices.Contains(sides, 1) {
		behind := curve{values: reference(c, len(sides) > 1), style: baseline | dim, stroke: dotted}
		l.curves = slices.Insert(l.curves, 0, behind)
		l.legend = (baseline | dim).text("┄ " + r.Baseline.Title())
		if c.Adjusted() {
			l.legend = (baseline | dim).text("┄ if unchanged")
		}
	}
	l.events = slices.DeleteFunc(slices.Clone(r.Events), func(e model.Event) bool {
		return e.Kind == "verdict" || e.Side != "" && !slices.Contains(sides, slices.Index(result.Sides[:], e.Side))
	})
	return l
}

// reference returns where the candidate's line would be if nothing had changed: the baseline's, corrected
// for differences between the hosts. A baseline that lies in the past is carried on at its level.
func reference(c *model.Comparison, past bool) []float64 {
	before, after := levels(c)
	values := gaps(len(after))
	for i := range values {
		if !past {
			values[i] = float64(at(before, i)) * c.HostRatio()
		} else if finite(after[i]) && c.Stat != figure.Events {
			values[i] = float64(c.Baseline)
		}
	}
	return values
}

// fitted returns a band's lines as they are drawn, their scale, and the value at a place on it. Times and sizes
// have a logarithmic scale, on which a gain of a fifth looks the same in a busy hour and in a quiet one.
func (b band) fitted(s screenData) (lanes [][]curve, yRange scale, valueAt func(float64) float64) {
	unit := b.figure.Unit
	var series [][]float64
	for _, l := range b.lanes {
		lanes = append(lanes, smoothedCurves(l.curves, unit))
		series = append(series, chart{curves: lanes[len(lanes)-1]}.series()...)
	}
	if unit != figure.Seconds && unit != figure.Bytes || scaleOf(series...).low <= 0 {
		return lanes, levelScale(unit, rareLevel(s, b.figure), series...), func(v float64) float64 { return v }
	}
	series = nil
	for _, curves := range lanes {
		for i := range curves {
			curves[i].values = logarithms(curves[i].values)
			series = append(series, curves[i].values)
		}
	}
	return lanes, logScale(series...), math.Exp
}

// rareLevel returns the level that a handful of errors or crashes would reach. The scale of
// such a figure goes up to it, so that a single one does not fill the picture.
func rareLevel(s screenData, c *model.Comparison) float64 {
	const handful = 5
	switch points := float64(len(known(c.Trend.Levels[1]))); {
	case c.Stat == figure.Events:
		return handful
	case c.Measure == figure.ErrorRate && s.result.Candidate.Requests > 0:
		return math.Min(handful*points/float64(s.result.Candidate.Requests), 1)
	}
	return 0
}
