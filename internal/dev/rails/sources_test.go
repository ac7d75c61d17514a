//go:build integration

package rails

import (
	"fmt"
	"strings"

	"jitdash/internal/dev/testserver"
)

// timing makes jitdash judge a test's few seconds.
const timing = " --step 2s --warmup 0"

// source is a way in which jitdash gets to see some servers.
type source struct {
	name string
	// live is the SOURCE of a command that watches them from now on, and past that of one that looks back.
	live, past string
}

// watch begins to scrape the servers in every way.
func (a *app) watch(servers []*server) []source {
	a.t.Helper()
	var targets []string
	for _, s := range servers {
		targets = append(targets, s.address)
	}
	config := fmt.Sprintf("scrape_configs: [{job_name: shop, scrape_interval: 1s, authorization: {credentials: %s}, "+
		"static_configs: [{targets: ['%s']}]}]", token, strings.Join(targets, "', '"))
	prometheus := testserver.Configure(a.t, testserver.Prometheus3, config).URL
	return []source{{"Prometheus", prometheus, prometheus}}
}
