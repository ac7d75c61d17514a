package lab

import (
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/read/traffic"
)

// defaultPatience is the least time for which a server must be silent to count as hung.
const defaultPatience = 20 * time.Second

// NoAnswer is the failure of a request whose connection was refused or broke.
const NoAnswer = "gives no answer"

// newClient returns a client that stays on loopback: it uses no proxy and follows no redirect.
func newClient() *http.Client {
	return &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Send sends a request. It returns how the request failed, as in "answers 500 Internal Server Error",
// or "" if it worked. The error is ctx's, or says that the host hangs.
func (a *App) Send(ctx context.Context, h *Host, r *traffic.Request) (failure string, err error) {
	waiting, cancel := context.WithTimeout(ctx, a.patience)
	defer cancel()
	failure = a.exchange(waiting, h, r, a.header)
	if failure != "" && ctx.Err() == nil && waiting.Err() != nil {
		return failure, a.hang(r)
	}
	return failure, ctx.Err()
}

func (a *App) hang(r *traffic.Request) error {
	return fmt.Errorf("hangs: it has not answered %s for %s", r, format.Duration(a.patience))
}

// exchange is Send with no limit on time. No text of the server's is in the failure, but for the path of a redirect.
func (a *App) exchange(ctx context.Context, h *Host, r *traffic.Request, header http.Header) (failure string) {
	if a.private {
		h.output.hide()
	}
	response, err := h.send(ctx, r, header)
	switch {
	case err != nil:
		return NoAnswer
	case r.Works(response.code):
		return ""
	}
	failure = strings.TrimSpace(fmt.Sprint("answers ", response.code, " ", http.StatusText(response.code)))
	if response.location != "" {
		failure += " to " + traffic.SafePath(response.location)
	}
	return failure
}

// answer is what the lab reads of a response.
type answer struct {
	code     int
	location string
}

// send sends a request to the host's own port, with some headers in place of the request's.
func (h *Host) send(ctx context.Context, r *traffic.Request, header http.Header) (answer, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, "http://"+h.web+r.Target, strings.NewReader(r.Body))
	if err != nil {
		return answer{}, err
	}
	maps.Copy(request.Header, r.Header)
	maps.Copy(request.Header, header)
	request.Host = header.Get("Host")
	response, err := h.client.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return answer{response.StatusCode, response.Header.Get("Location")}, err
}
