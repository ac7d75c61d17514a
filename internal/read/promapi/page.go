package promapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// maxPageSize leaves room for the probe's largest page, which is about 12 MiB.
const maxPageSize = 32 << 20

// The probe passes a request without the right token on to the application, so whatever an application answers
// at the page's address may mean that the token is wrong. The advice depends on what jitdash sent.
const (
	adviceWithoutToken = "Set the same JITDASH_TOKEN for the application and for jitdash, " +
		"and install the probe if need be (jitdash probe --install)."
	adviceWithToken = "The application's JITDASH_TOKEN is unset or differs from jitdash's, " +
		"or the probe is not installed (jitdash probe --install)."
	adviceWithPassword = "Check the credentials. The probe takes none but its JITDASH_TOKEN, " +
		"which jitdash does not send beside others."
)

// Page is an exporter's metrics page, reached with the same credentials as a server.
type Page struct {
	Host, Path string // free of credentials
	// TokenAdvice says what to set if the answer is the application's own, and not the probe's page.
	TokenAdvice string

	client  *Client
	address *url.URL
}

// PageInfo is what the HTTP reply says about a page.
type PageInfo struct {
	Size        int
	ContentType string
	HasLength   bool // it came with a Content-Length, and so is whole
	EndsByClose bool // only the closing of the connection marked its end
}

// NewPage checks the configuration. It sends nothing.
func NewPage(c Config) (*Page, error) {
	u, err := url.Parse(withScheme(c.Address))
	if err != nil {
		return nil, errAddress
	}
	client, err := configure(c)
	if err != nil {
		return nil, err
	}
	p := &Page{Host: u.Host, Path: u.Path, client: client, address: u}
	p.authorize(c.PageToken)
	// A proxy that routes by the Host header, such as kamal-proxy, has its certificate under that name.
	if settings := &client.config.TLSConfig; settings.ServerName == "" {
		settings.ServerName = (&url.URL{Host: client.headers.Get("Host")}).Hostname()
	}
	return p, client.connect(c)
}

// authorize sends the token unless the page has other credentials, and chooses the advice to go with that.
func (p *Page) authorize(token string) {
	config, header := p.client.config, p.client.headers.Get("Authorization")
	switch {
	case config.Authorization != nil || strings.HasPrefix(header, "Bearer "):
		p.TokenAdvice = adviceWithToken
	case header != "" || p.address.User != nil || config.BasicAuth != nil || config.OAuth2 != nil:
		p.TokenAdvice = adviceWithPassword
	case token != "":
		p.client.headers.Set("Authorization", "Bearer "+token)
		p.TokenAdvice = adviceWithToken
	default:
		p.TokenAdvice = adviceWithoutToken
	}
}

// Get copies the page to a writer, within the timeout. The Summary of a failure is one
// short line that repeats nothing of the reply but the probe's own reason to refuse.
func (p *Page) Get(ctx context.Context, into io.Writer) (PageInfo, *Error) {
	ctx, cancel := context.WithTimeout(ctx, p.client.timeout)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.address.String(), nil)
	if err != nil {
		return PageInfo{}, &Error{Summary: errAddress.Error()}
	}
	req.Header.Set("Accept", "text/plain;version=0.0.4,*/*;q=0.1")
	resp, err := p.client.http.Do(req)
	if err != nil {
		return PageInfo{}, p.networkError(err)
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return PageInfo{}, p.statusError(resp)
	}
	// The wrapper hides a writer's ReadFrom, which may take a reply that is cut off for one that has ended.
	size, err := io.Copy(struct{ io.Writer }{into}, io.LimitReader(resp.Body, maxPageSize+1))
	if size > maxPageSize {
		return PageInfo{}, &Error{Summary: fmt.Sprintf("the page is larger than the limit of %d MiB", maxPageSize>>20)}
	} else if err != nil {
		return PageInfo{}, p.networkError(err)
	}
	hasLength := resp.ContentLength >= 0
	return PageInfo{
		Size: int(size), ContentType: resp.Header.Get("Content-Type"), HasLength: hasLength,
		EndsByClose: !hasLength && resp.ProtoMajor == 1 && len(resp.TransferEncoding) == 0,
	}, nil
}

func (p *Page) networkError(err error) *Error {
	e := &Error{Summary: p.client.networkError(err).Summary}
	request, _ := errors.AsType[*url.Error](err)
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	network, _ := errors.AsType[*net.OpError](err)
	switch {
	case request != nil && p.address.Scheme == "http" && strings.HasPrefix(request.URL, "https:"):
		// This is what Rails's force_ssl answers when the probe has not.
		e.Summary, e.Advice = "redirected to HTTPS, and then: "+e.Summary, p.TokenAdvice
	case badCertificate || network != nil && network.Op == "remote error": // the latter is a TLS alert
		e.Advice = p.hostAdvice()
	}
	return e
}

func (p *Page) statusError(resp *http.Response) *Error {
	code := resp.StatusCode
	e := &Error{Summary: strings.TrimSpace(fmt.Sprintf("HTTP %d %s", code, http.StatusText(code)))}
	head, _ := io.ReadAll(io.LimitReader(resp.Body, 200)) // what came of it will do
	why, isProbe := strings.CutPrefix(string(head), "jitdash probe: ")
	switch {
	case isProbe:
		e.Summary += "; " + strings.TrimSuffix(p.client.quote(why, resp.Request), ".")
	case p.redirectsToHTTPS(resp):
		// Following it would reach the public name, which may be any of the hosts.
		e.Summary += ", to HTTPS"
		e.Advice = "If kamal-proxy or another proxy on the host serves HTTPS, write https://" +
			p.address.Hostname() + p.Path + ". If not, this is Rails's force_ssl. " + p.TokenAdvice
	case code/100 == 3:
		e.Summary, e.Advice = e.Summary+", to another server or a login page", p.TokenAdvice
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		e.Advice = p.TokenAdvice + " For another exporter, give credentials with --header or --http.config.file."
	case code == http.StatusNotFound:
		e.Advice = strings.TrimSpace(p.TokenAdvice + " " + p.hostAdvice())
	case code < 500 && code != http.StatusTooManyRequests:
		e.Advice = p.TokenAdvice
	}
	return e
}

func (p *Page) redirectsToHTTPS(resp *http.Response) bool {
	to, err := resp.Location()
	return err == nil && resp.Request.URL.Scheme == "http" && to.Scheme == "https" && to.Path == p.Path
}

// hostAdvice is for a proxy that may not know which application is meant.
func (p *Page) hostAdvice() string {
	if p.client.headers.Get("Host") != "" {
		return ""
	}
	return "Behind kamal-proxy, give its proxy.host as --header 'Host: app.example.com'."
}
