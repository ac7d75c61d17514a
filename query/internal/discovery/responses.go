package discovery

import (
	"slices"

	"jitdash/query/internal/plan"
	"jitdash/query/internal/promql"
)

const httpStatus = "[1-5].."

// askResponses finds which of the profile's ways to tell an error the application has the labels for.
// One that has none must not pass for one with no errors.
func (b *binder) askResponses() {
	described, r := b.Workload.Responses, &b.Responses
	metric, own := b.ResponseCounter().Metric(plan.Count), b.Own()
	if described.Metric != "" {
		own = nil
	}
	for _, errors := range slices.Concat([]promql.Matchers{described.Errors}, described.OtherErrors) {
		errors = errors.Rename(b.ServerName)
		if len(errors) == 0 && described.Failures == "" {
			continue
		}
		b.askExample(metric, slices.Concat(own, promql.Present(errors.Names()...)), func(example plan.Labels) {
			r.Example = example
			if len(errors) > 0 {
				r.Errors = append(r.Errors, errors)
			}
			r.ByRoute = r.ByRoute || slices.ContainsFunc(b.RouteLabels(), example.Has)
		})
	}
	for _, label := range b.ServerNames(described.Status...) {
		b.askExample(metric, slices.Concat(own, promql.Matching(label, httpStatus)), func(plan.Labels) {
			if r.Status == "" {
				r.Status = label
			}
			if b.ServerName(described.Required) == label {
				r.MustHave = []string{label}
			}
		})
	}
	// The counter may have no series until the first error, so it is enough that the server knows it.
	if name := b.Metric(described.RouteErrors); described.RouteErrors != "" && b.metrics.Has(name) {
		r.RouteErrors, r.ByRoute = name, true
	}
}

// statusOfTimings returns the first of the profile's labels for a status that all the timers behind a time have.
func (b *binder) statusOfTimings(examples []plan.Labels) string {
	for _, label := range b.ServerNames(b.Workload.Responses.Status...) {
		if len(examples) > 0 && !slices.ContainsFunc(examples, func(l plan.Labels) bool { return !l.Has(label) }) {
			return label
		}
	}
	return ""
}
