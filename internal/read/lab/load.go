package lab

import (
	"context"
	"fmt"
	"sync"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/result"
	"jitdash/internal/read/traffic"
)

const (
	mostInFlight = 512

	// A host's turn lasts at least turnLength, and at least turnWaves requests for each one in flight.
	turnLength = 500 * time.Millisecond
	turnWaves  = 3
)

// sendLoad loads each host in turn until the lab ends or a host hangs.
func (l *Lab) sendLoad(ctx context.Context) error {
	for !l.ending.Load() && ctx.Err() == nil {
		if err := l.loadEach(ctx, l.tallies); err != nil {
			return err
		}
	}
	return nil
}

// loadEach gives each host one turn. The settings alternate, so a busy moment on the machine slows them equally.
func (l *Lab) loadEach(ctx context.Context, tallies []estimate.Tally) error {
	for i, h := range l.hosts {
		if err := l.loadOne(ctx, h, &tallies[i]); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return h.explain(err)
		}
	}
	return nil
}

// loadOne keeps requests in flight against a host for a turn, and waits for the last of them.
func (l *Lab) loadOne(ctx context.Context, h *Host, tally *estimate.Tally) (hang error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// A request may wait long behind the others, so only the host's silence shows a hang.
	watchdog := time.AfterFunc(l.app.patience, cancel)
	defer watchdog.Stop()

	var mu sync.Mutex // guards sent, tally, hang and l.next
	began, sent := time.Now(), 0
	take := func() (r *traffic.Request, number int) {
		mu.Lock()
		defer mu.Unlock()
		if ctx.Err() != nil || sent >= turnWaves*l.inFlight && time.Since(began) >= turnLength {
			return nil, 0
		}
		sent++
		return l.next(), sent
	}
	var clients sync.WaitGroup
	for range l.inFlight {
		clients.Go(func() {
			header := l.app.header.Clone()
			for r, number := take(); r != nil; r, number = take() {
				start := time.Now()
				header.Set("X-Request-Start", fmt.Sprint("t=", start.UnixMicro())) // so that the probe sees the queue
				failure := l.app.exchange(ctx, h, r, header)
				mu.Lock()
				if ctx.Err() != nil {
					hang = l.app.hang(r)
				} else {
					watchdog.Reset(l.app.patience)
					// The first wave finds no queue, so its response times are not those under load.
					tally.Add(failure == "", time.Since(start).Seconds(), number > l.inFlight)
				}
				mu.Unlock()
			}
		})
	}
	clients.Wait()
	tally.Seconds += time.Since(began).Seconds()
	return hang
}

// Load returns how each setting did under load, or nil if there was none. The lab must have stopped.
func (l *Lab) Load() *result.Load {
	if l.inFlight == 0 {
		return nil
	}
	names, groups := make([]string, len(l.variants)), make([][]estimate.Tally, len(l.variants))
	for i, tally := range l.tallies {
		v := i % len(l.variants)
		names[v], groups[v] = l.variants[v].name, append(groups[v], tally)
	}
	return estimate.UnderLoad(l.inFlight, names, groups, HostSpread)
}
