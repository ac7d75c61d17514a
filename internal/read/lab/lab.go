// Package lab runs a real experiment on this machine: it starts Ruby servers with and without a JIT, sends them
// the same requests on loopback, and scrapes their probes into an embedded store. App and Host start and ask
// the servers, for a Lab and for jitdash tune alike.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/format"
	"jitdash/internal/read/embedded"
	"jitdash/internal/read/traffic"
)

// The settings under which the lab's data gives a verdict in about a minute.
const (
	Step    = 3 * time.Second
	Warmup  = 10 * time.Second
	Refresh = 3 * time.Second

	// HostSpread is less than that of real hosts, since the lab's are processes of one machine.
	HostSpread = 0.025
)

const (
	defaultLimit = time.Hour
	mostSteps    = 1250 // a longer run has longer steps, so that its memory stays bounded
)

// Options says what to run. The zero value compares YJIT with the interpreter on the ruby in PATH.
type Options struct {
	Command      string   // for the shell: starts the user's application on $PORT, in place of the lab's
	Requests     []string // the paths to ask it for
	RequestsFile string   // or a file of requests
	AllowWrites  bool     // lets the file's POSTs and the like be sent
	Headers      []string // to send with each request: "Name: value"
	BootTimeout  time.Duration
	Patience     time.Duration // after which a silent server counts as hung

	Rubies []string // the programs; the baseline runs the first
	Tries  []string // more settings: "MALLOC_ARENA_MAX=2"

	// These are for a Lab alone.
	JIT        string        // "yjit" or "zjit", or several candidates: "zjit, yjit, yjit --yjit-mem-size=1"
	JITOptions []string      // more options for the Ruby with the JIT: "--yjit-mem-size=1"
	Load       int           // requests to keep in flight against one host at a time; 0 sends them one by one
	Limit      time.Duration // after which the lab stops by itself; an hour if zero

	// Progress, if set, hears how far the start has got, from 0 to 1 in each stage.
	Progress func(stage string, done float64)
}

// Lab is a running experiment.
type Lab struct {
	// Ruby is the version that its baseline runs: "4.0.6".
	Ruby string
	// Development says that the application is Rails in development mode, which production does not resemble.
	Development bool
	// Step is the one in which its data is to be read.
	Step time.Duration

	app      *App
	variants variants
	hosts    []*Host
	next     func() *traffic.Request
	inFlight int
	tallies  []estimate.Tally // by host, under load

	ending atomic.Bool // the round under way is the last
	cancel context.CancelFunc
	ready  chan struct{}
	done   chan struct{}
	err    error
}

// Start returns once every server answers. The lab runs until Stop or Finish is called,
// ctx ends, its time limit passes, or a server hangs or its master dies.
func Start(ctx context.Context, options Options, store *embedded.Store) (*Lab, error) {
	lab := &Lab{inFlight: options.Load, ready: make(chan struct{}), done: make(chan struct{})}
	if options.Progress == nil {
		options.Progress = func(string, float64) {}
	}
	if options.Load < 0 || options.Load > mostInFlight {
		return nil, fmt.Errorf("--load is a number of requests from 1 to %d", mostInFlight)
	}
	var err error
	if lab.variants, err = options.variants(); err != nil {
		return nil, err
	}
	if lab.app, err = NewApp(options); err != nil {
		return nil, err
	}
	limit := cmp.Or(options.Limit, defaultLimit)
	if err := lab.prepare(ctx, limit, options.Progress); err != nil {
		lab.stopHosts()
		return nil, err
	}
	ctx, lab.cancel = context.WithCancel(ctx)
	go func() {
		defer close(lab.done)
		if err := lab.run(ctx, limit, store); ctx.Err() == nil {
			lab.err = err
		}
		lab.stopHosts()
	}()
	return lab, nil
}

