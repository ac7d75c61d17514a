package promapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Page is an exporter's metrics page, reached with the same credentials as a server.
type Page struct {
	Host, Path string // free of credentials

	client  *Client
	address string
}

// NewPage checks the configuration. It sends nothing.
func NewPage(c Config) (*Page, error) {
	client, err := New(c)
	if err != nil {
		return nil, err
	}
	u, err := url.Parse(withScheme(c.Address))
	if err != nil {
		return nil, errAddress
	}
	return &Page{Host: u.Host, Path: u.Path, client: client, address: u.String()}, nil
}

// Get passes the page to read, within the timeout. Its own errors are one short
// line that repeats nothing of the reply.
func (p *Page) Get(ctx context.Context, read func(_ context.Context, body io.Reader, contentType string) error) error {
	ctx, cancel := context.WithTimeout(ctx, p.client.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.address, nil)
	if err != nil {
		return errAddress
	}
	req.Header.Set("Accept", "text/plain;version=0.0.4,*/*;q=0.1")
	resp, err := p.client.http.Do(req)
	if err == nil {
		defer resp.Body.Close()
		if resp.StatusCode != http.StatusOK {
			return statusError(resp.StatusCode)
		}
		err = read(ctx, resp.Body, resp.Header.Get("Content-Type"))
	}
	if err != nil {
		return errors.New(p.client.networkError(err).Summary)
	}
	return nil
}

func statusError(code int) error {
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
	switch {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return errors.New(status + "; give credentials with --header or --http.config.file")
	case code/100 == 3:
		return errors.New(status + ", to another server or a login page")
	}
	return errors.New(status)
}
