package demo

import (
	"fmt"
	"slices"
	"time"
)

// deployed leaves a before/after scenario time for warm-up and a full hour after it.
const deployed moment = -80 * time.Minute

// probeBuckets are those of `jitdash probe`.
var probeBuckets = []float64{
	.001, .0015, .0022, .0033, .0047, .0068, .01, .015, .022, .033, .047, .068,
	.1, .15, .22, .33, .47, .68, 1, 1.5, 2.2, 3.3, 4.7, 6.8, 10,
}

func scenarios() []Scenario {
	return []Scenario{discourse(), isucon(), akatsuki(), badRollout(), arms(), luckyHost(), oneGroup(), rolledOut()}
}

// discourse follows Discourse's 2023 trial of YJIT beside the interpreter, in two
// clusters. It reported the ranges of the gain on two routes, and the memory.
// Which route had which end of a range, and all else, is invented.
func discourse() Scenario {
	const began = -3 * time.Hour
	cluster := func(name string, workers int, times []float64, memory float64) []pool {
		plain := release{sigma: 0.6, shared: 260 * mib, private: 262 * mib}
		base := pool{hosts: 4, workers: workers, rate: 3 * float64(workers), limit: float64(workers) * 512 * mib}

		web, yjit := base, base
		web.name, web.labels = name+"-web", []string{"job", "discourse", "cluster", name, "task_group", "web"}
		web.releases = []release{plain.from(longAgo), plain.from(began)}

		fast := plain.from(began)
		fast.time, fast.jit = times, &jit{code: 19 * mib, metadata: 27 * mib}
		fast.private += memory * plain.hostMemory(workers) / float64(workers)
		yjit.name, yjit.labels = name+"-yjit", []string{"job", "discourse", "cluster", name, "task_group", "web-yjit"}
		yjit.releases = []release{fast}
		return []pool{web, yjit}
	}
	return Scenario{Name: "discourse", fleet: fleet{
		history: -began + 10*time.Minute, trough: -8 * time.Hour, swing: 0.25,
		routes: []route{
			{"topics#show", 0.38, 0.090, 0.038},
			{"list#latest", 0.27, 0.060, 0.034},
			{"other#other", 0.2, 0.024, 0.012},
			{"categories#categories_and_latest", 0.09, 0.105, 0.045},
			{"users#show", 0.05, 0.140, 0.052},
			{"list#top", 0.01, 0.072, 0.061},
		},
		pools: append(
			cluster("free", 6, []float64{1 - 0.158, 1 - 0.196, 0.87, 0.81, 0.98, 0.85}, 0.18),
			cluster("business", 10, []float64{1 - 0.129, 1 - 0.193, 0.88, 0.83, 0.98, 0.86}, 0.167)...),
		exporter: discourseMetrics, platform: nomadMetrics,
	}}
}

// isucon follows a 2022 practice run for that contest: one Puma host, moved from
// Ruby 3.1 to 3.2 with YJIT on in both. It used 10% less CPU and 5% less memory,
// far less in the workers, and scored 4.8% more, which is played as throughput.
func isucon() Scenario {
	const workers = 4
	before := release{
		at: longAgo, ruby: "3.1.2", jit: &jit{code: 9 * mib, codeLimit: 256 * mib},
		sigma: 0.5, shared: 40 * mib, private: 330 * mib, beside: 1300 * mib,
	}
	after := before.from(deployed)
	after.ruby, after.jit = "3.2.0", &jit{code: 6 * mib, codeLimit: 64 * mib}
	after.traffic, after.time = 0.048, uniform(4, 0.9/1.048)
	after.private = 120 * mib
	after.beside += 0.95*before.hostMemory(workers) - after.hostMemory(workers) // the database takes up the slack

	f := beforeAndAfter(0.1, pool{
		name: "isu", labels: []string{"job", "isucon", "namespace", "isucon"},
		hosts: 1, workers: workers, rate: 120, limit: 3800 * mib, releases: []release{before, after},
	})
	f.routes = []route{
		{"POST /api/condition/:id", 0.55, 0.006, 0.005},
		{"GET /api/isu/:id/graph", 0.2, 0.019, 0.011},
		{"GET /api/isu", 0.15, 0.011, 0.014},
		{"GET /api/trend", 0.1, 0.028, 0.032},
	}
	f.exporter, f.platform = probe{}.metrics, cadvisorMetrics
	return Scenario{Name: "isucon", Deploy: true, fleet: f}
}

