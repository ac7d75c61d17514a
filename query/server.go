// Package query is the only code that writes PromQL or talks to Prometheus.
// Connect names a server, Discover works out what it holds, and the Poller that
// Discover returns keeps a model.Snapshot of it up to date.
package query

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"jitdash/internal/read/promapi"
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

// Now returns the time by the server's clock, which is where a live window should
// end. If the server answers but does not tell, it is this machine's time.
func (c *Client) Now(ctx context.Context) (time.Time, error) {
	now, err := c.api.Now(ctx)
	if promapi.Is(err, promapi.Failed) || promapi.Is(err, promapi.Invalid) {
		return time.Now(), nil
	}
	return now, err
}
