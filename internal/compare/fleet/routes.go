package fleet

import (
	"regexp"
	"slices"
	"strings"
)

// OtherRoutes is the route into which junk is folded, such as a scanner's paths.
const OtherRoutes = "(other routes)"

// LeftOut is why a route is shown and does not decide. The values are those of the JSON report.
type LeftOut string

// The reasons.
const (
	HealthCheck LeftOut = "health_check" // or a scrape of the metrics
	Stream      LeftOut = "stream"       // or a long poll
	Ignored     LeftOut = "ignored"      // by the user
)

const (
	streamSeconds = 5   // a route's mean time, from which it may be holding connections open
	pollSeconds   = 2   // or from which it may be, if it swamps the quicker routes
	swampFactor   = 4   // times their seconds
	streamFactor  = 20  // times the mean of the quicker routes
	reportSeconds = 20  // up to which it may as well be slow work, as it is if the candidate has made it slower
	scrapeRate    = 0.5 // a second on each host, up to which a route named metrics is the scrapes'
)

// A route is named by a path, a controller and an action, or a span: "/up", "rails/health#show", "GET /healthz".
// The whole name must fit, so that health_records#index and /users/up are an application's own.
var healthCheck, metricsScrape = routePattern(`up|ping|heartbeat|okcomputer([/#]\w+)*|srv/status|lb_?check|` +
	`health(z|[-_]?checks?)?|(health[-_]check/)health[-_]check|readyz?|readiness|livez|liveness|healthy`),
	routePattern(`metrics`)

// healthAction is a health check in a controller that has other work too.
var healthAction = regexp.MustCompile(`(?i)#(health_?check|healthz|readyz|livez|readiness|liveness)$|` +
	`^(application|home|pages|status|monitoring|system)(controller)?#(health|ping|up|heartbeat)$`)

func routePattern(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^((get|head) )?/?((rails|api|v\d|internal|system|-|_|\.well-known)(/|::))*_?(` + names +
		`)(controller)?([/#](show|index|check|up|ping|status|health|live|ready|liveness|readiness|startup|db|all))?` +
		`/?(\.json|\(\.:format\))?$`)
}

// RouteProfile is what LeaveOut needs to know of a route.
type RouteProfile struct {
	Name              string
	Requests, Seconds float64 // of the baseline
	Waited            float64 // the share of those seconds that is known to be spent outside Ruby, or NaN
	Slowed            bool    // the candidate surely takes much longer over it
}

// LeaveOut finds the routes that must not decide, among those that were served in so many seconds of
// host time. Jobs are left out only by the user, who may write * for any text.
func LeaveOut(routes []RouteProfile, hostSeconds float64, jobs bool, ignored []string) map[string]LeftOut {
	left := map[string]LeftOut{}
	var quickRequests, quickSeconds float64
	for _, r := range routes {
		scraped := metricsScrape.MatchString(r.Name) && !(r.Requests > scrapeRate*hostSeconds)
		switch {
		case slices.ContainsFunc(ignored, func(pattern string) bool { return MatchesRoute(pattern, r.Name) }):
			left[r.Name] = Ignored
		case !jobs && (scraped || healthCheck.MatchString(r.Name) || healthAction.MatchString(r.Name)):
			left[r.Name] = HealthCheck
		case r.Seconds < pollSeconds*r.Requests:
			quickRequests, quickSeconds = quickRequests+r.Requests, quickSeconds+r.Seconds
		}
	}
	for _, r := range routes {
		// A report that divides its time between Ruby and the database is at work, however long it takes.
		working := r.Waited > 0.1 && r.Waited < 0.9 || r.Slowed && r.Seconds < reportSeconds*r.Requests
		mean, swamps := r.Seconds/r.Requests, r.Seconds >= swampFactor*quickSeconds
		long := mean >= streamFactor*quickSeconds/quickRequests && (mean >= streamSeconds || mean >= pollSeconds && swamps)
		if !jobs && long && !working && left[r.Name] == "" && r.Name != "" {
			left[r.Name] = Stream
		}
	}
	return left
}

// MatchesRoute reports whether a route fits a pattern, in which * stands for any text.
func MatchesRoute(pattern, route string) bool {
	if route == "" || !strings.Contains(pattern, "*") {
		return route != "" && pattern == route
	}
	expr := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")), `\*`, ".*")
	return regexp.MustCompile("(?s)^" + expr + "$").MatchString(route)
}
