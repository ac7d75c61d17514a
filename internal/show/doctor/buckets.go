package doctor

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/stats"
	"jitdash/internal/format"
	"jitdash/model"
)

// boundRatio is the ratio between bounds to suggest.
const boundRatio = 1.5

// coarseBuckets warns if the median or the 90th percentile of the deciding
// measure, or else of total time, lies in a wide bucket, and suggests better bounds.
func coarseBuckets(r model.Result) string {
	for _, measure := range []string{r.Verdict.Measure, string(figure.TotalTime)} {
		at := slices.IndexFunc(r.Comparisons, func(c model.Comparison) bool {
			return string(c.Measure) == measure && c.Route == nil && len(c.Distribution) > 1
		})
		if at < 0 {
			continue
		}
		bands := r.Comparisons[at].Distribution
		for _, q := range []float64{0.5, 0.9} {
			if band := bandAt(bands, q); !stats.FineBucket(band.Lower, band.Upper) {
				bounds := suggest(bandAt(bands, 0.05), bandAt(bands, 0.99))
				return fmt.Sprintf("The p%.0f of %s lies %s, too wide a bucket to show a small change in it; "+
					"means are unaffected. Better bounds, in seconds: %s.",
					100*q, strings.ReplaceAll(measure, "_", " "), format.Bucket(band.Lower, band.Upper), bounds)
			}
		}
		break
	}
	return ""
}

// bandAt returns the band in which the baseline's quantile q lies.
func bandAt(bands []model.Band, q float64) model.Band {
	for _, band := range bands {
		q -= band.Baseline
		if q <= 0 {
			return band
		}
	}
	return bands[len(bands)-1]
}

// suggest covers the bands from low to high, with room for a faster candidate.
func suggest(low, high model.Band) string {
	from, to := max(low.Lower/boundRatio, min(low.Upper, 1e3)/8, 1e-4), min(high.Upper, 8*high.Lower)
	if high.Lower <= 0 {
		to = high.Upper
	}
	var bounds []string
	for bound := from; bound < to*boundRatio && len(bounds) < 24; bound *= boundRatio {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(bound, 'e', 1, 64), 64)
		bounds = append(bounds, strconv.FormatFloat(rounded, 'f', -1, 64))
	}
	return strings.Join(bounds, ", ")
}
