package embedded

import (
	"math"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// Labels returns the labels of an info metric, or nil unless it has exactly one series.
func (s *Store) Labels(metric string) map[string]string {
	var found []labels.Labels
	byName := labels.MustNewMatcher(labels.MatchEqual, model.MetricNameLabel, metric)
	s.each(math.MinInt64, math.MaxInt64, []*labels.Matcher{byName}, func(x *series) { found = append(found, x.labels) })
	if len(found) != 1 {
		return nil
	}
	return found[0].Map()
}