// akatsuki follows Akatsuki Games' move to Ruby 4.0, YJIT and reforking all at
// once: the mean fell 28%, p90 32% and memory 30%, with a rare segfault. The
// routes' gains and the narrower spread were solved for, to give those two times.
func akatsuki() Scenario {
	const workers = 6
	before := release{at: longAgo, ruby: "3.4.7", sigma: 0.55, shared: 300 * mib, private: 420 * mib, mold: true}
	after := before.from(deployed)
	after.ruby, after.jit = "4.0.0", &jit{code: 58 * mib, metadata: 96 * mib, limit: 256 * mib}
	after.time, after.sigma = []float64{0.742, 0.657, 0.594, 0.848}, 0.51
	after.reforkEvery, after.private = 28*time.Minute, 210*mib
	after.shared += 0.7*before.hostMemory(workers) - after.hostMemory(workers)

	f := beforeAndAfter(0.08, pool{
		name: "game", labels: []string{"job", "game-api"},
		hosts: 3, workers: workers, rate: 40, releases: []release{before, after},
		faults: map[int]fault{1: {crash: -25 * time.Minute}},
	})
	f.routes = []route{
		{"home#show", 0.4, 0.034, 0.012},
		{"quests#start", 0.27, 0.072, 0.02},
		{"quests#finish", 0.21, 0.11, 0.026},
		{"presents#index", 0.12, 0.018, 0.008},
	}
	f.exporter = probe{pss: true}.metrics
	return Scenario{Name: "akatsuki", Deploy: true, fleet: f}
}

// beforeAndAfter has a day of history before the hour before the deploy. The load
// is lowest between the two hours that are compared, so it is the same in both.
func beforeAndAfter(swing float64, p pool) fleet {
	return fleet{
		history: 25*time.Hour + 15*time.Minute - deployed, trough: deployed + 5*time.Minute, swing: swing,
		buckets: probeBuckets, pools: []pool{p},
	}
}

// badRollout is invented: the candidate is faster, but its JIT is out of memory,
// one host is leaking towards its limit and the others' workers keep crashing.
func badRollout() Scenario {
	const began = -2 * time.Hour
	plain := release{ruby: "3.4.8", sigma: 0.6, shared: 400 * mib, private: 700 * mib, mold: true}
	fast := plain.from(began)
	fast.jit = &jit{code: 52 * mib, metadata: 118 * mib, limit: 128 * mib}
	fast.time, fast.private = []float64{0.86, 0.84, 0.9, 0.88, 0.99}, plain.private+fast.jit.limit

	baseline, candidate := shop("interp", 4, plain.from(longAgo), plain.from(began)), shop("yjit", 4, fast)
	candidate.faults = map[int]fault{
		0: {crash: -96 * time.Minute, crashEvery: 19 * time.Minute},
		1: {crash: -83 * time.Minute, crashEvery: 26 * time.Minute},
		2: {leak: 85 * mib},
		3: {crash: -71 * time.Minute, crashEvery: 22 * time.Minute},
	}
	return Scenario{Name: "bad-rollout", fleet: fleet{
		history: -began + 10*time.Minute, trough: -4 * time.Hour, swing: 0.2,
		routes: shopRoutes, buckets: probeBuckets, pools: []pool{baseline, candidate},
		exporter: probe{pss: true}.metrics, platform: cadvisorMetrics,
	}}
}

// arms is invented, and says nothing of the real JITs: against the interpreter, YJIT
// takes 25% less time for 10% more memory, and ZJIT 12% less for 6% more.
func arms() Scenario {
	const began, hosts = -90 * time.Minute, 5
	plain := release{at: began, ruby: "4.0.0", sigma: 0.6, shared: 400 * mib, private: 700 * mib, mold: true}
	pools := []pool{shop("interp", hosts, plain.from(longAgo), plain)}
	for _, arm := range []struct {
		name         string
		time, memory float64
	}{{"yjit", 0.75, 0.10}, {"zjit", 0.88, 0.06}} {
		r, extra := plain, arm.memory*plain.hostMemory(shopWorkers)/shopWorkers
		r.time, r.private = uniform(len(shopRoutes), arm.time), plain.private+extra
		r.jit = &jit{name: arm.name, code: extra / 3, metadata: extra * 2 / 3, limit: 128 * mib}
		pools = append(pools, shop(arm.name, hosts, r))
	}
	return Scenario{Name: "arms", Arms: "variant", fleet: fleet{
		history: -began + 10*time.Minute, trough: -4 * time.Hour, swing: 0.2,
		routes: shopRoutes, buckets: probeBuckets, pools: pools,
		exporter: probe{pss: true}.metrics, platform: cadvisorMetrics,
	}}
}

// luckyHost is invented: of two machines, the one that gets YJIT always took 20% less
// time, and the JIT adds nothing to that. Only their history tells the two causes apart.
func luckyHost() Scenario {
	const switched = -2 * time.Hour
	plain := release{
		ruby: "3.4.8", sigma: 0.6, shared: 400 * mib, private: 700 * mib, mold: true, labels: []string{"variant", "interp"},
	}
	compiled := plain.from(switched)
	compiled.jit = &jit{code: 24 * mib, metadata: 46 * mib, limit: 128 * mib}
	compiled.labels, compiled.private = []string{"variant", "yjit"}, plain.private+70*mib
	machine := func(name string, offset float64, then release) pool {
		return pool{
			name: name, labels: []string{"job", "shop"}, hosts: 1, workers: shopWorkers, rate: 40, offset: offset,
			releases: []release{plain.from(longAgo), then},
		}
	}
	return Scenario{Name: "lucky-host", fleet: fleet{
		history: -switched + 3*time.Hour, trough: -6 * time.Hour, swing: 0.2, routes: shopRoutes, buckets: probeBuckets,
		pools:    []pool{machine("shop-a", 0, plain.from(switched)), machine("shop-b", -0.2, compiled)},
		exporter: probe{pss: true}.metrics,
	}}
}

