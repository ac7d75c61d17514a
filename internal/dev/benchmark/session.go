package main

import (
	"context"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"jitdash/internal/demo"
)

// A milestone is something to wait for on the screen.
type milestone struct {
	name  string
	shown func(screen string) bool
}

var (
	comparisonRow = regexp.MustCompile(`Ruby mean +[\d.]+ms +[\d.]+ms`)

	firstFrame   = milestone{"a frame", func(screen string) bool { return strings.Contains(screen, "q quit") }}
	firstNumbers = milestone{"numbers", comparisonRow.MatchString}
	// The verdict is withheld until all of the history is in.
	wholeWindow = milestone{"the verdict FASTER", func(screen string) bool { return strings.Contains(screen, "FASTER") }}
)

type fleet struct {
	name          string
	hosts, routes int
	history       time.Duration
	firstNumbers  float64 // the target, in seconds
}

var (
	usualFleet   = fleet{"usual", 12, 20, 24 * time.Hour, 1}
	tenfoldFleet = fleet{"tenfold", 120, 20, 24 * time.Hour, noLimit}
	largeFleet   = fleet{"large", 120, 200, time.Hour, 5}
)

// A session is the dashboard watching one fleet through a proxy.
type session struct {
	*terminal
	name   string
	server *server
	proxy  *proxy
}

// load is what it took to show a fleet's whole window.
type load struct {
	series  int
	elapsed time.Duration
	usage
}

// beginSession serves a fleet, opens the dashboard on it, and waits for the whole window.
func (b *bench) beginSession(ctx context.Context, f fleet, serve startServer) (*session, error) {
	data, err := simulate(ctx, demo.Sized(f.hosts, f.routes, f.history, 0), b.watch+screenTimeout+2*time.Minute)
	if err != nil {
		return nil, err
	}
	series := len(data.series)
	s := &session{name: f.name}
	if s.server, err = serve(ctx, data); err != nil {
		return nil, err
	}
	debug.FreeOSMemory() // now, so that no collection of the dataset runs beside the dashboard
	s.proxy = newProxy(s.server.url)
	if s.terminal, err = b.open(ctx, s.proxy.URL); err == nil {
		err = b.measureLoad(s, f, series)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (b *bench) measureLoad(s *session, f fleet, series int) error {
	before, err := s.server.usage()
	if err != nil {
		return err
	}
	var took time.Duration
	var own usage
	for _, stage := range []struct {
		figure string
		until  milestone
		limit  float64
	}{{"First numbers", firstNumbers, f.firstNumbers}, {"Whole window", wholeWindow, noLimit}} {
		if took, own, err = s.measure(stage.until); err != nil {
			return err
		}
		servers, err := s.server.usage()
		if err != nil {
			return err
		}
		detail := fmt.Sprintf("%s, and %s of the server's; %s series",
			cpuDetail(own.cpu), inSeconds((servers.cpu - before.cpu).Seconds()), inCount(float64(series)))
		b.add(stage.figure+", "+f.name, inSeconds, took.Seconds(), stage.limit, detail)
	}
	b.loads[f.name] = load{series, took, own}
	return nil
}

// measure waits for a milestone, and returns the time and the resources used since the start.
func (t *terminal) measure(until milestone) (time.Duration, usage, error) {
	took, err := t.await(until)
	if err != nil {
		return 0, usage{}, err
	}
	used, err := t.usage()
	return took, used, err
}

// addTotals reports on the whole session, given the calls of its later refreshes.
func (b *bench) addTotals(s *session, refreshes []call, rssLimit float64) error {
	used, err := s.usage()
	if err != nil {
		return err
	}
	if len(refreshes) == 0 {
		return fmt.Errorf("jitdash did not refresh on %s", s.name)
	}
	_, peak := s.proxy.inFlight()
	b.add("Queries per refresh, "+s.name, inCount, float64(len(largestRefresh(refreshes))), 20, "the largest refresh")
	b.add("Queries in flight, "+s.name, inCount, float64(peak), 4, "")
	detail := inBytes(used.rss) + " at the end, " + inBytes(used.mapped) + " of it the binary"
	b.add("Peak RSS, "+s.name, inBytes, used.peak, rssLimit, detail)
	return nil
}

// refreshOnce asks for a poll, and returns its calls.
func (s *session) refreshOnce() ([]call, error) {
	if err := s.awaitQuiet(); err != nil {
		return nil, err
	}
	s.proxy.take()
	if _, err := s.pty.WriteString("r"); err != nil {
		return nil, err
	}
	err := s.awaitQuiet()
	return s.proxy.take(), err
}

// awaitQuiet waits until no call has been under way for a second.
func (s *session) awaitQuiet() error {
	for quiet, began := time.Now(), time.Now(); time.Since(quiet) < time.Second; {
		if active, _ := s.proxy.inFlight(); active > 0 {
			quiet = time.Now()
		}
		if time.Since(began) > screenTimeout {
			return fmt.Errorf("jitdash never stopped querying on %s", s.name)
		}
		if err := s.idle(5 * time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) close() {
	if s.terminal != nil {
		s.terminal.close()
	}
	s.server.close()
	s.proxy.Close()
}
