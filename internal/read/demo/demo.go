// Package demo simulates fleets of Ruby servers. It only writes the samples that
// their exporters would: a scenario sets the true effects, and every figure that
// is shown comes out of the same queries and statistics as for a live server.
//
// Every series has the label simulated="true", so that it stays marked when it
// is recorded or loaded into Prometheus.
package demo

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
)

const (
	// tick is how often a running demo catches up with the clock.
	tick = 5 * time.Second
	// retention covers the longest window, a day before a deploy and a day after.
	retention = 50 * time.Hour
)

// Scenario is a story for the simulator to play.
type Scenario struct {
	Name   string
	Deploy bool   // it compares before with after, and not two groups
	Arms   string // the label whose values it compares, if there are more than two

	fleet fleet
}

// Names lists the scenarios, the default first.
func Names() []string {
	var names []string
	for _, s := range scenarios() {
		names = append(names, s.Name)
	}
	return names
}

// Start returns a store with the scenario's history up to now, and keeps adding to it as time passes until ctx ends.
func (s Scenario) Start(ctx context.Context, seed uint64, now time.Time) *embedded.Store {
	store := embedded.New()
	simulation := s.Simulate(seed, now, func(l labels.Labels) Series { return store.Series(l) })
	simulation.Advance(now)
	go keepMoving(ctx, simulation, store, time.Until(now))
	return store
}

// Find returns the scenario of a name, or the default for "".
func Find(name string) (Scenario, error) {
	for _, s := range scenarios() {
		if name == s.Name || name == "" {
			return s, nil
		}
	}
	return Scenario{}, fmt.Errorf("the demo is %q, and must be one of %s", name, strings.Join(Names(), ", "))
}

// keepMoving follows the wall clock, which unlike the monotonic one runs on while
// a laptop sleeps. The simulation's clock is ahead of it by skew.
func keepMoving(ctx context.Context, simulation *Simulation, store *embedded.Store, skew time.Duration) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for ticks := 1; ; ticks++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now().Round(0).Add(skew)
		simulation.Advance(now)
		if ticks%int(time.Hour/tick) == 0 {
			store.Trim(now.Add(-retention))
		}
	}
}