// oneGroup is invented: an application with YJIT on everywhere, as Rails has it by default. One host leaks
// towards its limit, and a worker of another crashed some hours ago.
func oneGroup() Scenario {
	r := release{at: -4 * time.Hour, ruby: "3.4.8", sigma: 0.6, shared: 400 * mib, private: 770 * mib, mold: true}
	r.jit = &jit{code: 24 * mib, metadata: 46 * mib, limit: 128 * mib}
	all := shop("web", 6, r)
	all.labels = all.labels[:4] // there is no variant
	all.faults = map[int]fault{1: {crash: -150 * time.Minute}, 4: {leak: 70 * mib}}
	return Scenario{Name: "one-group", fleet: fleet{
		history: 3 * time.Hour, trough: -8 * time.Hour, swing: 0.2,
		routes: shopRoutes, buckets: probeBuckets, pools: []pool{all},
		exporter: probe{pss: true}.metrics, platform: cadvisorMetrics,
	}}
}

// rolledOut is invented: YJIT takes 20% less Ruby time on half of the hosts, and then the others get it too.
func rolledOut() Scenario {
	const began, ended = -3 * time.Hour, -45 * time.Minute
	plain := release{
		ruby: "3.4.8", sigma: 0.6, shared: 400 * mib, private: 700 * mib, mold: true, labels: []string{"variant", "interp"},
	}
	fast := plain
	fast.jit, fast.labels = &jit{code: 24 * mib, metadata: 46 * mib, limit: 128 * mib}, []string{"variant", "yjit"}
	fast.time, fast.private = uniform(len(shopRoutes), 0.8), plain.private+70*mib
	first, rest := shop("a", 4, fast.from(began)), shop("b", 4, plain.from(began), fast.from(ended))
	first.labels, rest.labels = first.labels[:4], rest.labels[:4] // a release has the variant
	return Scenario{Name: "rolled-out", fleet: fleet{
		history: -began + 10*time.Minute, trough: -8 * time.Hour, swing: 0.2,
		routes: shopRoutes, buckets: probeBuckets, pools: []pool{first, rest},
		exporter: probe{pss: true}.metrics, platform: cadvisorMetrics,
	}}
}

const shopWorkers = 4

var shopRoutes = []route{
	{"products#show", 0.42, 0.048, 0.016},
	{"search#index", 0.24, 0.085, 0.044},
	{"carts#update", 0.18, 0.031, 0.019},
	{"orders#create", 0.06, 0.12, 0.095},
	{"images#resize", 0.1, 0.066, 0.004},
}

// shop returns one side of an application on Kubernetes.
func shop(variant string, hosts int, releases ...release) pool {
	return pool{
		name: "shop-" + variant, labels: []string{"job", "shop", "namespace", "shop", "variant", variant},
		hosts: hosts, workers: shopWorkers, rate: 25, limit: 5120 * mib, releases: releases,
	}
}

// Sized returns a healthy rollout of any size, for benchmarks: half of the hosts
// have YJIT and are 15% faster. Routes are as popular as Zipf's law has it. If
// lifetime is not 0, each pod is replaced by another when it is that old.
func Sized(hosts, routes int, history, lifetime time.Duration) Scenario {
	plain := release{at: longAgo - history, ruby: "3.4.8", sigma: 0.6, shared: 400 * mib, private: 700 * mib}
	fast := plain
	fast.jit = &jit{code: 24 * mib, metadata: 46 * mib, limit: 128 * mib}
	fast.time, fast.private = uniform(routes, 0.85), plain.private+fast.jit.code+fast.jit.metadata

	f := fleet{
		history: history, swing: 0.2,
		buckets:  []float64{.005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10}, // the client libraries' default
		pools:    []pool{shop("interp", hosts/2, plain), shop("yjit", hosts-hosts/2, fast)},
		exporter: probe{pss: true}.metrics, platform: cadvisorMetrics,
	}
	f.pools[0].lifetime, f.pools[1].lifetime = lifetime, lifetime
	harmonic := 0.0
	for rank := range routes {
		harmonic += 1 / float64(rank+1)
	}
	for rank := range routes {
		share, ruby := 1/float64(rank+1)/harmonic, 0.02+0.015*float64(rank%7)
		f.routes = append(f.routes, route{fmt.Sprintf("pages%03d#show", rank), share, ruby, ruby / 3})
	}
	return Scenario{Name: fmt.Sprintf("%d hosts, %d routes", hosts, routes), fleet: f}
}

func uniform(n int, value float64) []float64 { return slices.Repeat([]float64{value}, n) }
