package main

import (
	"context"
	"fmt"
	"regexp"
	"runtime/debug"
	"strings"
	"time"

	"jitdash/internal/read/demo"
)

// A milestone is something to wait for on the screen.
type milestone struct {
	name  string
	shown func(screen string) bool
}

var (
	comparisonRow = regexp.MustCompile(`Ruby mean .*\dms .*\dms`)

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
	// ofFirstRelease is the target for the time to the whole window. Without one, no other build is measured.
	ofFirstRelease float64
}

var (
	usualFleet   = fleet{"usual", 12, 20, 24 * time.Hour, 1, 1.0 / 3}
	tenfoldFleet = fleet{"tenfold", 120, 20, 24 * time.Hour, noLimit, 1.0 / 4}
	largeFleet   = fleet{"large", 120, 200, time.Hour, 5, 0}
)

// A session is the dashboard watching one fleet through a proxy.
type session struct {
	*terminal
	name   string
	server *server
	proxy  *proxy

	samplesBefore float64 // that the server had read when the dashboard opened
}

// load is what it took to show a fleet's whole window.
type load struct {
	series             int
	elapsed, serverCPU time.Duration
	usage
}

// onFleet serves a fleet and opens the dashboard on it, then that of any other build. Each goes on to
// its measures once it shows the whole window.
func (b *bench) onFleet(ctx context.Context, f fleet, serve startServer, measures func(*session) error) error {
	data, err := simulate(ctx, demo.Sized(f.hosts, f.routes, f.history, 0), 2*b.watch+screenTimeout+2*time.Minute)
	if err != nil {
		return err
	}
	series := len(data.series)
	server, err := serve(ctx, data)
	if err != nil {
		return err
	}
	defer server.close()
	debug.FreeOSMemory() // now, so that no collection of the dataset runs beside the dashboard
	run := func(build build) (l load, err error) {
		b.commit = build.commit
		defer func() { b.commit = "" }()
		s := &session{name: f.name, server: server, proxy: newProxy(server.url)}
		defer s.proxy.Close()
		s.samplesBefore, _ = server.samplesRead(ctx) // a server that does not count them fails the part that needs it
		if s.terminal, err = b.open(ctx, build.binary, s.proxy.URL); err != nil {
			return l, err
		}
		defer s.close()
		if l, err = b.measureLoad(s, f, series); err != nil {
			return l, err
		}
		return l, measures(s)
	}
	own, err := run(build{binary: b.binary})
	if err != nil {
		return err
	}
	b.loads[f.name] = own
	if b.against.commit == "" || f.ofFirstRelease == 0 {
		return nil
	}
	other, err := run(b.against)
	if err == nil {
		b.addRatios(f, own, other)
	}
	return err
}

func (b *bench) measureLoad(s *session, f fleet, series int) (load, error) {
	l := load{series: series}
	before, err := s.server.usage()
	if err != nil {
		return l, err
	}
	for _, stage := range []struct {
		figure string
		until  milestone
		limit  float64
	}{{"First numbers", firstNumbers, f.firstNumbers}, {"Whole window", wholeWindow, noLimit}} {
		if l.elapsed, l.usage, err = s.measure(stage.until); err != nil {
			return l, err
		}
		servers, err := s.server.usage()
		if err != nil {
			return l, err
		}
		l.serverCPU = servers.cpu - before.cpu
		detail := fmt.Sprintf("%s, and %s of the server's; %s series",
			cpuDetail(l.cpu), inSeconds(l.serverCPU.Seconds()), inCount(float64(series)))
		b.add(stage.figure+", "+f.name, inSeconds, l.elapsed.Seconds(), stage.limit, detail)
	}
	return l, nil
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

// refreshOnce waits for the poll that reads the next step, and returns the calls until then.
func (s *session) refreshOnce() ([]call, error) {
	if err := s.awaitQuiet(); err != nil {
		return nil, err
	}
	s.proxy.take()
	if err := s.idle(time.Until(time.Now().Truncate(time.Minute).Add(time.Minute + refreshEvery))); err != nil {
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
