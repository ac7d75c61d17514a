// Package query is the only code that writes PromQL or talks to Prometheus.
// Connect names a server, Discover works out what it holds, and the Poller that
// Discover returns keeps a model.Snapshot of it up to date.
package query

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/query/internal/promapi"
	"jitdash/query/internal/promql"
)

// Server says how to reach a Prometheus API.
type Server struct {
	Address        string            // a URL, as typed or pasted
	HTTPConfigFile string            // authentication, in promtool's format
	Headers        []string          // each "Name: value"
	Timeout        time.Duration     // of each request; 10 s by default
	Transport      http.RoundTripper // replaces the network, if set
}

// Client is a connection to a server.
type Client struct{ api *promapi.Client }

// Connect checks the settings and returns a client. It sends nothing.
func Connect(s Server) (*Client, error) {
	api, err := promapi.New(promapi.Config{
		Address: s.Address, HTTPConfigFile: s.HTTPConfigFile, Headers: s.Headers,
		Timeout: cmp.Or(s.Timeout, 10*time.Second), Transport: s.Transport,
	})
	if err != nil {
		return nil, err
	}
	return &Client{api}, nil
}

// Name returns the server's address without credentials.
func (c *Client) Name() string { return c.api.Name() }

// Version returns the version of Prometheus that the server claims to be.
func (c *Client) Version(ctx context.Context) (string, error) { return c.api.Version(ctx) }

const (
	maxInFlight = 4
	// maxQueryText keeps a query, with its URL encoding, under VictoriaMetrics's 16 KiB.
	maxQueryText = 12 << 10
)

// span is the evaluation times of a query. It is an instant if step is 0.
type span struct {
	first, last time.Time
	step        time.Duration
}

func instant(at time.Time) span { return span{last: at} }

// answer holds the series of each of several expressions.
type answer struct {
	series  [][]promapi.Series
	partial string
}

// union answers several expressions with one query. When the server finds that
// too large it asks for half the time, and at last for half the expressions.
func (c *Client) union(ctx context.Context, exprs []string, s span) (answer, error) {
	if len(exprs) == 0 {
		return answer{}, nil
	}
	text, half := promql.Union(exprs), len(exprs)/2
	if len(text) > maxQueryText && half > 0 {
		return c.unionInParts(ctx, exprs[:half], exprs[half:], s)
	}
	var result promapi.Result
	var err error
	if s.step == 0 {
		result, err = c.api.Query(ctx, text, s.last)
	} else {
		result, err = c.api.QueryRange(ctx, text, s.first, s.last, s.step)
	}
	if promapi.Is(err, promapi.TooLarge) {
		if s.step > 0 && s.last.After(s.first) {
			return c.unionInHalves(ctx, exprs, s)
		} else if half > 0 {
			return c.unionInParts(ctx, exprs[:half], exprs[half:], s)
		}
	}
	a := answer{series: make([][]promapi.Series, len(exprs)), partial: result.Partial}
	for _, series := range result.Series {
		if i, err := strconv.Atoi(series.Labels[promql.TagLabel]); err == nil && i >= 0 && i < len(exprs) {
			delete(series.Labels, promql.TagLabel)
			delete(series.Labels, "__name__")
			a.series[i] = append(a.series[i], series)
		}
	}
	return a, err
}

func (c *Client) unionInParts(ctx context.Context, head, tail []string, s span) (answer, error) {
	a, err := c.union(ctx, head, s)
	if err != nil {
		return a, err
	}
	b, err := c.union(ctx, tail, s)
	return answer{append(a.series, b.series...), cmp.Or(a.partial, b.partial)}, err
}

func (c *Client) unionInHalves(ctx context.Context, exprs []string, s span) (answer, error) {
	middle := s.first.Add(s.last.Sub(s.first) / s.step / 2 * s.step)
	a, err := c.union(ctx, exprs, span{s.first, middle, s.step})
	if err != nil {
		return a, err
	}
	b, err := c.union(ctx, exprs, span{middle.Add(s.step), s.last, s.step})
	if err != nil {
		return b, err
	}
	for i := range a.series {
		a.series[i] = append(a.series[i], b.series[i]...)
	}
	a.partial = cmp.Or(a.partial, b.partial)
	return a, nil
}

// survey gathers the questions of one round of discovery, so that they cost one
// round trip and a few queries however many there are.
type survey struct {
	exprs    []string
	handlers []func([]promapi.Series)
}

func (s *survey) ask(expr string, handle func([]promapi.Series)) {
	s.exprs, s.handlers = append(s.exprs, expr), append(s.handlers, handle)
}

// run calls the handlers in the order in which they were added. A choice made on
// part of the data could outlast the fault, so a partial reply is an error.
func (s *survey) run(ctx context.Context, c *Client, when span) error {
	size := max(1, (len(s.exprs)+maxInFlight-1)/maxInFlight)
	replies := make([][]promapi.Series, len(s.exprs))
	group, ctx := errgroup.WithContext(ctx)
	for from := 0; from < len(s.exprs); from += size {
		group.Go(func() error {
			a, err := c.union(ctx, s.exprs[from:min(from+size, len(s.exprs))], when)
			if err != nil {
				return err
			}
			copy(replies[from:], a.series)
			return partialError(a.partial)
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

func partialError(reason string) error {
	if reason == "" {
		return nil
	}
	return &promapi.Error{Kind: promapi.Failed, Summary: "partial response: " + reason}
}
