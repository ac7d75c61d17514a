package promapi

import (
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/config"
	"golang.org/x/net/http/httpguts"
)

// maxReply bounds a reply after decompression.
const maxReply = 64 << 20

var errReplyTooLarge = fmt.Errorf("the reply is larger than %d MiB", maxReply>>20)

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
	resp.Body = &boundedBody{Reader: body, Closer: resp.Body, left: maxReply}
	return resp, nil
}

type boundedBody struct {
	io.Reader
	io.Closer
	left int
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	if b.left -= n; b.left < 0 {
		return 0, errReplyTooLarge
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
		headers.Add(name, value)
	}
	return headers, nil
}

// quotedValue is how the YAML library repeats a value that it could not use.
var quotedValue = regexp.MustCompile(" `[^`]*`")

func loadHTTPConfig(path string) (*config.HTTPClientConfig, error) {
	if path == "" {
		cfg := config.DefaultHTTPClientConfig
		cfg.ProxyFromEnvironment = true
		return &cfg, nil
	}
	cfg, _, err := config.LoadHTTPConfigFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the HTTP config file %s: %s", path, quotedValue.ReplaceAllString(err.Error(), ""))
	}
	return cfg, nil
}

// redact removes credentials from text that a server wrote, as some repeat what
// they refuse. The request as sent has them all, whichever file they came from,
// but for those that go to an OAuth2 token endpoint.
func (c *Client) redact(text string, sent *http.Request) string {
	var secrets []string
	if oauth := c.config.OAuth2; oauth != nil {
		stored, _ := os.ReadFile(oauth.ClientSecretFile)
		secret := string(oauth.ClientSecret) + strings.TrimSpace(string(stored))
		pair := url.QueryEscape(oauth.ClientID) + ":" + url.QueryEscape(secret)
		secrets = append(secrets, secret, url.QueryEscape(secret), base64.StdEncoding.EncodeToString([]byte(pair)))
	}
	if sent != nil {
		_, password, _ := sent.BasicAuth()
		secrets = append(secrets, password)
		for name, values := range sent.Header {
			if !slices.Contains([]string{"Accept-Encoding", "Content-Type", "User-Agent", "Host", "Referer"}, name) {
				for _, value := range values {
					secrets = append(secrets, value, value[strings.LastIndex(value, " ")+1:])
				}
			}
		}
	}
	for _, secret := range secrets {
		if len(secret) >= 3 {
			text = strings.ReplaceAll(text, secret, "<secret>")
		}
	}
	return text
}

// withoutURL drops the request's address, with its long query, from an error.
func withoutURL(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
