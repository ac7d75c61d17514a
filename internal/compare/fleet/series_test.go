package fleet

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSeriesBehavesLikeAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s, want := &Series{}, map[int64]float64{}
	for range 5000 {
		from := 1000 + random.Int64N(60)
		switch to := from + random.Int64N(25); random.IntN(5) {
		case 0:
			s.Clear(from, to)
			for step := from; step < to; step++ {
				delete(want, step)
			}
		case 1:
			s.Reserve(from, to+1)
			s.Set(from, math.Inf(1))
		default:
			want[from] = float64(to)
			s.Set(from, float64(to))
		}
		for step := int64(990); step < 1100; step++ {
			if value, has := want[step]; s.Has(step) != has || has && s.At(step) != value {
				t.Fatalf("step %d is %v, want %v (%v)", step, s.At(step), value, has)
			}
		}
	}
	if s.Clear(math.MinInt64, 2000); !s.Empty() {
		t.Errorf("%v is left", s.Values)
	}
}
