// Package watch keeps a comparison current. A Session takes one look at a time,
// for commands; a Loop takes them in the background, for the dashboard.
package watch

import (
	"context"
	"errors"
	"slices"
	"time"

	"jitdash/internal/fleet"
	"jitdash/model"
	"jitdash/query"
)

// longestDefault is how far back a window reaches when no start was given.
const longestDefault = 24 * time.Hour

// Session is one comparison on one source. It is not safe for concurrent use.
type Session struct {
	Source     model.Source
	Client     *query.Client
	Options    query.Options // a zero Until follows the present
	Experiment model.Experiment
	Refresh    time.Duration
	Timeout    time.Duration
	Notes      []fleet.Note // for every result to carry
	// Save stores a choice of groups and says where. It is nil if there is nowhere to.
	Save func(query.Options) (string, error)

	poller   *query.Poller
	plan     query.Plan
	length   time.Duration // of the window; 0 for the whole experiment
	pinned   time.Time     // the window's end while it is panned
	swapped  bool
	report   *model.Report
	verdicts verdictLog
}

// now has no monotonic reading, which would stand still while a laptop sleeps.
func (s *Session) now() time.Time { return time.Now().Round(0) }

// Live reports whether the window ends at the present. A file's never does, whatever its dates.
func (s *Session) Live() bool {
	return s.Source.Kind != "file" && (s.Options.Until.IsZero() || s.Options.Until.After(s.now()))
}

func (s *Session) naturalEnd() time.Time {
	if s.Live() {
		return s.now()
	}
	return s.Options.Until
}

// Window returns the span that a Look would cover now.
func (s *Session) Window() (since, until time.Time) {
	since, until = s.plan.Since, s.naturalEnd()
	if !s.pinned.IsZero() {
		until = s.pinned
	}
	length := s.length
	if length == 0 && s.Options.Since.IsZero() {
		length = longestDefault
	}
	if cut := until.Add(-length); length > 0 && s.plan.Deploy.IsZero() && cut.After(since) {
		since = cut
	}
	return since, until
}

// Poller returns the poller, or nil if discovery has not succeeded.
func (s *Session) Poller() *query.Poller { return s.poller }

// Look discovers what to compare if that is not known yet, polls, and compares.
// If polling fails it returns both the error and a report that says CANNOT TELL.
// The report is the same pointer as before if nothing has changed. While history
// loads, progress, which may be nil, is called now and then with the report so far.
func (s *Session) Look(ctx context.Context, progress func(done float64, soFar func() *model.Report)) (*model.Report, error) {
	if s.poller == nil {
		options := s.Options
		options.Until = s.naturalEnd()
		poller, err := query.Discover(ctx, s.Client, options)
		if err != nil {
			return nil, err
		}
		s.poller, s.plan = poller, poller.Plan()
		s.Source.Profile, s.Source.Workload = s.plan.Profile, s.plan.Workload
		s.Source.Simulated = s.Source.Simulated || s.plan.Simulated
	}
	since, until := s.Window()
	changed, err := s.poller.Poll(ctx, since, until, func(done float64) {
		if progress != nil {
			progress(done, func() *model.Report { return s.compare(s.snapshots()) })
		}
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if changed || s.report == nil {
		snapshots := s.snapshots()
		s.report = s.compare(snapshots)
		if err == nil && s.length == 0 && s.pinned.IsZero() {
			s.verdicts.observe(s.report, snapshots, s.Experiment)
		}
		s.verdicts.addTo(s.report)
	}
	return s.report, err
}

func (s *Session) snapshots() []*model.Snapshot {
	snapshots := s.poller.Snapshots()
	for _, snapshot := range snapshots {
		if s.swapped {
			snapshot.Baseline, snapshot.Candidate = snapshot.Candidate, snapshot.Baseline
		}
		snapshot.Notes = slices.Concat(snapshot.Notes, s.Notes)
	}
	return snapshots
}

func (s *Session) compare(snapshots []*model.Snapshot) *model.Report {
	report := &model.Report{Schema: 1, Source: s.Source}
	for _, snapshot := range snapshots {
		report.Results = append(report.Results, model.Compare(snapshot, s.Experiment))
	}
	return report
}

// Backoff returns how long to wait after a run of failures, the last with err.
func Backoff(failures int, err error) time.Duration {
	wait := min(time.Second<<min(failures-1, 5), 30*time.Second)
	if limited, ok := errors.AsType[interface {
		error
		RetryAfter() time.Duration
	}](err); ok {
		return max(wait, limited.RetryAfter())
	}
	return wait
}
