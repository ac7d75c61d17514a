package promapi

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/prometheus/prometheus/promql/parser"
)

// QueryRange evaluates an expression at each step from start to end inclusive.
//
// A query frontend, such as Thanos's, moves both ends back to a multiple of the step, and so leaves out the newest
// samples. Its first reply that is not empty gives that away. It is then asked for the times that it would choose,
// with an offset that reads the samples of the times wanted.
func (c *Client) QueryRange(
	ctx context.Context, expr string, start, end time.Time, step time.Duration,
) (Result, error) {
	lag := time.Duration(start.UnixMilli()%step.Milliseconds()) * time.Millisecond
	if lag < time.Second || c.keepsTimes.Load() {
		return c.queryRange(ctx, expr, start, end, step)
	}
	if !c.movesTimes.Load() {
		result, err := c.queryRange(ctx, expr, start, end, step)
		if err != nil {
			return result, err
		}
		for ms := range result.times {
			c.keepsTimes.Store(*ms%step.Milliseconds() != 0)
			c.movesTimes.Store(*ms%step.Milliseconds() == 0)
			break
		}
		if c.keepsTimes.Load() {
			return result, nil
		}
	}
	result, err := c.queryRange(ctx, readLater(expr, lag), start.Add(-lag), end.Add(-lag), step)
	if Is(err, Invalid) && !c.movesTimes.Load() {
		return Result{}, nil // the first reply was empty, and the server is too old for a negative offset
	}
	for ms := range result.times {
		*ms += lag.Milliseconds()
	}
	return result, err
}

// readLater returns an expression that reads its samples some time after it is evaluated.
func readLater(expr string, by time.Duration) string {
	tree, err := parser.NewParser(parser.Options{}).ParseExpr(expr)
	if err != nil {
		return expr // the server will say what is wrong
	}
	parser.Inspect(tree, func(node parser.Node, _ []parser.Node) error {
		if selector, ok := node.(*parser.VectorSelector); ok {
			selector.OriginalOffset -= by
		}
		return nil
	})
	return tree.String()
}

// times yields the time of every sample.
func (r Result) times(yield func(ms *int64) bool) {
	for _, s := range r.Series {
		for i := range s.Points {
			if !yield(&s.Points[i].Time) {
				return
			}
		}
		for i := range s.Histograms {
			if !yield(&s.Histograms[i].Time) {
				return
			}
		}
	}
}

func (c *Client) queryRange(
	ctx context.Context, expr string, start, end time.Time, step time.Duration,
) (Result, error) {
	args := url.Values{
		"query": {expr}, "start": {seconds(start)}, "end": {seconds(end)},
		"step": {strconv.FormatFloat(step.Seconds(), 'f', -1, 64)},
	}
	r, err := c.uncached(ctx, "query_range", args)
	return r.Result, err
}

// uncached sends a query with the two parameters that VictoriaMetrics needs to answer as Prometheus does. Without
// nocache it moves the steps, and serves steps that are read again from its cache. Without latency_offset it
// overwrites the last 30 seconds with older values. Behind a proxy it cannot be told from other servers. Most
// ignore the parameters, but Google's refuses them.
func (c *Client) uncached(ctx context.Context, endpoint string, args url.Values) (reply, error) {
	if !c.strict.Load() {
		args.Set("nocache", "1")
		args.Set("latency_offset", "1ms") // it refuses 0
		r, err := c.call(ctx, http.MethodPost, endpoint, args)
		if e, ok := errors.AsType[*Error](err); !ok || e.status != http.StatusBadRequest || e.Kind == TooLarge {
			return r, err
		}
		args.Del("nocache")
		args.Del("latency_offset")
	}
	r, err := c.call(ctx, http.MethodPost, endpoint, args)
	if err == nil {
		c.strict.Store(true)
	}
	return r, err
}
