package terms

import (
	"cmp"
	"slices"
	"strings"

	"jitdash/internal/compare/fleet"
	"jitdash/query/internal/plan"
)

// Origins says how each measure is obtained, with its terms as they would be for a whole window.
func (w Writer) Origins(window fleet.Span) map[string]fleet.Origin {
	masked, remark := window, ""
	if w.TooManyWarmups(window) {
		masked, remark = fleet.Span{}, " # less each host's warm-up; there are too many to list"
	}
	terms := w.RouteRound(window, masked)
	for i, t := range terms {
		if t.Batch != externalBatch && t.Batch != extraBatch {
			terms[i].Expr += remark
		}
	}
	terms = append(w.HostRound(), terms...)
	origins := map[string]fleet.Origin{}
	for key, method := range methods(w.Plan) {
		origin := fleet.Origin{Method: method}
		for _, t := range terms {
			if slices.Contains(t.origins, key) {
				origin.Queries = append(origin.Queries, t.Expr)
			}
		}
		origins[key] = origin
	}
	return origins
}

func methods(p *plan.Plan) map[string]string {
	methods := map[string]string{string(fleet.Requests): "request count"}
	if p.Responses.Example != nil {
		name := p.ResponseCounter().Name
		methods[string(fleet.Responses)], methods[string(fleet.Errors)] = name, name
		if p.Responses.Status != "" {
			methods[fleet.StatusesKey] = name
		}
		if p.Responses.ByRoute {
			methods[fleet.RouteErrorsKey] = cmp.Or(p.Responses.RouteErrors, name)
		}
	}
	for m, t := range p.Timings {
		methods[string(m)] = timingMethod(t, p.Workload.Timing(m).Method)
		if t.Buckets.Native {
			methods[m.BucketsKey()] = "native histogram"
		} else if t.Buckets.Exists() {
			methods[m.BucketsKey()] = "buckets"
		}
		if t.Quantiles.Exists() {
			methods[m.QuantilesKey()] = "summary"
		}
	}
	for _, s := range p.Signals {
		if s.FirstValue || s.WholeHost && s.Key.Is(fleet.HostMemory) { // which cannot tell the halves apart
			continue
		}
		method, metric := s.Metric, " ("+s.Metric+")"
		unlabelled := map[fleet.Signal]string{fleet.PSS: "PSS", fleet.RSS: "RSS"}[fleet.Signal(s.Key)]
		if kind := cmp.Or(s.Kind, s.Cause, unlabelled); kind != "" {
			method = kind + metric
		}
		if earlier := methods[string(s.Key)]; earlier != "" {
			method = strings.TrimSuffix(earlier, metric) + ", " + method // a metric with several causes is named once
		}
		methods[string(s.Key)] = method
	}
	for _, m := range p.Options.Measures {
		methods[m.Key()] = "your PromQL"
	}
	return methods
}

func timingMethod(t plan.Timing, described string) string {
	switch {
	case described != "":
		return "sum/count of " + described
	case !t.Mean.Exists() && len(t.Totals) > 0:
		return "the processes' total, over all requests"
	case len(t.Minus) == 0:
		return "sum/count"
	}
	// A wait is called by the words of its name that total time's lacks: "sql".
	inTotal := func(word string) bool { return slices.Contains(words(t.Mean.Name), word) }
	var waits []string
	for _, wait := range t.Minus {
		waits = append(waits, strings.Join(slices.DeleteFunc(words(wait.Name), inTotal), " "))
	}
	return "sum/count of total less " + strings.Join(waits, " and ")
}

func words(metric string) []string {
	return strings.FieldsFunc(metric, func(r rune) bool { return strings.ContainsRune("_.:", r) })
}
