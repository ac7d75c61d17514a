// Package embedded keeps samples in memory under Prometheus's own PromQL engine
// and serves them as the Prometheus HTTP API, so that recordings, the demo and
// the lab are read by the same client and queries as a live server. It also
// reads and writes recordings. Samples are floats: there are no native histograms.
package embedded

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
)

// Store holds time series. It is safe for concurrent use.
type Store struct {
	mu       sync.Mutex
	byHash   map[uint64][]*series
	families map[string]*family // by metric name

	first, last int64 // milliseconds; first > last while the store is empty
	floor       int64 // samples before it are trimmed, even if a chunk still holds them

	files spillFiles
}

// A family is the series of one metric name. They are read in label order, so
// that sums do not depend on the order in which series arrived.
type family struct {
	series []*series
	sorted bool
}

// New returns an empty store.
func New() *Store {
	return &Store{
		byHash:   map[uint64][]*series{},
		families: map[string]*family{},
		files:    spillFiles{open: map[uint32]*spillFile{}},
		first:    math.MaxInt64,
		last:     math.MinInt64,
		floor:    math.MinInt64,
	}
}

// Append adds a sample at a Unix time in milliseconds. Samples may come in any
// order. Of two samples of a series at the same time, the first is kept.
func (s *Store) Append(l labels.Labels, ms int64, v float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(s.lookup(l), ms, v)
}

// Handle appends to one series without looking it up each time.
type Handle struct {
	store  *Store
	series *series
}

// Series returns the handle of a series, which stays valid across Trim.
func (s *Store) Series(l labels.Labels) *Handle {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Handle{s, s.lookup(l)}
}

// Append adds a sample, as Store.Append does.
func (h *Handle) Append(ms int64, v float64) { h.appendAll([]sample{{ms, v}}) }

func (h *Handle) appendAll(samples []sample) {
	h.store.mu.Lock()
	defer h.store.mu.Unlock()
	if h.series.trimmed {
		h.series = h.store.lookup(h.series.labels)
	}
	for _, s := range samples {
		h.store.add(h.series, s.ms, s.value)
	}
}

// Span returns the times of the oldest and newest samples, or zero times if there are none.
func (s *Store) Span() (first, last time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := max(s.first, s.floor)
	if from > s.last {
		return time.Time{}, time.Time{}
	}
	return time.UnixMilli(from).UTC(), time.UnixMilli(s.last).UTC()
}

// Trim forgets the samples before a time, and the series that have no others.
func (s *Store) Trim(before time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.floor = max(s.floor, before.UnixMilli())
	s.files.trim(s.floor)
	trimmed := func(x *series) bool { return x.trimmed }
	for hash, list := range s.byHash {
		for _, x := range list {
			x.trim(s.floor)
		}
		s.byHash[hash] = slices.DeleteFunc(list, trimmed)
		if len(s.byHash[hash]) == 0 {
			delete(s.byHash, hash)
		}
	}
	for name, f := range s.families {
		f.series = slices.DeleteFunc(f.series, trimmed)
		if len(f.series) == 0 {
			delete(s.families, name)
		}
	}
}

// lookup returns a series, creating it if need be. The caller holds the lock.
func (s *Store) lookup(l labels.Labels) *series {
	l = l.WithoutEmpty()
	hash := l.Hash()
	for _, x := range s.byHash[hash] {
		if labels.Equal(x.labels, l) {
			return x
		}
	}
	x := &series{labels: l, files: &s.files}
	s.byHash[hash] = append(s.byHash[hash], x)

	name := l.Get(model.MetricNameLabel)
	f := s.families[name]
	if f == nil {
		f = &family{}
		s.families[name] = f
	}
	f.series, f.sorted = append(f.series, x), false
	return x
}

func (s *Store) add(x *series, ms int64, v float64) {
	x.append(ms, v)
	s.first, s.last = min(s.first, ms), max(s.last, ms)
}

// each visits the series that match and have samples in [from, to], by metric
// name and then by labels. It holds the lock meanwhile.
func (s *Store) each(from, to int64, matchers []*labels.Matcher, visit func(*series)) {
	var onName, onLabels []*labels.Matcher
	for _, m := range matchers {
		if m.Name == model.MetricNameLabel {
			onName = append(onName, m)
		} else {
			onLabels = append(onLabels, m)
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	from = max(from, s.floor)
	for _, name := range slices.Sorted(maps.Keys(s.families)) {
		if slices.ContainsFunc(onName, func(m *labels.Matcher) bool { return !m.Matches(name) }) {
			continue
		}
		for _, x := range s.families[name].inOrder() {
			if slices.ContainsFunc(onLabels, func(m *labels.Matcher) bool { return !m.Matches(x.labels.Get(m.Name)) }) {
				continue
			}
			x.mergeLate()
			if x.mayHave(from, to) {
				visit(x)
			}
		}
	}
}

// views returns what each would visit, in a form that can be read without the lock.
func (s *Store) views(from, to int64, matchers []*labels.Matcher) []*view {
	var views []*view
	s.each(from, to, matchers, func(x *series) { views = append(views, x.view(max(from, s.floor), to)) })
	return views
}

func (f *family) inOrder() []*series {
	if !f.sorted {
		slices.SortFunc(f.series, func(a, b *series) int { return labels.Compare(a.labels, b.labels) })
		f.sorted = true
	}
	return f.series
}
