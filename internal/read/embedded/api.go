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
	"strconv"
	"strings"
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

// ServeHTTP answers the query, query_range, label values and buildinfo calls of
// the Prometheus HTTP API.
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
	switch call := strings.TrimPrefix(r.URL.Path, "/api/v1/"); {
	case call == "query":
		return s.instantQuery(r.Context(), p)
	case call == "query_range":
		return s.rangeQuery(r.Context(), p)
	case call == "status/buildinfo":
		return success(map[string]string{"version": engineVersion, "application": "jitdash"})
	case strings.HasPrefix(call, "label/") && strings.HasSuffix(call, "/values"):
		return s.labelQuery(strings.TrimSuffix(strings.TrimPrefix(call, "label/"), "/values"), p)
	}
	return failure(http.StatusNotFound, "not_found", fmt.Errorf("no such call: %s", r.URL.Path))
}

func (s *Store) instantQuery(ctx context.Context, p *params) reply {
	at := time.UnixMilli(p.optionalTime("time", time.Now().UnixMilli()))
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
	start, end, step := p.time("start"), p.time("end"), p.duration("step")
	switch {
	case p.err != nil:
		return badData(p.err)
	case end < start:
		return badData(invalid("end", errors.New("end timestamp must not be before start time")))
	case step < time.Millisecond:
		return badData(invalid("step", errors.New("the step must be positive")))
	case (end-start)/step.Milliseconds() > maxSteps:
		return badData(errors.New("exceeded maximum resolution of 11,000 points per timeseries"))
	}
	from, to := time.UnixMilli(start), time.UnixMilli(end)
	query, err := engine().NewRangeQuery(ctx, s.Queryable(), nil, p.Get("query"), from, to, step)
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

func (s *Store) labelQuery(name string, p *params) reply {
	start, end := p.optionalTime("start", math.MinInt64), p.optionalTime("end", math.MaxInt64)
	selectors, err := promQL.ParseMetricSelectors(p.Values["match[]"])
	p.fail("match[]", err)
	if p.err != nil {
		return badData(p.err)
	}
	return success(s.labelValues(model.UnescapeName(name, model.ValueEncodingEscaping), start, end, selectors))
}

// params reads the parameters of a request, and keeps the first error.
type params struct {
	url.Values
	err error
}

func (p *params) fail(name string, err error) {
	if err != nil && p.err == nil {
		p.err = invalid(name, err)
	}
}

// time reads Unix seconds or RFC 3339, as milliseconds.
func (p *params) time(name string) int64 {
	if ms, ok := milliseconds(p.Get(name)); ok {
		return ms
	}
	t, err := time.Parse(time.RFC3339Nano, p.Get(name))
	p.fail(name, err)
	return t.UnixMilli()
}

func (p *params) optionalTime(name string, otherwise int64) int64 {
	if p.Get(name) == "" {
		return otherwise
	}
	return p.time(name)
}

// duration reads seconds or a PromQL duration.
func (p *params) duration(name string) time.Duration {
	if ms, ok := milliseconds(p.Get(name)); ok {
		return time.Duration(ms) * time.Millisecond
	}
	d, err := model.ParseDuration(p.Get(name))
	p.fail(name, err)
	return time.Duration(d)
}

// milliseconds converts a number of seconds that fits a time.Duration.
func milliseconds(text string) (ms int64, ok bool) {
	seconds, err := strconv.ParseFloat(text, 64)
	return int64(math.Round(seconds * 1000)), err == nil && math.Abs(seconds) <= 9e9
}

func invalid(name string, err error) error {
	return fmt.Errorf("invalid parameter %q: %w", name, err)
}
