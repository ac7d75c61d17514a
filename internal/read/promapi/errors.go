package promapi

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"jitdash/internal/format"
)

// Kind sorts failures by what can be done about them.
type Kind int

// The kinds of failure.
const (
	Unreachable Kind = iota // no answer from a Prometheus API
	Timeout                 // no answer in time
	Refused                 // the credentials were not accepted
	Failed                  // the server could not run the query
	Invalid                 // the server does not understand the query
	TooLarge                // a narrower query might work
)

// Error is a failed request. Its text is free of credentials.
type Error struct {
	Kind    Kind
	Summary string
	Advice  string
	Wait    time.Duration // from Retry-After

	status int // of the HTTP reply, if there was one
}

func (e *Error) Error() string {
	if e.Advice == "" {
		return e.Summary
	}
	return e.Summary + "\n" + e.Advice
}

// Answered reports whether an error is a query that a Prometheus API took and failed.
func Answered(err error) bool { return Is(err, Failed) || Is(err, Invalid) || Is(err, TooLarge) }

// Is reports whether err is an Error of the given kind.
func Is(err error, kind Kind) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.Kind == kind
}

func (c *Client) networkError(err error) *Error {
	e := &Error{Kind: Unreachable, Advice: "Check that Prometheus is running at " + c.name + " and is reachable."}
	dns, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isTooLarge:
		e.Kind, e.Summary = TooLarge, fmt.Sprintf("the reply is larger than %d MiB", maxReply>>20)
		e.Advice = "Narrow the comparison with --filter."
	case errors.Is(err, context.DeadlineExceeded):
		e.Kind, e.Summary = Timeout, "timed out after "+c.timeout.String()
		e.Advice = "If " + c.name + " is only slow, raise --timeout."
	case errors.Is(err, syscall.ECONNREFUSED):
		e.Summary = "connection refused"
	case errors.Is(err, io.ErrUnexpectedEOF):
		e.Summary = "the reply was cut off"
	case errors.Is(err, io.EOF), errors.Is(err, syscall.ECONNRESET):
		e.Summary = "the server closed the connection"
	case isDNS && dns.IsNotFound:
		e.Summary = "no such host: " + dns.Name
	case errors.Is(err, http.ErrSchemeMismatch):
		e.Summary, e.Advice = "the server does not speak HTTPS", "Use http:// in the address."
	case isCertificate:
		e.Summary, e.Advice = withoutURL(err).Error(), "Name the authority under tls_config.ca_file in --http.config.file."
	default:
		e.Summary = c.quote(withoutURL(err).Error(), nil)
		if strings.Contains(e.Summary, "oauth2") || strings.Contains(e.Summary, "tls:") {
			e.Kind, e.Advice = Refused, "Check the settings in --http.config.file."
		}
	}
	return e
}

// tooLarge matches the limits of Prometheus, Thanos, Mimir and VictoriaMetrics.
var tooLarge = regexp.MustCompile(`(?i)too many (samples|points|series|chunks)|exceed|` +
	`too (long|large)|cannot select more than|limit (reached|violated)`)

// replyError explains a reply that is not a successful Prometheus result.
func (c *Client) replyError(resp *http.Response, body []byte, r reply) *Error {
	reason := r.failure
	if reason == "" && !isHTML(body) {
		reason = string(body)
	}
	reason = reason[:min(len(reason), 8192)]
	status := strings.TrimSpace(fmt.Sprintf("HTTP %d %s", resp.StatusCode, http.StatusText(resp.StatusCode)))
	if quoted := c.quote(reason, resp.Request); quoted != "" {
		status += ": " + quoted
	}
	e := &Error{Kind: Failed, Summary: "query failed: " + status, status: resp.StatusCode}
	switch code := resp.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden || code == http.StatusProxyAuthRequired:
		e.Kind, e.Summary = Refused, "access refused: "+status
		e.Advice = "Give credentials with --http.config.file, or a tenant with --header 'X-Scope-OrgID: name'."
	case code == http.StatusTooManyRequests:
		e.Summary, e.Wait = "rate limited: "+status, retryAfter(resp.Header.Get("Retry-After"))
	case code/100 == 3:
		e.Kind, e.Summary = Unreachable, "redirected"
		if to, err := resp.Location(); err == nil {
			e.Summary += " to " + c.quote(to.Scheme+"://"+to.Host+to.Path, resp.Request)
		}
		e.Advice = "jitdash does not follow this redirect. If it leads to Prometheus, give that address; " +
			"if to a login page, give credentials with --http.config.file."
	case code == http.StatusRequestEntityTooLarge, code == http.StatusRequestURITooLong,
		code == http.StatusRequestHeaderFieldsTooLarge, tooLarge.MatchString(reason) && !strings.Contains(reason, "deadline"):
		e.Kind, e.Advice = TooLarge, "Narrow the comparison with --filter."
	case r.status == "error":
		if code == http.StatusBadRequest {
			e.Kind = Invalid
		}
	case code >= 500:
		e.Kind, e.Summary = Unreachable, "server down: "+status
	case code/100 == 2 && r.malformed && bytes.HasPrefix(body, []byte(`{"status"`)):
		e.Kind, e.Summary = Unreachable, "the reply was cut off"
	default:
		if isHTML(body) {
			status += ", with an HTML page"
		}
		e.Kind, e.Summary = Unreachable, "not a Prometheus API: "+status
		e.Advice = "Give the address of the Prometheus server, or that of an exporter's page with its /metrics. " +
			"Mimir's ends in /prometheus, and Grafana's in /api/datasources/proxy/uid/UID."
	}
	return e
}

func isHTML(body []byte) bool { return strings.HasPrefix(http.DetectContentType(body), "text/html") }

// brief makes one safe, short line of a server's words.
func brief(text string) string {
	runes := []rune(format.Plain(strings.Join(strings.Fields(text[:min(len(text), 4096)]), " ")))
	if len(runes) > 300 {
		// VictoriaMetrics repeats the whole query before it gives the reason.
		return string(runes[:80]) + " ... " + string(runes[len(runes)-200:])
	}
	return string(runes)
}

func retryAfter(header string) time.Duration {
	if seconds, err := strconv.Atoi(header); err == nil {
		return time.Duration(min(max(seconds, 0), 3600)) * time.Second
	}
	if at, err := http.ParseTime(header); err == nil {
		return min(max(time.Until(at), 0), time.Hour)
	}
	return time.Second
}
