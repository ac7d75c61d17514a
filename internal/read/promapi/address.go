package promapi

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// page matches the end of an address copied from a browser or from an API call.
var page = regexp.MustCompile(`(/api/v1(/(query|query_range|series|labels|label/.*|status/.*|targets|metadata))?` +
	`|(/classic|/new)?/(graph|query|alerts|targets|rules|status|config|flags|tsdb-status)|/vmui(/.*)?)$`)

// parseAddress turns an address as people type or paste it into the server's
// root. Its errors never repeat the address, which may hold a password.
func parseAddress(address string) (*url.URL, error) {
	address = withScheme(address)
	// A pasted expression may hold anything, so it goes before parsing. An @ in
	// what is cut suggests that the ? or # belongs to a password instead.
	if cut := strings.IndexAny(address, "?#"); cut >= 0 {
		if strings.Contains(address[cut:], "@") && strings.Count(address[:cut], "/") == 2 {
			return nil, errAddress
		}
		address = address[:cut]
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || strings.Contains(u.Path, "@") {
		return nil, errAddress
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("the address starts with %s://, and Prometheus speaks http:// or https://", u.Scheme)
	}
	u.Path, u.RawPath = strings.TrimRight(page.ReplaceAllString(strings.TrimRight(u.Path, "/"), ""), "/"), ""
	return u, nil
}

var errAddress = errors.New("the address is not a valid URL: write http://host:9090; percent-encode any password")

func withScheme(address string) string {
	address = strings.Trim(address, " \t\r\n\"'<>")
	if strings.HasPrefix(address, ":") {
		address = "localhost" + address
	}
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	return address
}
