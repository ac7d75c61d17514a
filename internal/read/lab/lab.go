// Package lab runs a real experiment on this machine: it starts Ruby servers
// with and without a JIT, sends them the same requests on loopback, and scrapes
// their probes into an embedded store.
package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/format"
	"jitdash/internal/read/embedded"
)

// The settings under which the lab's data gives a verdict in about a minute.
const (
	Step    = 3 * time.Second
	Warmup  = 10 * time.Second
	Refresh = 3 * time.Second

	// HostSpread is less than that of real hosts, since the lab's are processes of one machine.
	HostSpread = "2.5%"
)

const defaultLimit = time.Hour

// Options says what to run. The zero value compares YJIT with the interpreter
// on the ruby in PATH.
type Options struct {
	Ruby       string        // the program
	JIT        string        // "yjit" or "zjit", or several candidates: "zjit, yjit, yjit --yjit-mem-size=1"
	JITOptions []string      // more options for the Ruby with the JIT: "--yjit-mem-size=1"
	Limit      time.Duration // after which the lab stops by itself; an hour if zero

	Command  string   // for the shell: starts the user's application on $PORT, in place of the lab's
	Requests []string // the paths to ask it for
	Headers  []string // to send with them: "Name: value"

	// Progress, if set, hears how far the start has got, from 0 to 1 in each stage.
	Progress func(stage string, done float64)
}

// Lab is a running experiment.
type Lab struct {
	// Ruby is the version that it runs: "4.0.6".
	Ruby string
	// Development says that the application is Rails in development mode, which production does not resemble.
	Development bool

	variants variants
	hosts    []*host
	dir      string // to remove at the end, if any
	client   *http.Client
	header   http.Header
	nextPath func() string
	cancel   context.CancelFunc
	ready    chan struct{}
	done     chan struct{}
	err      chan error
}

// Start returns once every server answers. The lab runs until Stop is called,
// ctx ends, its time limit passes or a server's master dies.
func Start(ctx context.Context, options Options, store *embedded.Store) (*Lab, error) {
	lab := &Lab{client: newClient(), ready: make(chan struct{}), done: make(chan struct{}), err: make(chan error, 1)}
	if options.Progress == nil {
		options.Progress = func(string, float64) {}
	}
	var err error
	if lab.variants, err = options.variants(); err != nil {
		return nil, err
	}
	start := lab.startForum
	if strings.TrimSpace(options.Command) != "" {
		start = lab.startCommand
	} else if len(options.Requests)+len(options.Headers) > 0 {
		return nil, errors.New("--request and --request-header are for your own application: name it with --command")
	}
	if err := start(ctx, options); err != nil {
		lab.cleanUp()
		return nil, err
	}
	ctx, lab.cancel = context.WithCancel(ctx)
	go func() {
		defer close(lab.done)
		err := lab.run(ctx, cmp.Or(options.Limit, defaultLimit), store)
		lab.cleanUp()
		if err != nil {
			lab.err <- err
		}
	}()
	return lab, nil
}

// HasArms reports whether there are several candidates, which ArmsLabel then tells apart.
func (l *Lab) HasArms() bool { return len(l.variants) > 2 }

// Stop ends the lab, and returns when its processes have ended and it no longer
// writes to the store. It may be called more than once.
func (l *Lab) Stop() {
	l.cancel()
	<-l.done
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

// Err delivers the reason if the lab ends by itself, and otherwise nothing.
func (l *Lab) Err() <-chan error { return l.err }

func (l *Lab) run(ctx context.Context, limit time.Duration, store *embedded.Store) error {
	group, ctx := errgroup.WithContext(ctx)
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(func() { l.sendLoad(ctx) })
	var readyHosts atomic.Int32
	hostReady := func() {
		if int(readyHosts.Add(1)) == len(l.hosts) {
			close(l.ready)
		}
	}
	for _, h := range l.hosts {
		work.Go(func() { l.scrapeEverySecond(ctx, h, store, hostReady) })
		group.Go(func() error {
			select {
			case <-h.exited:
				return h.failure()
			case <-time.After(limit):
				return fmt.Errorf("the lab stopped at its time limit of %s", format.Duration(limit))
			case <-ctx.Done():
				return nil
			}
		})
	}
	return group.Wait()
}

// startHosts starts the hosts of a range of indexes at once, and keeps those that started.
func (l *Lab) startHosts(ctx context.Context, from, to int, start func(context.Context, int) (*host, error)) error {
	hosts := make([]*host, to-from)
	group, ctx := errgroup.WithContext(ctx)
	for i := range hosts {
		group.Go(func() error {
			h, err := start(ctx, from+i)
			if err == nil {
				hosts[i], h.variant = h, l.variants.of(from+i).name
			}
			return err
		})
	}
	err := group.Wait()
	l.hosts = append(l.hosts, slices.DeleteFunc(hosts, func(h *host) bool { return h == nil })...)
	return err
}

func (l *Lab) cleanUp() {
	var stopping sync.WaitGroup
	for _, h := range l.hosts {
		stopping.Go(h.stop)
	}
	stopping.Wait()
	_ = os.RemoveAll(l.dir) // what is left is in the system's folder for temporary files
}
