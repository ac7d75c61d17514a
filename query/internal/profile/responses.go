package profile

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"jitdash/query/internal/promql"
)

// rackHijack is the status that a Rack application returns when it has taken over the socket.
const rackHijack = "-1"

// Responses describes the count of requests by outcome.
type Responses struct {
	Metric string          `yaml:"metric"` // by default the count of total time
	Match  promql.Matchers `yaml:"match"`
	Errors promql.Matchers `yaml:"errors"`
	// OtherErrors are further series that are errors. Each counts only where its labels exist.
	OtherErrors []promql.Matchers `yaml:"other_errors"`
	// Untimed series are errors as far as more responses are counted than timed. The rest are hijacked sockets.
	Untimed     promql.Matchers `yaml:"untimed"`
	Hijacked    string          `yaml:"hijacked"`     // a status that is no error unless other_errors or untimed says so
	Failures    string          `yaml:"failures"`     // a counter of further errors
	RouteErrors string          `yaml:"route_errors"` // a counter of the same errors, by route
	Status      []string        `yaml:"status"`       // labels that say how a request ended; by default that of errors

	// Required is the label of the HTTP status, without which a response is an error.
	Required string `yaml:"-"`
}

// complete fills in the defaults. If the errors are the 5xx of an HTTP status, so is whatever is no known status.
func (r *Responses) complete() {
	if len(r.Status) == 0 {
		r.Status = r.Errors.Names()
	}
	if len(r.Errors) != 1 || r.Errors[0].Matches("200") || !r.Errors[0].Matches("500") && !r.Errors[0].Matches("5xx") {
		return
	}
	label, usual := r.Errors[0].Name, "[1-4].."
	r.Required = label
	for code := 100; code < 600; code++ {
		matches := slices.ContainsFunc([]string{fmt.Sprint(code), fmt.Sprint(code/100, "xx")}, r.Errors[0].Matches)
		if matches != (code >= 500) {
			return // the profile has a list of its own
		}
	}
	usual += "|" + regexp.QuoteMeta(cmp.Or(r.Hijacked, rackHijack))
	r.Errors = promql.NotMatching(label, usual+"|") // an empty status is counted apart
}
