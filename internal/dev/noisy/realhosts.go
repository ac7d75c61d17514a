package noisy

import (
	"math"
	"math/rand/v2"
)

// trios holds the times of three identical EC2 instances as ratios to the first, in two runs of a Rails benchmark.
// They are derived from results/20251209-093759 of github.com/speedshop/rubybencher at 525a74c: YJIT, iterations 16-25.
var trios = [][2][3]float64{
	{{1, 1.0335, 0.9901}, {1, 1.0593, 1.0083}}, // lobsters, c6g.medium
	{{1, 1.0005, 1.0647}, {1, 0.9812, 1.0690}}, // lobsters, c7a.medium
	{{1, 1.3119, 1.2950}, {1, 1.3966, 1.3612}}, // lobsters, c7g.medium
	{{1, 1.0793, 0.9610}, {1, 1.0876, 0.9399}}, // lobsters, c7i.large
	{{1, 1.0545, 1.0693}, {1, 1.0884, 1.0211}}, // lobsters, c8a.medium
	{{1, 1.1869, 0.9882}, {1, 1.1993, 1.0058}}, // lobsters, c8g.medium
	{{1, 1.0040, 1.0258}, {1, 1.0039, 1.0028}}, // lobsters, c8i.large
	{{1, 1.0237, 0.9836}, {1, 1.0217, 0.9953}}, // railsbench, c6g.medium
	{{1, 1.0457, 1.1043}, {1, 1.0264, 1.0767}}, // railsbench, c7a.medium
	{{1, 1.5578, 1.5098}, {1, 1.5697, 1.5231}}, // railsbench, c7g.medium
	{{1, 1.0636, 0.9287}, {1, 1.0797, 0.9435}}, // railsbench, c7i.large
	{{1, 1.0486, 1.0571}, {1, 1.1179, 1.0875}}, // railsbench, c8a.medium
	{{1, 1.0774, 0.9727}, {1, 1.0943, 0.9840}}, // railsbench, c8g.medium
	{{1, 1.0028, 1.0214}, {1, 1.0041, 1.0434}}, // railsbench, c8i.large
	{{1, 1.0241, 0.9448}, {1, 1.0113, 0.9822}}, // shipit, c6g.medium
	{{1, 1.0578, 1.0464}, {1, 0.9510, 1.0200}}, // shipit, c7a.medium
	{{1, 1.3858, 1.4318}, {1, 1.3433, 1.3567}}, // shipit, c7g.medium
	{{1, 1.0692, 0.9249}, {1, 1.0418, 0.8878}}, // shipit, c7i.large
	{{1, 1.0942, 1.0605}, {1, 1.0243, 1.0582}}, // shipit, c8a.medium
	{{1, 1.1449, 0.9919}, {1, 1.1342, 1.0019}}, // shipit, c8g.medium
	{{1, 0.9986, 1.0857}, {1, 0.9948, 1.0367}}, // shipit, c8i.large
}

// drawRealHost returns a real host's log distance from a typical one, and how that changed from one run to the next.
func drawRealHost(r *rand.Rand) (offset, change float64) {
	trio, i := trios[r.IntN(len(trios))], r.IntN(3)
	distance := func(run [3]float64) float64 {
		// The mean of three leans towards each of them, which the factor undoes.
		return math.Sqrt(1.5) * (math.Log(run[i]) - math.Log(run[0]*run[1]*run[2])/3)
	}
	return distance(trio[0]), distance(trio[1]) - distance(trio[0])
}

// RealPair is the log ratio between two identical hosts, in the first run and in the second.
type RealPair [2]float64

// RealPairs returns every pair within each trio.
func RealPairs() (pairs []RealPair) {
	for _, trio := range trios {
		for i := range 3 {
			next := (i + 1) % 3
			low, high := min(i, next), max(i, next)
			pairs = append(pairs, RealPair{math.Log(trio[0][high] / trio[0][low]), math.Log(trio[1][high] / trio[1][low])})
		}
	}
	return pairs
}
