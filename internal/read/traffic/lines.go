package traffic

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
)

// A lineFormat returns the method and the address of the request that a line tells of, or "" for any other line.
type lineFormat func(line string) (method, address string)

const methods = `GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS`

// Of these logFormats, the one that finds the most requests reads the whole file. A log that tells of each
// request twice, as when Rails and Puma write to one file, therefore counts it once.
var logFormats = []lineFormat{
	matching("Started ", `Started (`+methods+`) "([^"]+)"`), // Rails
	jsonLine, // lograge, nginx
	matching("method=", `\bmethod=(`+methods+`) path="?([^\s"]+)`),          // lograge, Heroku's router
	matching(" HTTP/", `"(`+methods+`) ((?:/|https?:)\S*) HTTP/[\d.]+\\?"`), // nginx, Apache, Puma, load balancers
}

// matching tries its pattern only on lines with some text, which is many times faster.
func matching(text, pattern string) lineFormat {
	expression := regexp.MustCompile(pattern)
	return func(line string) (method, address string) {
		if !strings.Contains(line, text) {
			return "", ""
		}
		if found := expression.FindStringSubmatch(line); found != nil {
			return found[1], found[2]
		}
		return "", ""
	}
}

var knownMethod = regexp.MustCompile(`^(` + methods + `)$`)

func jsonLine(line string) (method, address string) {
	var entry struct {
		Method, Path, URI string
		RequestMethod     string `json:"request_method"`
		RequestURI        string `json:"request_uri"`
	}
	start := strings.Index(line, `{"`)
	if start < 0 || !strings.Contains(line, `method"`) || json.Unmarshal([]byte(line[start:]), &entry) != nil {
		return "", ""
	}
	if method = cmp.Or(entry.Method, entry.RequestMethod); !knownMethod.MatchString(method) {
		return "", ""
	}
	return method, cmp.Or(entry.RequestURI, entry.Path, entry.URI)
}

var errNoRequests = errors.New("it has no requests. Give a Rails log written at the info level, an access log, " +
	"a list with a path such as /products on each line, or a HAR file")

// parseLines reads a log, or else a list.
func parseLines(text string, m *Mix) ([]Request, error) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")
	var logged [][2]string
	for _, format := range logFormats {
		var found [][2]string
		for _, line := range lines {
			if method, address := format(line); address != "" {
				found = append(found, [2]string{method, address})
			}
		}
		if len(found) > len(logged) {
			logged = found
		}
	}
	if logged == nil {
		return parseList(lines, m)
	}
	var requests []Request
	for _, request := range logged {
		if target, ok := targetOf(request[1]); ok {
			requests = append(requests, Request{Method: request[0], Target: target})
		} else {
			m.leaveOut(1, "", "the path is not valid")
		}
	}
	return requests, nil
}

var (
	listed = regexp.MustCompile(`(?i)^(?:[-*] +)?["'“‘]?(?:(` + methods + `)\s+)?((?:/|https?://).*?)["'”’]?[,;]*$`)
	// A log without requests may still have backtraces, whose lines begin like paths.
	backtrace = regexp.MustCompile(`\.rb:\d+`)
)

// parseList reads a path or a URL from each line, with its method or without.
func parseList(lines []string, m *Mix) (requests []Request, err error) {
	others := 0
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if strings.Trim(line, ",;") == "" || line[0] == '#' {
			continue
		}
		if found := listed.FindStringSubmatch(line); found != nil && !backtrace.MatchString(line) {
			if target, ok := targetOf(found[2]); ok {
				requests = append(requests, Request{Method: cmp.Or(strings.ToUpper(found[1]), http.MethodGet), Target: target})
				continue
			}
		}
		others++
		m.leaveOut(1, fmt.Sprint("line ", i+1), "a line must be a path such as /products")
	}
	if len(requests) == 0 || len(requests) < others {
		return nil, errNoRequests
	}
	return requests, nil
}
