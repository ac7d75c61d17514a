package demo

import (
	"math"
	"time"
)

const (
	errorRate = 0.0002
	// hostNoise is how much a host's speed varies from one scrape to the next.
	hostNoise = 0.012
	// cpuPerRubySecond adds what a worker does outside requests.
	cpuPerRubySecond = 1.06
)

// summaryQuantiles are the quantiles that a summary reports, each with its normal
// score and its sampling error in units of sigma/√n.
var summaryQuantiles = [...]struct {
	label      string
	score, err float64
}{{"0.5", 0, 1.25}, {"0.9", 1.2816, 1.71}, {"0.99", 2.3263, 3.73}}

type routeTimings struct{ total, ruby timing }

// A timing is a histogram or a summary.
type timing struct {
	count, sum float64
	buckets    []float64 // cumulative, one for each of the fleet's bounds
	quantiles  [len(summaryQuantiles)]float64
}

// serve accounts for the requests since the last scrape. It draws their totals,
// and not each request, so that a day of traffic takes milliseconds.
func (h *host) serve() {
	load := h.sim.load(h.now)
	expected := h.pool.rate * (1 + h.traffic) * load * h.sinceScrape(h.started).Seconds()
	busy := math.Sqrt(load) * h.slowness * h.noise(hostNoise)
	cold := 1 + 0.1*h.coldStartLeft(h.started, 2*time.Minute)
	if h.jit != nil {
		cold = 1 + 0.5*h.coldStartLeft(h.started, 2*time.Minute)
	}

	var requests, rubySeconds float64
	for i, r := range h.sim.routes {
		n := h.poisson(expected * r.share)
		if n == 0 {
			continue
		}
		ruby := r.ruby * cold
		if h.time != nil {
			ruby *= h.time[i]
		}
		scale := busy * h.noise(h.sigma/math.Sqrt(n)) // the sampling error of this mean
		h.observe(&h.timings[i].total, n, (ruby+r.wait)*scale)
		rubySeconds += h.observe(&h.timings[i].ruby, n, ruby*scale)
		requests += n
	}

	failed := min(requests, h.poisson(requests*errorRate))
	h.succeeded, h.failed = h.succeeded+requests-failed, h.failed+failed
	h.chargeCPU(rubySeconds * cpuPerRubySecond / h.sinceScrape(h.started).Seconds())
}

// observe adds n log-normal times with a median, and returns their sum.
func (h *host) observe(t *timing, n, median float64) float64 {
	sum := n * median * math.Exp(h.sigma*h.sigma/2)
	t.count, t.sum = t.count+n, t.sum+sum
	if h.sim.buckets == nil {
		const scrapesInWindow = 3 // a summary covers the last two to four minutes
		for i, q := range summaryQuantiles {
			t.quantiles[i] = median * math.Exp(h.sigma*q.score) * h.noise(q.err*h.sigma/math.Sqrt(scrapesInWindow*n))
		}
		return sum
	}
	if t.buckets == nil {
		t.buckets = make([]float64, len(h.sim.buckets))
	}
	// One random offset rounds every bucket, which keeps them ordered and unbiased.
	offset := h.random.Float64()
	for i, bound := range h.sim.buckets {
		below := math.Erfc(math.Log(median/bound)/(h.sigma*math.Sqrt2)) / 2
		t.buckets[i] += math.Floor(n*below + offset)
	}
	return sum
}

func (h *host) chargeCPU(cores float64) {
	const idleCores = 0.0005
	for _, p := range h.processes {
		share := idleCores
		if p.role == "worker" && cores > 0 {
			share = cores / float64(h.pool.workers)
		}
		p.cpu += share * h.sinceScrape(p.started).Seconds()
	}
}

// sinceScrape returns how much of the last scrape interval came after a start.
func (h *host) sinceScrape(started moment) time.Duration { return min(ScrapeInterval, h.now-started) }

// noise returns a log-normal factor with a mean of 1.
func (h *host) noise(spread float64) float64 {
	return math.Exp(h.random.NormFloat64()*spread - spread*spread/2)
}

// poisson counts arrivals, by the normal approximation when there are many.
// gonum's would link its linear algebra, a tenth of the binary.
func (h *host) poisson(mean float64) float64 {
	if mean > 40 {
		return max(0, math.Round(mean+math.Sqrt(mean)*h.random.NormFloat64()))
	}
	arrivals := 0.0
	for at := h.random.ExpFloat64(); at < mean; at += h.random.ExpFloat64() {
		arrivals++
	}
	return arrivals
}