// prepare starts the hosts and warms them up. One goes first, so that a fault shows soon, and so does its size.
func (l *Lab) prepare(ctx context.Context, limit time.Duration, progress func(string, float64)) error {
	progress("starting the application", 0)
	if l.app.command == "" {
		for _, v := range l.variants {
			if _, err := findRuby(ctx, v.Setting); err != nil {
				return err
			}
		}
	}
	if err := l.startHosts(ctx, 0, 1); err != nil {
		return err
	}
	first := l.hosts[0]
	l.Ruby, l.Development = string(first.AtStart.Ruby), first.InDevelopment()
	if err := l.app.TryRequests(ctx, first, warmupTimeout); err != nil {
		return err
	}
	if reading, err := first.Read(ctx); err == nil && Room(reading) < l.variants.hosts() {
		return NoRoom(reading, l.variants.hosts())
	}
	progress("starting the application", 1.0/hostsPerVariant)
	if err := l.startHosts(ctx, 1, l.variants.hosts()); err != nil {
		return err
	}

	l.next = l.app.Mix.Replay()
	if l.app.command != "" {
		if err := l.warmUp(ctx, progress); err != nil {
			return err
		}
	}
	length := limit / mostSteps
	if l.inFlight > 0 {
		// A step must hold a turn of each setting.
		began := time.Now()
		l.tallies = make([]estimate.Tally, len(l.hosts))
		if err := l.loadEach(ctx, slices.Clone(l.tallies)); err != nil {
			return err
		}
		length = max(length, time.Since(began)/2)
	}
	l.Step = max(length+Step-1, Step).Truncate(Step)
	return nil
}

// HasArms reports whether there are several candidates, which ArmsLabel then tells apart.
func (l *Lab) HasArms() bool { return len(l.variants) > 2 }

// LeftOut says which requests of the file are not sent, and why.
func (l *Lab) LeftOut() []string { return l.app.LeftOut() }

// Crashes gives the [BUG] line of each host in which a Ruby has crashed, unless the lab's error has it.
// The lab must have stopped.
func (l *Lab) Crashes() (lines []string) {
	ending, _ := errors.AsType[hostError](l.err)
	for _, h := range l.hosts {
		if crash := h.crash(); crash != "" && h.name != ending.name {
			lines = append(lines, h.name+" "+crash)
		}
	}
	return lines
}

// Stop ends the lab, and returns when its processes have ended and it no longer
// writes to the store. It may be called more than once.
func (l *Lab) Stop() {
	l.cancel()
	<-l.done
}

// Finish is Stop after the requests under way have been answered. A host that never answers them hangs,
// and its silence has kept requests from the others, so the data must not be judged.
func (l *Lab) Finish() error {
	l.ending.Store(true)
	return l.Wait()
}

// Wait returns when the lab has ended, with the reason if it ended by itself.
func (l *Lab) Wait() error {
	<-l.done
	return l.err
}

// Await waits until the store holds enough of every host for discovery.
func (l *Lab) Await(ctx context.Context) error {
	select {
	case <-l.ready:
	case <-l.done:
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case <-l.ready:
		return nil
	default:
		return errors.New("the lab ended before it had data")
	}
}

func (l *Lab) run(ctx context.Context, limit time.Duration, store *embedded.Store) error {
	ctx, end := context.WithCancel(ctx)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer end()
		if l.inFlight > 0 {
			return ignoreCancel(l.sendLoad(ctx))
		}
		return ignoreCancel(l.sendRounds(ctx))
	})
	var readyHosts atomic.Int32
	hostReady := func() {
		if int(readyHosts.Add(1)) == len(l.hosts) {
			close(l.ready)
		}
	}
	for i, h := range l.hosts {
		group.Go(func() error {
			l.scrape(ctx, i, store, hostReady)
			return nil
		})
		group.Go(func() error {
			select {
			case <-h.exited:
				return h.explain(errors.New(h.ending()))
			case <-time.After(limit):
				return fmt.Errorf("the lab stopped at its time limit of %s", format.Duration(limit))
			case <-ctx.Done():
				return nil
			}
		})
	}
	return group.Wait()
}

func ignoreCancel(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// startHosts starts the hosts of a range of indexes at once, and keeps those that started.
func (l *Lab) startHosts(ctx context.Context, from, to int) error {
	hosts := make([]*Host, to-from)
	group, ctx := errgroup.WithContext(ctx)
	for i := range hosts {
		group.Go(func() (err error) {
			v := l.variants.of(from + i)
			hosts[i], err = l.app.Start(ctx, fmt.Sprintf("the lab's %s (%s)", hostName(from+i), v.name), v.Setting)
			return err
		})
	}
	err := group.Wait()
	l.hosts = append(l.hosts, slices.DeleteFunc(hosts, func(h *Host) bool { return h == nil })...)
	return err
}

func (l *Lab) stopHosts() {
	var stopping sync.WaitGroup
	for _, h := range l.hosts {
		stopping.Go(h.Stop)
	}
	stopping.Wait()
}
