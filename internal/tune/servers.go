package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/compare/race"
	"jitdash/internal/read/lab"
	"jitdash/internal/read/traffic"
	"jitdash/internal/setting"
)

// timingsDelay is how long a server may take to report its last requests. Its workers share theirs each second.
const timingsDelay = 2500 * time.Millisecond

// servers is the track of real servers.
type servers struct {
	app   *lab.App
	hosts map[*race.Run]*lab.Host
	all   []*race.Run // those that have stopped too
	next  func() *traffic.Request

	room        int
	development bool
}

func newServers(app *lab.App) *servers {
	return &servers{app: app, hosts: map[*race.Run]*lab.Host{}}
}

// examine starts each Ruby's interpreter, to learn its version. The first also tries the requests, and shows how
// many servers there is room for. It does not race, since those requests have given it a head start.
func (s *servers) examine(ctx context.Context, rubies []string, within time.Duration) ([]*race.Entry, error) {
	var interpreters []*race.Entry
	for i, ruby := range rubies {
		if slices.Contains(rubies[:i], ruby) {
			return nil, fmt.Errorf("--ruby lists %s twice", ruby)
		}
		plain := setting.Setting{Ruby: ruby, JIT: setting.NoJIT}
		host, err := s.app.Start(ctx, "the application", plain)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			err = s.examineFirst(ctx, host, within)
		}
		host.Stop()
		if err != nil {
			return nil, err
		}
		interpreters = append(interpreters, &race.Entry{Setting: plain, Version: host.AtStart.Ruby})
	}
	return interpreters, nil
}

func (s *servers) examineFirst(ctx context.Context, host *lab.Host, within time.Duration) error {
	if math.IsNaN(host.AtStart.Memory) {
		return errors.New("tune measures memory, which the probe can do only on Linux: run it there, or in a container")
	}
	if err := s.app.TryRequests(ctx, host, within); err != nil {
		return err
	}
	reading, err := host.Read(ctx)
	if err != nil {
		return fmt.Errorf("read the application's probe: %w", err)
	}
	s.room, s.development = lab.Room(reading), host.InDevelopment()
	if s.room < 2 {
		return lab.NoRoom(reading, 2)
	}
	return nil
}

func (s *servers) start(ctx context.Context, runs []*race.Run) []error {
	hosts, faults := make([]*lab.Host, len(runs)), make([]error, len(runs))
	// More boots than cores would only make each slower, and closer to its timeout.
	var booting errgroup.Group
	booting.SetLimit(runtime.GOMAXPROCS(0))
	for i, run := range runs {
		booting.Go(func() error {
			if faults[i] = ctx.Err(); faults[i] == nil {
				hosts[i], faults[i] = s.app.Start(ctx, "the application", run.Entry.Setting)
			}
			return nil
		})
	}
	_ = booting.Wait() // the errors are in faults
	for i, run := range runs {
		if hosts[i] != nil {
			s.hosts[run], run.Readings, run.Failed = hosts[i], []race.Reading{hosts[i].AtStart}, map[string]string{}
		}
	}
	s.all, s.next = append(s.all, runs...), s.app.Mix.Replay()
	return faults
}

func (s *servers) stop(runs []*race.Run) {
	var stopping sync.WaitGroup
	for _, run := range runs {
		if host := s.hosts[run]; host != nil {
			stopping.Go(host.Stop)
			delete(s.hosts, run)
		}
	}
	stopping.Wait()
}

func (s *servers) round(ctx context.Context, runs []*race.Run, until time.Time) error {
	sent := 0
	for ; (sent == 0 || time.Now().Before(until)) && runs[0].Broken == "" && ctx.Err() == nil; sent++ {
		request := s.next()
		if request == nil {
			return errors.New("the race cannot go on: every request has failed under the interpreter. " +
				"If they need a login, its session may have expired")
		}
		s.send(ctx, runs, request)
	}
	if runs[0].Broken != "" {
		return nil
	}
	readings := make([]race.Reading, len(runs))
	var reading sync.WaitGroup
	for i, run := range runs {
		if run.Broken == "" {
			reading.Go(func() { readings[i] = s.read(ctx, run, sent) })
		}
	}
	reading.Wait()
	for i, run := range runs {
		if run.Broken == "" && ctx.Err() == nil { // a round that was cut short is uneven
			run.Readings = append(run.Readings, readings[i])
		}
	}
	return nil
}

// send gives one request to each server in turn. A failure counts against a setting
// unless the same request fails under the interpreter too, now or later.
func (s *servers) send(ctx context.Context, runs []*race.Run, request *traffic.Request) {
	failures, deaths := make([]string, len(runs)), make([]string, len(runs))
	for _, i := range lab.Turns(len(runs)) {
		if runs[i].Broken != "" {
			continue
		}
		host := s.hosts[runs[i]]
		failure, hang := s.app.Send(ctx, host, request)
		switch {
		case ctx.Err() != nil:
			return
		case hang != nil:
			deaths[i] = hang.Error()
		case failure == lab.NoAnswer:
			deaths[i] = host.Death()
		}
		failures[i] = failure
	}
	if deaths[0] != "" { // the heat ends, so it does not matter what else the request has killed
		clear(deaths[1:])
	}
	for i, run := range runs {
		run.Broken = cmp.Or(run.Broken, deaths[i])
		if failures[i] != "" && failures[0] == "" {
			run.Failed[request.Identity()], run.Failures = failures[i]+" for "+request.String(), run.Failures+1
		}
	}
	if failures[0] != "" {
		s.app.Mix.Drop(request, "the interpreter sometimes "+failures[0])
		for _, run := range s.all {
			delete(run.Failed, request.Identity())
		}
	}
}

// read returns a server's figures once they include the requests that it was sent. If it has crashed, it says so.
func (s *servers) read(ctx context.Context, run *race.Run, sent int) race.Reading {
	host, began := s.hosts[run], time.Now()
	for {
		reading, err := host.Read(ctx)
		late := time.Since(began) > timingsDelay // a cache in front of Ruby may have answered
		switch {
		case ctx.Err() != nil:
		case err == nil && reading.Crashes > 0:
			run.Broken = cmp.Or(host.Death(), "lost a worker to a crash")
		case err != nil && late:
			run.Broken = cmp.Or(host.Death(), "hangs: its probe has stopped answering")
		case err != nil || reading.Requests < run.Last().Requests+float64(sent) && !late:
			time.Sleep(time.Since(began) / 2)
			continue
		}
		return reading
	}
}
