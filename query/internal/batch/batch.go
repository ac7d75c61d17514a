// Package batch answers many PromQL expressions with few queries.
package batch

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/read/promapi"
	"jitdash/query/internal/promql"
)

const (
	// MaxInFlight is how many queries a server is asked at once.
	MaxInFlight = 4
	// maxQueryText keeps a query, with its URL encoding, under VictoriaMetrics's 16 KiB.
	maxQueryText = 12 << 10
)

// Times are the evaluation times of a query. With no Step, it is an instant query at Last.
type Times struct {
	First, Last time.Time
	Step        time.Duration
}

// Answer holds the series of each of several expressions.
type Answer struct {
	Series  [][]promapi.Series
	Partial string // the server's reason, if part of the data is missing
}

// Query answers several expressions with one query. When the server finds that
// too large it asks for half the time, and at last for half the expressions.
func Query(ctx context.Context, api *promapi.Client, exprs []string, at Times) (Answer, error) {
	text := promql.Union(exprs)
	if len(text) > maxQueryText && len(exprs) > 1 {
		return halveExpressions(ctx, api, exprs, at)
	}
	var result promapi.Result
	var err error
	if at.Step == 0 {
		result, err = api.Query(ctx, text, at.Last)
	} else {
		result, err = api.QueryRange(ctx, text, at.First, at.Last, at.Step)
	}
	if tooLarge := promapi.Is(err, promapi.TooLarge); tooLarge && at.Step > 0 && at.Last.After(at.First) {
		return halveTimes(ctx, api, exprs, at)
	} else if tooLarge && len(exprs) > 1 {
		return halveExpressions(ctx, api, exprs, at)
	}
	a := Answer{make([][]promapi.Series, len(exprs)), result.Partial}
	for _, series := range result.Series {
		if i, err := strconv.Atoi(series.Labels[promql.TagLabel]); err == nil && i >= 0 && i < len(exprs) {
			delete(series.Labels, promql.TagLabel)
			delete(series.Labels, "__name__")
			a.Series[i] = append(a.Series[i], series)
		}
	}
	return a, err
}

func halveExpressions(ctx context.Context, api *promapi.Client, exprs []string, at Times) (Answer, error) {
	a, err := Query(ctx, api, exprs[:len(exprs)/2], at)
	if err != nil {
		return a, err
	}
	b, err := Query(ctx, api, exprs[len(exprs)/2:], at)
	return Answer{append(a.Series, b.Series...), cmp.Or(a.Partial, b.Partial)}, err
}

func halveTimes(ctx context.Context, api *promapi.Client, exprs []string, at Times) (Answer, error) {
	middle := at.First.Add(at.Last.Sub(at.First) / at.Step / 2 * at.Step)
	a, err := Query(ctx, api, exprs, Times{at.First, middle, at.Step})
	if err != nil {
		return a, err
	}
	b, err := Query(ctx, api, exprs, Times{middle.Add(at.Step), at.Last, at.Step})
	for i := range b.Series {
		a.Series[i] = append(a.Series[i], b.Series[i]...)
	}
	return Answer{a.Series, cmp.Or(a.Partial, b.Partial)}, err
}

// Survey gathers questions, so that they cost one round trip and a few queries however many there are.
type Survey struct {
	exprs    []string
	handlers []func([]promapi.Series)
}

// Ask adds a question.
func (s *Survey) Ask(expr string, handle func([]promapi.Series)) {
	s.exprs, s.handlers = append(s.exprs, expr), append(s.handlers, handle)
}

// AskEach adds a question whose series are handled one by one.
func (s *Survey) AskEach(expr string, handle func(promapi.Series)) {
	s.Ask(expr, func(found []promapi.Series) {
		for _, series := range found {
			handle(series)
		}
	})
}

// Run calls the handlers in the order in which they were added. A choice made on
// part of the data could outlast the fault, so a partial reply is an error.
func (s *Survey) Run(ctx context.Context, api *promapi.Client, at Times) error {
	size := max(1, (len(s.exprs)+MaxInFlight-1)/MaxInFlight)
	replies := make([][]promapi.Series, len(s.exprs))
	group, ctx := errgroup.WithContext(ctx)
	for from := 0; from < len(s.exprs); from += size {
		group.Go(func() error {
			a, err := Query(ctx, api, s.exprs[from:min(from+size, len(s.exprs))], at)
			copy(replies[from:], a.Series)
			return cmp.Or(err, PartialError(a.Partial))
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, handle := range s.handlers {
		handle(replies[i])
	}
	return nil
}

// PartialError makes an error of the reason for a partial reply, if there is one.
func PartialError(reason string) error {
	if reason == "" {
		return nil
	}
	return &promapi.Error{Kind: promapi.Failed, Summary: "partial response: " + reason}
}

// Value returns the value of a series at an instant, or 0.
func Value(s promapi.Series) float64 {
	if len(s.Points) == 0 {
		return 0
	}
	return s.Points[0].Value
}
