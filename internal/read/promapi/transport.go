package promapi

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// maxReply bounds a reply after decompression.
const maxReply = 64 << 20

// transport adds the user's headers and asks for gzip, which the transport of
// common/config turns off. It inflates replies itself, so as to bound them.
type transport struct {
	next    http.RoundTripper
	headers http.Header
}

func (t transport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Accept-Encoding", "gzip")
	req.Header.Set("User-Agent", "jitdash")
	// Thanos's and Mimir's query frontends would answer from their caches, without the samples that came late.
	req.Header.Set("Cache-Control", "no-store")
	for name, values := range t.headers {
		req.Header[name] = slices.Clone(values)
	}
	if host := t.headers.Get("Host"); host != "" {
		req.Host = host
	}
	resp, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	var body io.Reader = resp.Body
	if resp.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(resp.Body); err != nil {
			resp.Body.Close()
			return nil, err
		}
	}
	resp.Body = http.MaxBytesReader(nil, struct {
		io.Reader
		io.Closer
	}{body, resp.Body}, maxReply)
	return resp, nil
}

// notedBody keeps the start of a reply, from which an error may quote, and why it could not be read.
type notedBody struct {
	io.Reader
	head []byte
	err  error
}

func (b *notedBody) Read(p []byte) (int, error) {
	const longestHead = 8 << 10
	n, err := b.Reader.Read(p)
	b.head = append(b.head, p[:min(n, longestHead-len(b.head))]...)
	if b.err == nil && !errors.Is(err, io.EOF) {
		b.err = err
	}
	return n, err
}

// redirectPolicy follows a GET on the same server, and from HTTP up to HTTPS on
// the same host. Anything else would carry credentials to a stranger. A POST is
// never followed, since 301 and 302 drop its query; it is sent again as a GET.
func redirectPolicy(follow bool) func(*http.Request, []*http.Request) error {
	return func(req *http.Request, via []*http.Request) error {
		from, to := via[0].URL, req.URL
		same := from.Scheme == to.Scheme && from.Host == to.Host
		upgrade := from.Scheme == "http" && to.Scheme == "https" && from.Hostname() == to.Hostname() && to.Port() == ""
		if follow && via[0].Method == http.MethodGet && len(via) < 5 && (same || upgrade) {
			return nil
		}
		return http.ErrUseLastResponse
	}
}

func parseHeaders(lines []string) (http.Header, error) {
	headers := http.Header{}
	for i, line := range lines {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			return nil, fmt.Errorf("header %d is not of the form 'Name: value'", i+1)
		}
		if strings.EqualFold(name, "Authorization") && slices.Contains([]string{"Bearer", "Basic"}, value) {
			// Unquoted, the token would be the next argument, and be taken for the server's name.
			return nil, fmt.Errorf("header %d has no token after %s: put the whole header in quotes", i+1, value)
		}
		headers.Add(name, value)
	}
	return headers, nil
}

// withoutURL drops the request's address, with its long query, from an error.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
