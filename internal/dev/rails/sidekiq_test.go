//go:build integration

package rails

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var jobTime = regexp.MustCompile(`job took (\S+)\n`)

func (a *app) startRedis() {
	a.t.Helper()
	redis := a.serve(`redis-server --bind 127.0.0.1 --port $PORT --save ""`)
	redis.until(func() bool { return strings.Contains(redis.output(), "Ready to accept") })
	a.env = append(a.env, "REDIS_URL=redis://"+redis.address)
}

func TestSidekiq(t *testing.T) {
	r := &rollout{app: probedApp(t)}
	r.startRedis()
	web := r.serve("puma", "WEB_CONCURRENCY=0")
	command := strings.TrimSpace(strings.Replace(snippet(t, "sidekiq"), "9394", "$PORT", 1))
	for i := range 4 {
		r.hosts = append(r.hosts, r.serve(fmt.Sprint(command, " -c 1 -q host", i), jitOf(i)))
	}
	web.expect(map[string]float64{served: 0})

	timings := func(host *server) [][]string { return jobTime.FindAllStringSubmatch(host.output(), -1) }
	var rounds, jobs int
	// A round gives each host two jobs, and waits for them. The flaky job is a third, which fails.
	round := func(flaky bool) {
		query := ""
		if rounds, jobs = rounds+1, jobs+2; flaky {
			query, jobs = "&flaky=1", jobs+1
		}
		for i := range r.hosts {
			web.get(fmt.Sprint("/enqueue?queue=host", i, query))
		}
		for _, host := range r.hosts {
			host.until(func() bool { return len(timings(host)) == jobs })
		}
	}
	for i := range 15 {
		round(i == 0)
	}
	warm := jobs
	for _, host := range r.hosts {
		host.expect(map[string]float64{"jobs_total": float64(warm)})
	}
	r.begin()
	r.measure(func() { round(jobs == warm) })
	for i, host := range r.hosts {
		host.expect(map[string]float64{
			"jobs_total": float64(jobs),
			`job_duration_seconds_count{job_class="IndexJob"}`: float64(rounds),
			`job_cpu_seconds_count{job_class="ReportWorker"}`:  float64(rounds),
			`job_errors_total{job_class="FlakyJob"}`:           2,
			"job_errors_total":                                 2,
		})
		group := &r.truth[i%2]
		group.errors++
		for _, found := range timings(host)[warm:] {
			seconds, err := strconv.ParseFloat(found[1], 64)
			must(t, err)
			group.count, group.seconds = group.count+1, group.seconds+seconds
		}
	}
	r.check("route_errors")
}
