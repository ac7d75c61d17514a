// Package traffic reads the requests that the lab sends: from its flags, a log, a list of paths or a HAR file.
// A request has no host, so it can only go to the server that the lab gives it to.
package traffic

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// Request is one request to replay. Its query, headers and body may hold secrets: print it only with String.
type Request struct {
	Method string
	Target string // the path and the query
	Header http.Header
	Body   string
}

// Writes reports whether the request may change the application's data.
func (r *Request) Writes() bool { return r.Method != http.MethodGet && r.Method != http.MethodHead }

// Works reports whether a status shows that the application did the request's work.
// A redirect is how a form succeeds, and how a page says that it needs a login.
func (r *Request) Works(status int) bool {
	return status < http.StatusMultipleChoices || r.Writes() && status < http.StatusBadRequest
}

// Identity is the same for requests that are. It holds their secrets.
func (r *Request) Identity() string { return fmt.Sprintln(r.Method, r.Target, r.Header, r.Body) }

// String names the request without its secrets: "GET /users/12".
func (r *Request) String() string { return r.Method + " " + SafePath(r.Target) }

// plainSegment matches a part of a path that is a few words or numbers, as a token is not.
var plainSegment = regexp.MustCompile(`^[-_.]?(?:(?:[A-Za-z][a-z]{0,15}\d{0,2}|\d{1,10})(?:[-_.]|$)){0,4}$`)

// SafePath returns the path of an address, without its query and with * for each part that could be a token.
func SafePath(address string) string {
	path, _, _ := strings.Cut(origin.ReplaceAllString(address, ""), "?")
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if !plainSegment.MatchString(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

var (
	// origin matches the scheme and the host of a whole URL.
	origin = regexp.MustCompile(`(?i)^https?://[^/?#]*`)
	// unescaped matches what a browser escapes in an address that is typed into it.
	unescaped = regexp.MustCompile("[^!-~]|[\"<>\\\\^`{|}]")
)

// targetOf returns what a browser would ask a server for, given a path or a whole URL.
func targetOf(address string) (target string, ok bool) {
	target, _, _ = strings.Cut(address, "#")
	target = strings.TrimSpace(target)
	if origin.MatchString(target) {
		target = "/" + strings.TrimPrefix(origin.ReplaceAllString(target, ""), "/")
	}
	target = unescaped.ReplaceAllStringFunc(target, url.PathEscape)
	_, err := url.ParseRequestURI(target)
	return target, err == nil && strings.HasPrefix(target, "/")
}

// OfPaths checks what --request gave. With none, the lab asks for the home page.
func OfPaths(paths []string) (*Mix, error) {
	if len(paths) == 0 {
		paths = []string{"/"}
	}
	var requests []Request
	for _, path := range paths {
		target, ok := targetOf(path)
		if !ok || !strings.HasPrefix(strings.TrimSpace(path), "/") {
			return nil, fmt.Errorf("--request takes a path, such as /search?q=a, and %q is not one", path)
		}
		requests = append(requests, Request{Method: http.MethodGet, Target: target})
	}
	return NewMix(requests), nil
}

// ParseHeaders checks what --request-header gave.
func ParseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok || !validHeader(name, value) {
			// The line may hold a secret.
			return nil, fmt.Errorf("--request-header number %d is not of the form 'Name: value'", i+1)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	return header, nil
}

func validHeader(name, value string) bool {
	return httpguts.ValidHeaderFieldName(name) && httpguts.ValidHeaderFieldValue(value)
}
