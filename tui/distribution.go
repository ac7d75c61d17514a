package tui

import (
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// distribution draws each group's share of requests by latency band, on one scale.
func distribution(s screenData, bands []model.Band) []line {
	bands = slices.Clone(bands)
	for i := 0; i < len(bands) && s.result.Alone(); i++ {
		bands[i].Baseline = 0 // it is missing, and not drawn
	}
	bands = mergeBands(bands, 14)
	if len(bands) == 0 {
		return nil
	}
	peak := 0.0
	for _, b := range bands {
		peak = max(peak, b.Baseline, b.Candidate)
	}
	bars := func(side string, share func(model.Band) float64) []column[model.Band] {
		if !slices.Contains(s.sides(), side) {
			return nil
		}
		name, color := s.group(side).Title(), sideStyle(side)
		return []column[model.Band]{
			{cell: func(b model.Band) line { return plain.value(model.Number(share(b)), figure.Ratio) }},
			{title: name, style: color, least: 6, stretch: func(b model.Band, width int) line {
				return color.repeat("▇", scale{0, peak}.level(share(b), width+1))
			}},
		}
	}
	t := newTable(slices.Concat([]column[model.Band]{{title: "time taken", cell: bandName}},
		bars("baseline", func(b model.Band) float64 { return b.Baseline }),
		bars("candidate", func(b model.Band) float64 { return b.Candidate }),
	), bands, s.width)
	title := rule("Distribution", muted.text("share of requests"), s.width)
	return append([]line{title, t.header()}, t.rows(bands, noCursor, len(bands))...)
}

func bandName(b model.Band) line {
	lower, upper := format.Value(b.Lower, figure.Seconds), format.Value(b.Upper, figure.Seconds)
	switch {
	case !finite(b.Upper):
		return muted.text("over " + lower)
	case b.Lower <= 0:
		return muted.text("up to " + upper)
	}
	return muted.text(lower + " to " + upper)
}

// mergeBands folds each thin tail into one band, and joins the neighbours between
// them until there are at most so many bands in all.
func mergeBands(bands []model.Band, most int) []model.Band {
	const thinShare = 0.01
	thin := func(tail []model.Band) bool {
		sum := sumBands(tail)
		return max(sum.Baseline, sum.Candidate) < thinShare
	}
	from, to := 0, len(bands)
	for from < to && thin(bands[:from+1]) {
		from++
	}
	for from < to && thin(bands[to-1:]) {
		to--
	}
	if from == to {
		return nil
	}
	size := (to - from + most - 3) / (most - 2)
	var merged []model.Band
	groups := slices.AppendSeq([][]model.Band{bands[:from]}, slices.Chunk(bands[from:to], size))
	for _, group := range append(groups, bands[to:]) {
		if len(group) > 0 {
			merged = append(merged, sumBands(group))
		}
	}
	return merged
}

func sumBands(bands []model.Band) model.Band {
	sum := model.Band{Lower: bands[0].Lower, Upper: bands[len(bands)-1].Upper}
	for _, b := range bands {
		sum.Baseline, sum.Candidate = sum.Baseline+b.Baseline, sum.Candidate+b.Candidate
	}
	return sum
}
