package lab

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	requestsPerSecond = 100 // over all hosts, at most

	// YJIT compiles a method of a large application at its 120th call.
	warmupVisits  = 150 // of each request to each host
	warmupTimeout = 45 * time.Second
)

// sendRounds sends requests until ctx ends or a host hangs.
func (l *Lab) sendRounds(ctx context.Context) error {
	ticker := time.NewTicker(time.Second / requestsPerSecond)
	defer ticker.Stop()
	for !l.ending.Load() && ctx.Err() == nil {
		if err := l.sendRound(ctx, func() { <-ticker.C }); err != nil {
			return err
		}
	}
	return nil
}

// warmUp sends some rounds as fast as they are answered, or as many as there is time for.
func (l *Lab) warmUp(ctx context.Context, progress func(string, float64)) error {
	began, rounds := time.Now(), warmupVisits*l.app.Mix.Len()
	for round := 0; round < rounds && time.Since(began) < warmupTimeout; round++ {
		progress("warming up", max(float64(round)/float64(rounds), time.Since(began).Seconds()/warmupTimeout.Seconds()))
		if err := l.sendRound(ctx, func() {}); err != nil {
			return err
		}
	}
	return nil
}

// sendRound sends the next request to every host. One request is under way at a time, so that hosts
// do not compete for a core and a slow application is not buried.
func (l *Lab) sendRound(ctx context.Context, pause func()) error {
	request := l.next()
	for _, i := range Turns(len(l.hosts)) {
		pause()
		// A failed request is the experiment's to report, through the probe.
		if _, err := l.app.Send(ctx, l.hosts[i], request); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return l.hosts[i].explain(err)
		}
	}
	return nil
}

// Turns returns the order in which some hosts get a request. It is random,
// since the first to be asked fills any cache that they share.
func Turns(hosts int) []int { return rand.Perm(hosts) }
