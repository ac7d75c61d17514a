package embedded

import (
	"math"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// Labels returns the labels of an info metric, or nil unless it has exactly one series.
func (s *Store) Labels(metric string) map[string]string {
	var found []labels.Labels
	s.eachOf(metric, func(x *series) { found = append(found, x.labels) })
	if len(found) != 1 {
		return nil
	}
	return found[0].Map()
}

// NewestLabels returns the labels of the series of an info metric that has the newest sample, or nil.
func (s *Store) NewestLabels(metric string) (found map[string]string) {
	newest := int64(math.MinInt64)
	s.eachOf(metric, func(x *series) {
		if last := x.chunks[len(x.chunks)-1].to; last > newest {
			found, newest = x.labels.Map(), last
		}
	})
	return found
}

func (s *Store) eachOf(metric string, visit func(*series)) {
	byName := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, metric)
	s.each(math.MinInt64, math.MaxInt64, []*labels.Matcher{byName}, visit)
}
