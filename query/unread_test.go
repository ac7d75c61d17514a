package query

import (
	"strings"
	"testing"

	"jitdash/internal/dev/fixture"
)

func TestRequestsThatLackTheirLabelsAreUnread(t *testing.T) {
	const (
		spans   = "summary traces_span_metrics_duration_milliseconds"
		otel    = "summary http_server_request_duration_seconds"
		proxy   = "summary kamal_proxy_http_request_duration_seconds"
		gitlab  = "summary gitlab_transaction_duration_seconds"
		served  = spans + `{service_name="shop",span_name="$controller",span_kind="SPAN_KIND_SERVER"} total`
		target  = "\ntarget " + usualTarget + "\n"
		inSpans = target + served + "\n"
		spilled = `{otel_metric_overflow="true"} total only=app-4`
	)
	for name, c := range map[string]struct {
		page   string
		unread bool
	}{
		"an overflow of spans":   {inSpans + spans + spilled, true},
		"an overflow in the SDK": {target + otel + `{http_request_method="GET"} total` + "\n" + otel + spilled, true},
		"without host or group":  {inSpans + `target job="shop"` + "\n" + spans + spilled, true},
		"a span without a name":  {inSpans + spans + `{span_kind="SPAN_KIND_SERVER"} total only=app-4`, true},

		"client spans":      {inSpans + spans + `{span_kind="SPAN_KIND_CLIENT"} total only=app-4`, false},
		"another job":       {inSpans + `target job="blog"` + "\n" + spans + spilled, false},
		"another service":   {inSpans + spans + `{service_name="blog"} total only=app-4`, false},
		"a host of no side": {inSpans + `target job="shop",instance="cron"` + "\n" + spans + spilled, false},
		"a proxy's unknown hosts": {
			target + proxy + `{service="shop"} total` + "\n" + proxy + `{status="404"} total`, false},
		"GitLab's middleware": {
			target + gitlab + `{controller="a",action="b"} total` + "\n" + gitlab + `{feature_category="x"} total`, false},
	} {
		found := checkOf(compare(t, named("stable", "canary").Store(fixture.Parse(t, c.page)), Options{}), "queries")
		if found.Standing.Blocks() != c.unread || strings.Contains(found.Text, "could not be read") != c.unread {
			t.Errorf("%s: %s %s", name, found.Standing, found.Text)
		}
	}
}
