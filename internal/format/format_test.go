package format

import (
	"math"
	"testing"
	"time"
)

func TestSpelling(t *testing.T) {
	nan := math.NaN()
	for _, c := range [][2]string{
		{Value(0.0912, "seconds"), "91.2ms"}, {Value(0.99996, "seconds"), "1.00s"}, {Value(0.000285, "seconds"), "285us"},
		{Value(1.86*(1<<30), "bytes"), "1.86GiB"}, {Value(0.0002, "ratio"), "0.020%"}, {Value(1e12, "per_second"), "1.00T/s"},
		{Value(nan, "seconds"), Missing}, {Value(math.Inf(1), "count"), Missing},
		{Change(-0.172, -0.21, -0.13), "-17.2%"}, {Change(-0.172, -0.4, 0.1), "-17%"}, {Change(0.18, nan, nan), "+18%"},
		{Change(-0.0001, -0.01, 0.01), "0.0%"}, {Change(99, nan, nan), "x100"}, {Interval(-0.21, nan), Missing},
		{Duration(130 * time.Second), "2m10s"}, {Duration(time.Hour), "1h"}, {Duration(71 * time.Hour), "2d23h"},
		{Plain("a\x1b[2J\n\u202eカ\xff"), "a?[2J??カ?"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
