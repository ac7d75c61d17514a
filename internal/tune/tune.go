// Package tune races settings of Ruby on the lab's servers. It decides which settings run, when and for how long.
//
// A heat is some fresh servers and one interpreter, which take turns on the same requests. The first heats run
// each JIT with its defaults, the next run caps and thresholds, and the last run the finalists again.
package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/format"
	"jitdash/internal/read/lab"
	"jitdash/internal/setting"
)

// Options says what to race.
type Options struct {
	lab.Options
	Memory   *race.Limit // nil for none
	Duration time.Duration
	// Update hears how the race stands after each round of requests.
	Update func(race.Progress)
}

// Run races until the settings are told apart, the time is up or ctx ends, and returns the result so far.
// A fault that ends the race early comes with a result, unless it came before the first heat.
func Run(ctx context.Context, o Options) (*race.Result, error) {
	began := time.Now()
	tries, err := o.ParseTries()
	if err != nil {
		return nil, err
	}
	app, err := lab.NewApp(o.Options)
	if err != nil {
		return nil, err
	}
	// The last of the time is for stopping the servers.
	end := began.Add(o.Duration - min(o.Duration/20, 5*time.Second))
	racing, cancel := context.WithDeadline(ctx, end)
	defer cancel()

	o.Update(race.Progress{Stage: "starting the application", Length: o.Duration})
	servers := newServers(app)
	interpreters, err := servers.examine(racing, o.AllRubies(), o.Duration/10)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("starting the application took all of the --duration of %s: raise it",
			format.Duration(o.Duration))
	} else if err != nil {
		return nil, err
	}

	s := &schedule{track: servers, room: servers.room, end: end, race: race.Race{Limit: o.Memory}}
	s.update = func(stage string, r race.Result) {
		o.Update(race.Progress{
			Stage: stage, Elapsed: time.Since(began), Length: o.Duration, Result: r, SomeFailed: app.SomeFailed(),
		})
	}
	err = s.run(racing, interpreters, tries)
	if len(s.race.Entries) == 1 {
		return nil, fmt.Errorf("Ruby %s has no JIT, so there is nothing to race. %w", //nolint:staticcheck // a name
			interpreters[0].Version, lab.ErrNoJIT)
	}

	result := s.race.Standings().Result()
	result.LeftOut = app.LeftOut()
	result.Summary = append(result.Summary, coverage(result, app))
	result.Notes = append(result.Notes, s.notes...)
	if ctx.Err() != nil || err != nil {
		result.Summary = slices.Insert(result.Summary, 0,
			"The race was interrupted after "+format.Duration(time.Since(began))+", and a whole one may choose differently.")
	}
	if servers.development {
		result.Notes = append(result.Notes, "Rails ran in development mode, which spends its time on other things "+
			"than production does. Set RAILS_ENV=production.")
	}
	if o.Command == "" {
		result.Notes = append(result.Notes, "This is the lab's own small application. Name yours with --command.")
	}
	return &result, err
}

// coverage says how much of the application the race has seen.
func coverage(r race.Result, app *lab.App) string {
	requests := "a mix of " + format.Count(app.Mix.Len(), "request", "requests")
	if app.Mix.Sampled() {
		requests += fmt.Sprintf(", sampled from %d", app.Mix.Found)
	}
	routes := format.Count(r.Routes, "route", "routes")
	if r.Routes == 0 {
		routes = "no route that the probe could name"
	}
	text := fmt.Sprintf("The race covered %s, with %s. A real site runs more code and compiles more, so leave room",
		routes, requests)
	if r.Choice != nil && r.Choice.Entry().JIT != setting.NoJIT && r.Choice.Entry().Cap() == 0 {
		return text + ": this setting leaves the JIT its default cap."
	}
	return text + "."
}
