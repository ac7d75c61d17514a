package lab

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/http/httpguts"
)

// unescaped matches what a browser escapes in an address that is typed into it.
var unescaped = regexp.MustCompile("[^!-~]|[\"<>\\\\^`{|}]")

// parsePaths checks what --request gave. With none, the lab asks for the home page.
func parsePaths(requests []string) ([]string, error) {
	if len(requests) == 0 {
		return []string{"/"}, nil
	}
	var paths []string
	for _, request := range requests {
		path := unescaped.ReplaceAllStringFunc(strings.TrimSpace(request), url.PathEscape)
		if _, err := url.ParseRequestURI(path); err != nil || !strings.HasPrefix(path, "/") {
			return nil, fmt.Errorf("--request takes a path, such as /search?q=a, and %q is not one", request)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// parseHeaders checks what --request-header gave.
func parseHeaders(lines []string) (http.Header, error) {
	header := http.Header{}
	for i, line := range lines {
		name, value, ok := strings.Cut(line, ":")
		if !ok || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			// The line may hold a secret.
			return nil, fmt.Errorf("--request-header number %d is not of the form 'Name: value'", i+1)
		}
		header.Add(name, strings.TrimSpace(value))
	}
	// Rails's force_ssl would redirect every request.
	if header.Get("X-Forwarded-Proto") == "" {
		header.Set("X-Forwarded-Proto", "https")
	}
	return header, nil
}
