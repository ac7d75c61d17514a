package embedded

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
)

func valuesIn(s *Store, from, to int64) (values []float64) {
	for _, v := range s.views(from, to, nil) {
		for ms, value := range v.samples {
			if ms <= to {
				values = append(values, value)
			}
		}
	}
	return values
}

func TestSpilledSamplesReadTheSame(t *testing.T) {
	kept, spilled, name := New(), New(), labels.FromStrings("__name__", "a")
	both := func(do func(*Store)) { do(kept); do(spilled) }
	same := func(when string) {
		for _, span := range [][2]int64{{0, math.MaxInt64}, {0, 10}, {700, 730}, {4000, 9000}, {9990, 9999}} {
			if got, want := valuesIn(spilled, span[0], span[1]), valuesIn(kept, span[0], span[1]); !slices.Equal(got, want) {
				t.Errorf("%s, %v: %d samples, want %d", when, span, len(got), len(want))
			}
		}
	}
	for ms := range int64(5000) {
		both(func(s *Store) { s.Append(name, 2*ms, math.Sqrt(float64(ms))) })
		if err := spilled.Spill(); err != nil {
			t.Fatal(err)
		}
	}
	if x := spilled.families["a"].series[0]; len(x.chunks) > chunksPerExtent || len(valuesIn(spilled, 0, 1e4)) != 5000 {
		t.Errorf("%d chunks are in memory", len(x.chunks))
	}
	same("at first")
	both(func(s *Store) { s.Trim(time.UnixMilli(720)) })
	same("after a trim")
	both(func(s *Store) { s.Append(name, 4001, -1) })
	same("after a late sample")
	spilled.Trim(time.UnixMilli(1e4))
	if len(spilled.files.open) > 0 {
		t.Error("a file that holds nothing wanted is still open")
	}
}
