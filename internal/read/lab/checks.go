package lab

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/format"
	"jitdash/internal/read/traffic"
	"jitdash/internal/setting"
)

const (
	pollInterval = 100 * time.Millisecond
	probeTimeout = 20 * time.Second
)

// checkJIT waits for the probe of a host that answers, and makes sure that the host runs its setting's JIT.
func (h *Host) checkJIT(ctx context.Context, s setting.Setting) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	found := poll(ctx, func() bool {
		h.AtStart, _ = h.Read(ctx) // it is asked again
		return h.AtStart.JIT != ""
	})
	switch jit := h.AtStart.JIT; {
	case !found:
		return errors.New("answers, but the probe is not in it. The command must run a Rails or Rack " +
			"application on this machine, outside any container, and keep RUBYOPT and RUBYLIB")
	case jit == s.JIT:
		return nil
	case jit == setting.NoJIT:
		return fmt.Errorf("runs Ruby %s without %s. %w", h.AtStart.Ruby, strings.ToUpper(s.JIT), ErrNoJIT)
	default:
		return fmt.Errorf("runs %s, which the lab did not ask for. Take the JIT's option or variable out of --command",
			strings.ToUpper(jit))
	}
}

const needsLogin = "A page that needs a login or a host name takes --request-header 'Cookie: ...' or 'Host: ...'"

// TryRequests sends each of the user's requests to a host that runs the interpreter, or as many as there is time for.
// One from a file that fails is dropped, and one that the user typed is an error.
func (a *App) TryRequests(ctx context.Context, h *Host, within time.Duration) (err error) {
	if a.command == "" {
		return nil
	}
	began, worked, slowest := time.Now(), false, time.Duration(0)
	a.Mix.Try(func(r *traffic.Request) (reason string, tried bool) {
		overtime := time.Since(began) - within
		if err != nil || a.fromFile && (worked && overtime > 0 || overtime > a.patience) {
			return "", false
		}
		sent := time.Now()
		failure, _ := a.Send(ctx, h, r) // a request that hangs has failed like any other
		switch {
		case ctx.Err() != nil:
			err = ctx.Err()
		case failure == "":
			worked, slowest = true, max(slowest, time.Since(sent))
			return "", true
		case failure == NoAnswer && h.Death() != "":
			err = h.explain(fmt.Errorf("does not survive %s under the interpreter: take it out of the requests", r))
		case !a.fromFile:
			err = h.explain(fmt.Errorf("%s for %s. Give --request a page that works. %s", failure, r, needsLogin))
		}
		a.someFailed = true
		return "the interpreter " + failure, true
	})
	a.patience = max(a.patience, 5*slowest)
	if err == nil && !worked {
		return fmt.Errorf("none of the requests works. %s\n  %s", needsLogin, strings.Join(a.Mix.LeftOut(), "\n  "))
	}
	return err
}

// SomeFailed reports whether TryRequests has dropped a request, which may have needed a login.
func (a *App) SomeFailed() bool { return a.someFailed }

// LeftOut says in sentences which requests are not sent, and why.
func (a *App) LeftOut() []string {
	if a.someFailed {
		return append(a.Mix.LeftOut(), needsLogin+".")
	}
	return a.Mix.LeftOut()
}

// Room returns how many servers like one that is running the machine has memory for, that one included.
// Each is expected to grow by half, and by a JIT's code.
func Room(r race.Reading) int {
	const jit = 32 << 20
	servers := (r.FreeMemory + r.AllMemory) / (1.5*r.AllMemory + jit)
	if math.IsNaN(servers) {
		return math.MaxInt // only Linux says
	}
	return int(servers)
}

// NoRoom is the error for a machine that lacks the memory for some servers.
func NoRoom(r race.Reading, servers int) error {
	return fmt.Errorf("there is no room for %d servers: one takes %s and will grow, and %s is free. "+
		"Run fewer workers, as with WEB_CONCURRENCY=0, or use a larger machine",
		servers, format.Bytes(r.AllMemory), format.Bytes(r.FreeMemory))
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
