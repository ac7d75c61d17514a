package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"jitdash/internal/format"
)

const (
	pollInterval = 100 * time.Millisecond
	probeTimeout = 20 * time.Second
)

// checkHost waits for a host of the user's application, and makes sure that it is worth measuring.
func (l *Lab) checkHost(ctx context.Context, c *command, h *host, i int) error {
	if err := l.awaitAnswer(ctx, c, h); err != nil {
		return err
	}
	// Only the first baseline must answer well. A candidate's errors are the experiment's to report.
	if i == 0 {
		for _, path := range c.paths {
			if err := l.checkPath(ctx, h, path); err != nil {
				return err
			}
		}
	}
	jit, version, err := l.awaitProbe(ctx, h)
	switch want := c.variants.of(i).jit; {
	case err != nil:
		return err
	case jit != want && want != "none":
		return fmt.Errorf("runs Ruby %s without %s. %s", version, strings.ToUpper(want), getRuby)
	case jit != want:
		return fmt.Errorf("is in the baseline, but runs %s. Take the JIT's option or variable out of --command",
			strings.ToUpper(jit))
	case i == 0:
		l.Ruby = version
	}
	return nil
}

func (l *Lab) awaitAnswer(ctx context.Context, c *command, h *host) error {
	_, port, _ := strings.Cut(h.metrics, ":")
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A master accepts connections that its failing workers never answer.
	go func() {
		poll(ctx, func() bool { return c.told("failed-" + port) })
		cancel()
	}()
	answered := poll(ctx, func() bool {
		_, err := l.get(ctx, h.web, c.paths[0], io.Discard)
		return err == nil
	})
	switch {
	case answered:
		return nil
	case c.told("failed-" + port):
		return errors.New("has a worker that cannot load the application")
	}
	return fmt.Errorf("did not answer at %s within %s. The command must serve HTTP on the port in $PORT",
		h.web, format.Duration(bootTimeout))
}

func (l *Lab) checkPath(ctx context.Context, h *host, path string) error {
	response, err := l.get(ctx, h.web, path, io.Discard)
	if err != nil {
		return fmt.Errorf("did not answer GET %s: %w", path, err)
	}
	if response.code < http.StatusMultipleChoices {
		return nil
	}
	said := response.status
	if response.location != "" {
		said += " to " + response.location
	}
	return fmt.Errorf("answered GET %s with %s. Give --request a page that works, and --request-header for "+
		"a cookie or a Host that it needs", path, format.Plain(said))
}

var info = regexp.MustCompile(`(?m)^jitdash_info\{.*jit="(\w+)",ruby_version="([\w.]+)"`)

// awaitProbe returns the JIT and the Ruby that a host's probe reports.
func (l *Lab) awaitProbe(ctx context.Context, h *host) (jit, version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var found [][]byte
	if !poll(ctx, func() bool {
		var page bytes.Buffer
		_ = l.getPage(ctx, h, &page) // it is asked again
		found = info.FindSubmatch(page.Bytes())
		return found != nil
	}) {
		return "", "", errors.New("answers, but the probe is not in it. The command must run a Rails or Rack " +
			"application on this machine, outside any container, and keep RUBYOPT and RUBYLIB")
	}
	return string(found[1]), string(found[2]), nil
}

// poll reports whether done became true before ctx ended.
func poll(ctx context.Context, done func() bool) bool {
	for !done() {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(pollInterval):
		}
	}
	return true
}
