package noisy

import (
	"fmt"
	"math"
	"math/rand/v2"

	"jitdash/internal/dev/fixture"
)

// route has its share of the requests, its mean seconds in Ruby and outside it, and the share that fail.
type route struct {
	name                          string
	share, ruby, waits, errorRate float64

	// These shape single requests.
	sigma  float64 // of log Ruby time
	cached float64 // the share that take cachedTime
}

const (
	cachedTime = 0.15  // times as long as the others
	tailShare  = 0.005 // of single requests take 3 to 30 times as long, by Pareto(2)
	tailMean   = 5.7
)

var fourRoutes = []route{
	{name: "posts#show", share: 0.55, ruby: 0.06, waits: 0.03, errorRate: 0.001},
	{name: "posts#index", share: 0.3, ruby: 0.12, waits: 0.06, errorRate: 0.001},
	{name: "search#index", share: 0.14, ruby: 0.18, waits: 0.09, errorRate: 0.001},
	{name: "exports#create", share: 0.01, ruby: 0.4, waits: 0.2, errorRate: 0.02},
}

// Some responses are neither a plain success nor an error.
var statuses, statusShares = []string{"302", "304", "404"}, [...]float64{0.03, 0.08, 0.005}

// probeEdges are every second one of the probe's, which halves the cost of a run.
var probeEdges = []float64{0.001, 0.0022, 0.0047, 0.01, 0.022, 0.047, 0.1, 0.22, 0.47, 1, 2.2, 4.7, 10}

// drawRoutes draws an application of 40 routes, whose shares follow Zipf's law.
func drawRoutes(r *rand.Rand) []route {
	routes, all := make([]route, 40), 0.0
	for i := range routes {
		routes[i] = route{
			name: fmt.Sprintf("pages%d#show", i+1), share: math.Pow(float64(i+1), -1.1), errorRate: 0.001,
			ruby: 0.045 * scatter(r, 0.7), waits: 0.015 * scatter(r, 0.7),
			sigma: between(r, 0.6, 0.9), cached: max(between(r, -0.5, 0.7), 0),
		}
		all += routes[i].share
	}
	for i := range routes {
		routes[i].share /= all
	}
	return routes
}

// drawRuby draws one request's time in Ruby, as a multiple of the route's mean.
func (t *route) drawRuby(r *rand.Rand) float64 {
	time := math.Exp(t.sigma*r.NormFloat64()-t.sigma*t.sigma/2) / (1 - t.cached*(1-cachedTime) + tailShare*(tailMean-1))
	switch kind := r.Float64(); {
	case kind < t.cached:
		return time * cachedTime
	case kind > 1-tailShare:
		return time * min(3/math.Sqrt(r.Float64()), 30)
	}
	return time
}

// drawEach draws n requests one by one, so that their buckets agree with their sums. It is given their
// expected times, and leaves the drawn ones in their place.
func (t *route) drawEach(r *rand.Rand, n, stalls float64, q *fixture.Requests) {
	ruby, waits := q.Ruby, q.Waits
	q.Ruby, q.Waits = 0, 0
	clear(q.Within[0])
	clear(q.Within[1])
	for range int(n) {
		inRuby, waited := ruby*t.drawRuby(r), waits*r.ExpFloat64()
		if stalls > 0 && r.Float64() < stalls {
			waited += stallSeconds
		}
		q.Ruby, q.Waits = q.Ruby+inRuby/n, q.Waits+waited/n
		countWithin(q.Within[0], probeEdges, inRuby, 1/n)
		countWithin(q.Within[1], probeEdges, inRuby+waited, 1/n)
	}
}

// countWithin adds a share of the requests to each bucket that holds their time.
func countWithin(within, edges []float64, seconds, share float64) {
	for k := len(edges) - 1; k >= 0 && seconds <= edges[k]; k-- {
		within[k] += share
	}
}

// drawMean draws the mean of n values as a multiple of their expectation. It is taken to be log-normal,
// with the right mean and variance.
func drawMean(r *rand.Rand, variation, n float64) float64 {
	variance := math.Log1p(variation * variation / n)
	return math.Exp(math.Sqrt(variance)*r.NormFloat64() - variance/2)
}
