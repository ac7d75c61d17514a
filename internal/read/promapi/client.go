// Package promapi speaks the Prometheus HTTP API, to Prometheus and to the
// servers and proxies that imitate it. Every request has a deadline, every reply
// a size limit, and every error a plain cause.
package promapi

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/common/config"
)

// Config says how to reach a server.
type Config struct {
	Address        string
	HTTPConfigFile string
	Headers        []string
	PageToken      string // the bearer token for a Page that has no other credentials
	Timeout        time.Duration
	Transport      http.RoundTripper // replaces the network
}

// Client is safe for concurrent use.
type Client struct {
	root    url.URL // with any credentials
	http    *http.Client
	config  *config.HTTPClientConfig
	headers http.Header
	name    string
	timeout time.Duration

	// What the server has shown of itself.
	useGET                 atomic.Bool // it turns a POST away
	strict                 atomic.Bool // it refuses a parameter that Prometheus lacks
	keepsTimes, movesTimes atomic.Bool // see QueryRange
}

// New checks the configuration. It sends nothing.
func New(c Config) (*Client, error) {
	client, err := configure(c)
	if err != nil {
		return nil, err
	}
	return client, client.connect(c)
}

// configure returns a client whose settings can still be changed, until connect.
func configure(c Config) (*Client, error) {
	root, err := parseAddress(c.Address)
	if err != nil {
		return nil, err
	}
	headers, err := parseHeaders(c.Headers)
	if err != nil {
		return nil, err
	}
	httpConfig, err := loadHTTPConfig(c.HTTPConfigFile)
	if err != nil {
		return nil, err
	}
	name := *root
	name.User = nil
	httpConfig.Proxy() // its first call writes to the config, so it must not come from two requests at once
	return &Client{root: *root, config: httpConfig, headers: headers, name: name.String(), timeout: c.Timeout}, nil
}

func (c *Client) connect(given Config) (err error) {
	next := given.Transport
	if next == nil {
		if next, err = config.NewRoundTripperFromConfig(*c.config, "jitdash"); err != nil {
			return fmt.Errorf("applying the HTTP config file %s: %w", given.HTTPConfigFile, err)
		}
	}
	c.http = &http.Client{
		Transport:     transport{next: next, headers: c.headers},
		CheckRedirect: redirectPolicy(c.config.FollowRedirects),
	}
	return nil
}

// Name returns the server's address without credentials.
func (c *Client) Name() string { return c.name }

// Timeout returns the deadline of each request.
func (c *Client) Timeout() time.Duration { return c.timeout }

// Query evaluates an expression at one time.
func (c *Client) Query(ctx context.Context, expr string, at time.Time) (Result, error) {
	args := url.Values{"query": {expr}, "time": {seconds(at)}}
	r, err := c.uncached(ctx, "query", args)
	// Asked for a range of raw samples, Thanos's distributed engine gives an empty vector. Its other engine works.
	if strings.HasSuffix(expr, "]") && r.isVector {
		args.Set("engine", "prometheus")
		r, err = c.call(ctx, http.MethodPost, "query", args)
		if r.isVector {
			advice := "If it is Thanos in distributed mode, name a Query below it."
			return Result{}, &Error{Kind: Failed, Summary: "the server does not give raw samples", Advice: advice}
		}
	}
	return r.Result, err
}

// Now returns the time by the server's clock, which is where a live window should end.
// If the server answers but does not tell, it is this machine's time.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	r, err := c.uncached(ctx, "query", url.Values{"query": {"vector(time())"}})
	if err != nil && !Is(err, Failed) && !Is(err, Invalid) {
		return time.Time{}, err
	}
	if len(r.Series) != 1 || len(r.Series[0].Points) != 1 || !(r.Series[0].Points[0].Value > 0) {
		return time.Now(), nil
	}
	return time.UnixMilli(int64(r.Series[0].Points[0].Value * 1000)), nil
}

// MetricNames lists the metrics with samples in about the given span.
func (c *Client) MetricNames(ctx context.Context, start, end time.Time) (names []string, partial string, err error) {
	span := url.Values{"start": {seconds(start)}, "end": {seconds(end)}}
	r, err := c.call(ctx, http.MethodGet, "label/__name__/values", span)
	if err == nil && len(r.names) == 0 && r.Partial == "" {
		// Thanos's Query Frontend drops the warnings of this call, and would make a store that is down look empty.
		up, _ := c.Query(ctx, "count(up)", end)
		r.Partial = up.Partial
	}
	return r.names, r.Partial, err
}

// Version returns the version that the server claims.
func (c *Client) Version(ctx context.Context) (string, error) {
	r, err := c.call(ctx, http.MethodGet, "status/buildinfo", nil)
	return c.quote(r.version, nil), err
}

func seconds(t time.Time) string {
	return strconv.FormatFloat(float64(t.UnixMilli())/1000, 'f', -1, 64)
}

// call waits out a short rate limit twice. A longer one is the caller's to wait for.
func (c *Client) call(ctx context.Context, method, endpoint string, args url.Values) (reply, error) {
	for attempt := 0; ; attempt++ {
		r, failure := c.attempt(ctx, method, endpoint, args)
		switch {
		case ctx.Err() != nil:
			return reply{}, ctx.Err()
		case failure == nil:
			return r, nil
		case failure.Wait == 0 || failure.Wait > c.timeout || attempt == 2:
			return reply{}, failure
		}
		select {
		case <-ctx.Done():
		case <-time.After(failure.Wait):
		}
	}
}

func (c *Client) attempt(ctx context.Context, method, endpoint string, args url.Values) (reply, *Error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	if c.useGET.Load() {
		method = http.MethodGet
	}
	resp, err := c.send(ctx, method, endpoint, args)
	if err == nil && method == http.MethodPost && refusesPOST(resp.StatusCode) {
		resp.Body.Close()
		resp, err = c.send(ctx, http.MethodGet, endpoint, args)
		c.useGET.Store(err == nil && resp.StatusCode == http.StatusOK)
	}
	if err != nil {
		return reply{}, c.networkError(err)
	}
	defer resp.Body.Close()
	// A reply is decoded as it comes, since its text would take twice the memory of its points.
	body := &notedBody{Reader: resp.Body}
	r := decode(body)
	_, _ = io.Copy(io.Discard, body) // its error is in body.err
	if body.err != nil {
		return reply{}, c.networkError(body.err)
	}
	if resp.StatusCode/100 != 2 || r.status != "success" || !r.hasData && method == http.MethodPost {
		return reply{}, c.replyError(resp, body.head, r)
	}
	if r.Partial != "" {
		r.Partial = c.quote(r.Partial, resp.Request)
	}
	return r, nil
}

func refusesPOST(status int) bool {
	return status/100 == 3 ||
		status == http.StatusForbidden || status == http.StatusMethodNotAllowed || status == http.StatusNotImplemented
}

func (c *Client) send(ctx context.Context, method, endpoint string, args url.Values) (*http.Response, error) {
	target, form := c.root.JoinPath("api/v1", endpoint), args.Encode()
	if method == http.MethodGet {
		target.RawQuery, form = form, ""
	}
	req, err := http.NewRequestWithContext(ctx, method, target.String(), strings.NewReader(form))
	if err != nil {
		return nil, err
	}
	if method == http.MethodPost {
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		// Marks the request as safe to repeat on a connection that went stale. A nil value is not sent.
		req.Header["Idempotency-Key"] = nil
	}
	return c.http.Do(req)
}
