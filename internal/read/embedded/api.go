package embedded

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/promql"
)

const (
	// engineVersion is the Prometheus release whose PromQL engine is linked in.
	engineVersion = "3.16.0"
	// maxSteps is Prometheus's limit on a range query.
	maxSteps = 11_000
)

// ServeHTTP answers the calls of the Prometheus HTTP API that promapi makes, with
// times and steps in seconds.
func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	reply := s.answer(r)
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.status)
	w.Write(reply.body) //nolint:errcheck // a client that has left cannot be told
}

// Transport returns a way to reach the API without a socket. It ignores the
// scheme and host of a request.
func (s *Store) Transport() http.RoundTripper { return transport{s} }

type transport struct{ store *Store }

func (t transport) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.Body != nil {
		defer r.Body.Close()
	}
	reply := t.store.answer(r.Clone(r.Context()))
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{
		Status:        fmt.Sprint(reply.status, " ", http.StatusText(reply.status)),
		StatusCode:    reply.status,
		Header:        http.Header{"Content-Type": {"application/json"}},
		Body:          io.NopCloser(bytes.NewReader(reply.body)),
		ContentLength: int64(len(reply.body)),
		Request:       r,
	}, nil
}

func (s *Store) answer(r *http.Request) reply {
	if err := r.ParseForm(); err != nil {
		return badData(err)
	}
	p := &params{Values: r.Form}
	switch r.URL.Path {
	case "/api/v1/query":
		return s.instantQuery(r.Context(), p)
	case "/api/v1/query_range":
		return s.rangeQuery(r.Context(), p)
	case "/api/v1/status/buildinfo":
		return success(map[string]string{"version": engineVersion, "application": "jitdash"})
	case "/api/v1/label/__name__/values":
		return s.metricNames(p)
	}
	return failure(http.StatusNotFound, "not_found", fmt.Errorf("no such call: %s", r.URL.Path))
}

func (s *Store) instantQuery(ctx context.Context, p *params) reply {
	at := time.Now()
	if p.Has("time") {
		at = time.UnixMilli(p.milliseconds("time"))
	}
	if p.err != nil {
		return badData(p.err)
	}
	query, err := engine().NewInstantQuery(ctx, s.Queryable(), nil, p.Get("query"), at)
	if err != nil {
		return badData(invalid("query", err))
	}
	return execute(ctx, query)
}

func (s *Store) rangeQuery(ctx context.Context, p *params) reply {
	start, end, step := p.milliseconds("start"), p.milliseconds("end"), p.milliseconds("step")
	switch {
	case p.err != nil:
		return badData(p.err)
	case end < start:
		return badData(invalid("end", errors.New("end timestamp must not be before start time")))
	case step <= 0:
		return badData(invalid("step", errors.New("the step must be positive")))
	case (end-start)/step > maxSteps:
		return badData(errors.New("exceeded maximum resolution of 11,000 points per timeseries"))
	}
	from, to, every := time.UnixMilli(start), time.UnixMilli(end), time.Duration(step)*time.Millisecond
	query, err := engine().NewRangeQuery(ctx, s.Queryable(), nil, p.Get("query"), from, to, every)
	if err != nil {
		return badData(invalid("query", err))
	}
	return execute(ctx, query)
}

func execute(ctx context.Context, query promql.Query) reply {
	defer query.Close()
	result := query.Exec(ctx)
	if _, timedOut := errors.AsType[promql.ErrQueryTimeout](result.Err); timedOut {
		return failure(http.StatusServiceUnavailable, "timeout", result.Err)
	}
	if result.Err != nil {
		return failure(http.StatusUnprocessableEntity, "execution", result.Err)
	}
	return queryReply(query.String(), result)
}

// metricNames applies the time bounds to whole chunks, as a server does.
func (s *Store) metricNames(p *params) reply {
	start, end := p.milliseconds("start"), p.milliseconds("end")
	if p.err != nil {
		return badData(p.err)
	}
	names := []string{}
	s.each(start, end, nil, func(x *series) { names = append(names, x.labels.Get(model.MetricNameLabel)) })
	return success(slices.Compact(names))
}

// params reads the parameters of a request, and keeps the first error.
type params struct {
	url.Values
	err error
}

func (p *params) milliseconds(name string) int64 {
	ms, ok := milliseconds(p.Get(name))
	if !ok && p.err == nil {
		p.err = invalid(name, errors.New("it is not a number of seconds"))
	}
	return ms
}

// milliseconds converts a number of seconds that fits a time.Duration.
func milliseconds(text string) (ms int64, ok bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return int64(math.Round(seconds * 1000)), err == nil && math.Abs(seconds) <= 9e9
}

func invalid(name string, err error) error {
	return fmt.Errorf("invalid parameter %q: %w", name, err)
}
