package traffic

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
)

var harStart = regexp.MustCompile(`^\s*\{\s*"log"\s*:\s*\{`)

type harPair struct{ Name, Value string }

type harEntry struct {
	Request struct {
		Method, URL      string
		Headers, Cookies []harPair
		PostData         struct {
			MimeType, Text string
			Params         []harPair
		}
	}
	Response struct{ Content struct{ MimeType string } }
}

// notReplayed matches the headers that belong to the browser's own connection or cache, and those that name the site.
// Rails would refuse a form whose Origin is not the server that it is sent to.
var notReplayed = regexp.MustCompile(`(?i)^(host|origin|connection|keep-alive|upgrade|te|transfer-encoding|` +
	`content-length|expect|if-.*|proxy-.*)$`)

// parseHAR reads the requests that a browser made of the application, and leaves out those to other sites.
func parseHAR(text string, m *Mix) (requests []Request, err error) {
	var har struct{ Log struct{ Entries []harEntry } }
	if json.Unmarshal([]byte(text), &har) != nil {
		// The library's message may quote a secret.
		return nil, errors.New("it begins as a HAR file, but is cut off or damaged: save it from the browser again")
	}
	site := mainSite(har.Log.Entries)
	if site == "" {
		return nil, errors.New("it has no requests. Open the browser's Network tab before you load the pages")
	}
	for _, entry := range har.Log.Entries {
		target, ok := targetOf(entry.Request.URL)
		method := strings.ToUpper(entry.Request.Method)
		switch {
		case entry.site() != site:
			m.leaveOut(1, "", "they went to other sites than the application")
		case !ok || !knownMethod.MatchString(method):
			m.leaveOut(1, "", "the path or the method is not valid")
		default:
			requests = append(requests, Request{Method: method, Target: target, Header: entry.header(), Body: entry.body()})
		}
	}
	return requests, nil
}

func (e harEntry) site() string { return strings.ToLower(origin.FindString(e.Request.URL)) }

// mainSite returns the site that served the most pages, or with equal numbers of those, the most requests.
func mainSite(entries []harEntry) (main string) {
	scores := map[string]int{}
	for _, e := range entries {
		site := e.site()
		if site == "" {
			continue
		}
		scores[site]++
		if strings.HasPrefix(e.Response.Content.MimeType, "text/html") {
			scores[site] += len(entries)
		}
		if scores[site] > scores[main] {
			main = site
		}
	}
	return main
}

func (e harEntry) header() http.Header {
	header := http.Header{}
	for _, h := range e.Request.Headers {
		if validHeader(h.Name, h.Value) && !notReplayed.MatchString(h.Name) {
			header.Add(h.Name, h.Value)
		}
	}
	cookies := header.Values("Cookie") // HTTP/2 may send a header for each
	if len(cookies) == 0 {
		for _, c := range e.Request.Cookies {
			cookies = append(cookies, c.Name+"="+c.Value)
		}
	}
	for name, value := range map[string]string{
		"Cookie": strings.Join(cookies, "; "), "Content-Type": e.Request.PostData.MimeType,
	} {
		if value != "" && validHeader(name, value) {
			header.Set(name, value)
		}
	}
	return header
}

func (e harEntry) body() string {
	data := e.Request.PostData
	if data.Text != "" {
		return data.Text
	}
	form := url.Values{}
	for _, p := range data.Params {
		form.Add(p.Name, p.Value)
	}
	return form.Encode()
}
