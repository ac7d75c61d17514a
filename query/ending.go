package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/lifecycle"
	"jitdash/query/internal/plan"
)

// ending looks out for the end of a comparison, and then follows the one group that is left. The comparison is still
// polled, so that it can begin again, and nothing depends on having seen it end. A nil one looks out for nothing.
// With several splits or arms, the comparison ends once all of them have. The time of the end can be two scrapes late.
type ending struct {
	whole *Poller // of the application as one group; nil until the comparison is interrupted
	over  bool    // the comparison has ended, and whole is shown in its place
	since time.Time
	// endings has one for each split, by its value. One whose experiment lies before the window has none.
	endings map[string]*fleet.Ending

	last      *Poller // of the comparison up to lastUntil, or nil if that cannot be found
	lastUntil time.Time

	isLast  bool  // this poller is another's last, and so ends before the change
	resumed int64 // the step before which the comparison was another one

	interruptions []*lifecycle.Interruption // one for each snapshot; nil where its sides still differ
	fetches       int                       // of the comparison, when they were found
	window        fleet.Span
}

// poll runs after the comparison has been read.
func (e *ending) poll(ctx context.Context, p *Poller, since, until time.Time) error {
	if e == nil || p.plan.OneSided() {
		return nil
	}
	// Steps that a shortened window leaves out may show the change.
	window := fleet.Between(max(p.loaded.From, p.plan.StepOf(p.plan.Began.UnixMilli())+1), p.window().To)
	if e.fetches != p.fetcher.fetches || e.window != window {
		e.fetches, e.window, e.interruptions = p.fetcher.fetches, window, nil
		snapshots := p.fetcher.table.Snapshots(window, nil, nil)
		for _, s := range snapshots {
			e.interruptions = append(e.interruptions, lifecycle.FindInterruption(s))
		}
		e.resumed = 0
		if p.plan.ByWorker && p.plan.Options.Since.IsZero() {
			e.resumed = lifecycle.Resumed(snapshots[0])
		}
	}
	if e.isLast || slices.Contains(e.interruptions, nil) {
		e.over, e.whole = false, nil
		return nil
	}
	e.since = since
	for _, in := range e.interruptions {
		if from := in.Snapshot.Time(cmp.Or(in.Experiment, in.Steady) - 2); in.Last > 0 && from.Before(since) {
			since = from
		}
	}
	if err := e.readWhole(ctx, p, since, until); err != nil || e.whole == nil {
		return err
	}
	if !e.over {
		if late, err := e.caughtUp(ctx, p); late || err != nil {
			return err
		}
	}
	e.over, e.endings = true, map[string]*fleet.Ending{}
	all := e.whole.fetcher.table.Snapshots(e.whole.window(), nil, nil)
	var lastUntil time.Time
	for _, in := range e.interruptions {
		at := slices.IndexFunc(all, func(s *fleet.Snapshot) bool { return maps.Equal(s.Split, in.Snapshot.Split) })
		if at < 0 || !in.Ended(all[at]) && !p.plan.Past && (in.Last > 0 || !p.plan.Moved) {
			e.over = false
			return nil
		}
		if in.Experiment > 0 {
			found := in.Ending(all[at])
			e.endings[all[at].Split[p.plan.Split]] = found
			if lastUntil.IsZero() || found.Until.Before(lastUntil) {
				lastUntil = found.Until
			}
		}
	}
	p.rediscovery.bringForward(until, p.plan.Step) // the next experiment may have other labels
	return e.readLast(ctx, p, lastUntil)
}

// caughtUp reports whether samples from the start of an interruption have arrived since the comparison was read.
// The whole application was read later, so a group whose samples were only late would seem to have joined the other.
func (e *ending) caughtUp(ctx context.Context, p *Poller) (bool, error) {
	var steps fleet.Span
	for _, in := range e.interruptions {
		steps = hull(steps, fleet.Between(in.Last, in.Last+fleet.CurrentSteps).Within(p.loaded))
	}
	err := p.count(ctx, steps)
	return p.late.changed.Steps() > 0, err
}

func (e *ending) readWhole(ctx context.Context, p *Poller, since, until time.Time) (err error) {
	if e.whole == nil {
		o := p.plan.Resolved()
		o.Design, o.Switched, o.Until = string(fleet.OneGroup), time.Time{}, until
		o.Profile, o.Workload = p.plan.Options.Profile, p.plan.Options.Workload
		if e.whole, err = Discover(ctx, p.client, o); err != nil {
			return onlyUnread(ctx, err)
		}
	}
	changed, err := e.whole.Poll(ctx, since, until, nil)
	if changed {
		p.fetcher.fetches++
		e.fetches++
	}
	return err
}

// readLast reads the comparison as a run with that --until would.
func (e *ending) readLast(ctx context.Context, p *Poller, until time.Time) error {
	if until.Equal(e.lastUntil) {
		return nil
	}
	e.last = nil
	if !until.IsZero() {
		o := p.plan.Resolved()
		o.Since, o.Until, o.Workload = p.plan.Options.Since, until, p.plan.Options.Workload
		last, err := Discover(ctx, p.client, o)
		if err == nil {
			last.ending.isLast = true
			_, err = last.Poll(ctx, last.plan.Began, until, nil)
		}
		if err == nil {
			e.last = last
		} else if onlyUnread(ctx, err) != nil {
			return err
		}
	}
	e.lastUntil = until
	p.fetcher.fetches++
	return nil
}

// onlyUnread drops an error that says that there is nothing to read.
func onlyUnread(ctx context.Context, err error) error {
	if unread(err) || ctx.Err() != nil {
		return err
	}
	return nil
}

// snapshots returns those of the one group that is left, or nil while the comparison goes on.
func (e *ending) snapshots(of *plan.Plan) []*fleet.Snapshot {
	if e == nil || !e.over {
		return nil
	}
	all := e.whole.Snapshots()
	for _, s := range all {
		since := e.since
		s.Insisted = ""
		if found := e.endings[s.Split[of.Split]]; found != nil {
			s.Ended, since = new(*found), later(since, found.Until)
			if e.last != nil {
				s.Ended.Until = e.lastUntil
				s.Ended.Last = slices.DeleteFunc(e.last.Snapshots(), func(last *fleet.Snapshot) bool {
					return !maps.Equal(last.Split, s.Split)
				})
			}
		}
		for _, part := range s.WithJobs() {
			part.From = min(max(part.From, part.Steps(since.Sub(time.Unix(0, 0)))), part.To)
		}
	}
	return all
}

// pollers returns those that a recording must hold besides the comparison's.
func (e *ending) pollers() []*Poller {
	if e == nil || e.whole == nil {
		return nil
	}
	jobs, _ := e.whole.jobs.pollers()
	if e.last != nil {
		return append(jobs, e.whole, e.last.history.poller)
	}
	return append(jobs, e.whole)
}
