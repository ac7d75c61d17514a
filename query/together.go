package query

import (
	"context"
	"slices"

	"jitdash/query/internal/terms"
)

// togetherSteps is the most steps for which batches travel together: those that a poll reads with a new step.
const togetherSteps = reread + 2

// askTogether asks for all the batches of a small request in one query, and returns the rest of the request, which
// stores the answer. If the server refuses any of it, the rest is the whole, so that the fault is told of its batch.
func (f *fetcher) askTogether(ctx context.Context, r request, out *outcome) (rest request, err error) {
	if r.steps.Steps() > togetherSteps || f.fleetSize() > largeFleet || len(f.incomplete) > 0 {
		return r, nil
	}
	isExtra := func(t terms.Term) bool { return t.Batch.IsExtra() }
	union := slices.DeleteFunc(slices.Concat(f.pack(r, false)...), isExtra)
	if len(union) == 0 {
		return r, nil
	}
	a, _, err := f.ask(ctx, union, r)
	if err != nil && isServerFault(err) {
		return r, err
	} else if whole := err == nil && a.Partial == ""; !whole {
		return r, nil
	}
	rest = r
	rest.terms = slices.DeleteFunc(slices.Clone(r.terms), func(t terms.Term) bool { return !isExtra(t) })
	rest.clear = func() {
		r.clear()
		f.store(union, a, r.steps, out)
	}
	return rest, nil
}
