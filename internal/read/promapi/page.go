package promapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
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
	u, err := url.Parse(withScheme(c.Address))
	if err != nil {
		return nil, errAddress
	}
	authorises := func(header string) bool { return strings.HasPrefix(strings.ToLower(header), "authorization") }
	if c.PageToken != "" && c.HTTPConfigFile == "" && u.User == nil && !slices.ContainsFunc(c.Headers, authorises) {
		c.Headers = append(slices.Clone(c.Headers), "Authorization: Bearer "+c.PageToken)
	}
	client, err := New(c)
	if err != nil {
		return nil, err
	}
	return &Page{Host: u.Host, Path: u.Path, client: client, address: u.String()}, nil
}

// Get passes the page to read, within the timeout. Its own errors are one short
// line that repeats nothing of the reply but the probe's own reason to refuse.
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
			return p.statusError(resp)
		}
		err = read(ctx, resp.Body, resp.Header.Get("Content-Type"))
	}
	if err != nil {
		return errors.New(p.client.networkError(err).Summary)
	}
	return nil
}

func (p *Page) statusError(resp *http.Response) error {
	code := resp.StatusCode
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))
	head, _ := io.ReadAll(io.LimitReader(resp.Body, 200)) // what came of it will do
	switch why, isProbe := strings.CutPrefix(string(head), "jitdash probe: "); {
	case isProbe:
		return errors.New(status + "; " + strings.TrimSuffix(p.client.quote(why, resp.Request), "."))
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return errors.New(status + "; give credentials with --header or --http.config.file")
	case code/100 == 3:
		return errors.New(status + ", to another server or a login page")
	}
	return errors.New(status)
}
