package embedded

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/model/textparse"
)

// Scrape stores a page in Prometheus's text format at time t, all of it or none.
// Each series gains the target's labels; a label of its own with the same name
// becomes exported_NAME. The caller appends the target's `up`.
func (s *Store) Scrape(body io.Reader, target labels.Labels, t time.Time) error {
	text, err := io.ReadAll(body)
	if err != nil {
		return fmt.Errorf("read metrics: %w", err)
	}
	page, err := parsePage(text)
	if err != nil {
		return fmt.Errorf("parse metrics: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range page {
		s.add(s.lookup(withTarget(r.labels, target)), t.UnixMilli(), r.value)
	}
	return nil
}

type pageSample struct {
	labels labels.Labels
	value  float64
}

func parsePage(text []byte) ([]pageSample, error) {
	var page []pageSample
	parser := textparse.NewPromParser(text, labels.NewSymbolTable(), false)
	for {
		entry, err := parser.Next()
		if errors.Is(err, io.EOF) {
			return page, nil
		} else if err != nil {
			return nil, err
		} else if entry != textparse.EntrySeries {
			continue
		}
		var r pageSample
		_, _, r.value = parser.Series()
		parser.Labels(&r.labels)
		if name, twice := r.labels.HasDuplicateLabelNames(); twice {
			return nil, fmt.Errorf("the label %q is given twice", name)
		}
		page = append(page, r)
	}
}

func withTarget(own, target labels.Labels) labels.Labels {
	merged := labels.NewBuilder(own)
	target.Range(func(l labels.Label) {
		if value := own.Get(l.Name); value != "" {
			merged.Set(model.ExportedLabelPrefix+l.Name, value)
		}
		merged.Set(l.Name, l.Value)
	})
	return merged.Labels()
}
