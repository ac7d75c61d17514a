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
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/embedded"
	"jitdash/internal/format"
	"jitdash/ruby"
)

// The settings under which the lab's data gives a verdict in about a minute.
const (
	Step    = 3 * time.Second
	Warmup  = 10 * time.Second
	Refresh = 3 * time.Second
)

const (
	hostsPerGroup = 3
	defaultLimit  = time.Hour
)

// Options says what to run. The zero value compares YJIT with the interpreter
// on the ruby in PATH.
type Options struct {
	Ruby       string        // the program
	JIT        string        // "yjit" or "zjit"
	JITOptions []string      // more options for the Ruby with the JIT: "--yjit-mem-size=1"
	Limit      time.Duration // after which the lab stops by itself; an hour if zero
}

// Lab is a running experiment.
type Lab struct {
	// Ruby is the version that it runs: "4.0.6".
	Ruby string

	hosts  []*host
	client *http.Client
	cancel context.CancelFunc
	ready  chan struct{}
	done   chan struct{}
	err    chan error
}

// Start returns once every server listens. The lab runs until Stop is called,
// ctx ends, its time limit passes or a server's master dies.
func Start(ctx context.Context, options Options, store *embedded.Store) (*Lab, error) {
	program, err := findRuby(ctx, options)
	if err != nil {
		return nil, err
	}
	hosts, err := startHosts(ctx, program)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	lab := &Lab{
		Ruby: program.version, hosts: hosts, cancel: cancel,
		ready: make(chan struct{}), done: make(chan struct{}), err: make(chan error, 1),
		// A transport of its own uses no proxy, so nothing leaves loopback.
		client: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 10 * time.Second},
	}
	go func() {
		defer close(lab.done)
		err := lab.run(ctx, cmp.Or(options.Limit, defaultLimit), store)
		stopAll(hosts)
		if err != nil {
			lab.err <- err
		}
	}()
	return lab, nil
}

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

// startHosts starts both groups. Their hosts alternate, so that round-robin
// load reaches the two evenly.
func startHosts(ctx context.Context, program rubyProgram) ([]*host, error) {
	dir, err := os.MkdirTemp("", "jitdash-lab-")
	if err != nil {
		return nil, fmt.Errorf("write the lab's application: %w", err)
	}
	// A host that listens has read all its source, so even a kill leaves no files.
	defer os.RemoveAll(dir)
	probe := filepath.Join(dir, "jitdash_probe.rb")
	if err := errors.Join(os.CopyFS(dir, ruby.Lab), os.WriteFile(probe, []byte(ruby.Probe), 0o600)); err != nil {
		return nil, fmt.Errorf("write the lab's application: %w", err)
	}

	hosts := make([]*host, 2*hostsPerGroup)
	group, ctx := errgroup.WithContext(ctx)
	for i := range hosts {
		group.Go(func() (err error) {
			args := program.args(i%2 == 1, filepath.Join(dir, "lab", "host.rb"))
			hosts[i], err = startHost(ctx, fmt.Sprint("host-", i+1), program.path, args)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		stopAll(hosts)
		return nil, err
	}
	return hosts, nil
}

func stopAll(hosts []*host) {
	var stopping sync.WaitGroup
	for _, h := range hosts {
		if h != nil {
			stopping.Go(h.stop)
		}
	}
	stopping.Wait()
}
