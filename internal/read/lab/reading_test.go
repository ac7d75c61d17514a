package lab

import (
	"fmt"
	"math"
	"testing"

	"jitdash/internal/compare/race"
)

func TestAReadingIsOfTheLargestWorkerAndMissingIsNotZero(t *testing.T) {
	got, err := readingOf([]byte(`jitdash_info{worker="0",role="worker",jit="yjit",ruby_version="3.4.8"} 1
jitdash_process_rss_bytes{worker="0",role="worker"} 100
jitdash_process_rss_bytes{worker="1",role="worker"} 120
jitdash_process_rss_bytes{worker="pid9",role="job"} 500
jitdash_process_pss_bytes{worker="0",role="worker"} 60
jitdash_process_pss_bytes{worker="master",role="master"} 30
jitdash_jit_compiled_iseqs{worker="0",role="worker"} 7
jitdash_jit_compiled_iseqs{worker="1",role="worker"} 8
jitdash_request_cpu_seconds_count{route="others#show"} 3
jitdash_request_cpu_seconds_count{route="other"} 1
jitdash_request_cpu_seconds_sum{route="others#show"} 0.5
jitdash_request_duration_seconds_sum{route="others#show"} 0.75
`))
	nan := math.NaN()
	want := race.Reading{
		Ruby: "3.4.8", JIT: "yjit", Requests: 4, Seconds: [2]float64{0.5, 0.75}, Compiled: 15, Routes: 1, Memory: 120,
		AllMemory: 90, CompileSeconds: nan, Code: nan, Metadata: nan, FreeMemory: nan,
	}
	if err != nil || fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRoomAllowsForGrowth(t *testing.T) {
	// Each of 200 MiB may come to take 332, and the one that runs will be stopped.
	for free, want := range map[float64]int{400: 1, 500: 2, 3200: 10, math.NaN(): math.MaxInt} {
		if got := Room(race.Reading{AllMemory: 200 << 20, FreeMemory: free * (1 << 20)}); got != want {
			t.Errorf("with %v MiB free there is room for %d, not %d", free, want, got)
		}
	}
}
