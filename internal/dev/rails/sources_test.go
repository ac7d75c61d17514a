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
	past string // the SOURCE of a command that looks back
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

	// Pages have no past, but for the file in which one jitdash keeps what it scrapes.
	a.start("jitdash report " + pagesOf(servers) + " --scrape-interval 1s --duration 30m --record pages.om.gz" + timing)
	return []source{{"Prometheus", prometheus}, {"pages", "pages.om.gz"}}
}

func pagesOf(servers []*server) string {
	var pages []string
	for _, s := range servers {
		pages = append(pages, s.address+"/metrics")
	}
	return strings.Join(pages, " ")
}
