package embedded

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"
)

var promQL = parser.NewParser(parser.Options{})

// engine has the settings of a Prometheus server started with no flags.
var engine = sync.OnceValue(func() *promql.Engine {
	return promql.NewEngine(promql.EngineOpts{
		Parser:                   promQL,
		MaxSamples:               50_000_000,
		Timeout:                  2 * time.Minute,
		LookbackDelta:            5 * time.Minute,
		NoStepSubqueryIntervalFn: func(int64) int64 { return time.Minute.Milliseconds() },
		EnableAtModifier:         true,
		EnableNegativeOffset:     true,
	})
})

// Queryable shows the store as Prometheus storage. Its queriers list no labels.
func (s *Store) Queryable() storage.Queryable {
	return storage.QueryableFunc(func(from, to int64) (storage.Querier, error) {
		return querier{storage.NoopQuerier(), s, from, to}, nil
	})
}

// A querier shows the store to the engine.
type querier struct {
	storage.LabelQuerier // the engine never lists labels

	store    *Store
	from, to int64
}

func (q querier) Select(
	_ context.Context, sorted bool, hints *storage.SelectHints, matchers ...*labels.Matcher,
) storage.SeriesSet {
	if hints != nil {
		q.from, q.to = hints.Start, hints.End
	}
	views := q.store.views(q.from, q.to, matchers)
	if sorted {
		slices.SortFunc(views, func(a, b *view) int { return labels.Compare(a.labels, b.labels) })
	}
	return &seriesSet{views: views}
}

type seriesSet struct {
	views []*view
	seen  int
}

func (s *seriesSet) Next() bool                        { s.seen++; return s.seen <= len(s.views) }
func (s *seriesSet) At() storage.Series                { return s.views[s.seen-1] }
func (s *seriesSet) Warnings() annotations.Annotations { return nil }

func (s *seriesSet) Err() error {
	for _, v := range s.views {
		if v.err != nil {
			return v.err
		}
	}
	return nil
}
