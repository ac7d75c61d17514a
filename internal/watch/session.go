package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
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
	Notes      []result.Finding // for every result to carry
	Zone       *time.Location   // of the times in sentences; nil for UTC
	// For metrics pages: the first scrape, before which no window begins, and the first since the last gap.
	First, Unbroken time.Time
	ScrapeInterval  time.Duration // of metrics pages; 0 for any other source
	// Speed, if set, plays the experiment from its start, at so many times its own pace.
	Speed float64
	// Scrapes tells how metrics pages are answering. It is nil for any other source.
	Scrapes func() fleet.Scrapes
	// Shift, if set, returns the window's times for a server whose clock is ahead by so
	// much. Those that were given as "2h ago" move with it.
	Shift func(ahead time.Duration) (since, until, deploy time.Time)
	// Save stores a choice of groups and says where. It is nil if there is nowhere to.
	Save func(query.Options) (string, error)
	// Repeat, if set, gives a report its Command.
	Repeat func(query.Options) string

	poller   *query.Poller
	plan     query.Plan
	length   time.Duration // of the window; 0 for the whole experiment
	pinned   time.Time     // the window's end while it is panned
	clock    serverClock
	playback playback
	scrapes  fleet.Scrapes // as of the last poll
	swapped  bool
	report   *model.Report
	verdicts verdictLog
}

// Connect returns a session that polls every 15 seconds. It checks the settings, and sends nothing.
func Connect(source model.Source, server query.Server, o query.Options, e model.Experiment) (*Session, error) {
	client, err := query.Connect(server)
	if err != nil {
		return nil, err
	}
	source.Name = cmp.Or(source.Name, client.Name())
	return &Session{Source: source, Client: client, Options: o, Experiment: e, Refresh: 15 * time.Second}, query.Check(o)
}

// shelfLife is how long a result stays current: long enough for one poll to be slow.
func (s *Session) shelfLife() time.Duration { return 2 * (s.Refresh + s.Client.Timeout()) }

// following reports whether the window moves with the present.
func (s *Session) following() bool { return s.live() && s.pinned.IsZero() }

// live reports whether the window ends at the present.
func (s *Session) live() bool { return s.growing() && !s.playing() }

// growing reports whether new data is still to come. To a file none is, whatever its dates.
func (s *Session) growing() bool {
	return s.Source.Kind != model.SourceFile && (s.Options.Until.IsZero() || s.Options.Until.After(s.clock.now()))
}

// naturalEnd is the window's end while it is not panned.
func (s *Session) naturalEnd() time.Time {
	if s.playing() {
		return s.playback.at
	}
	return s.sourceEnd()
}

func (s *Session) sourceEnd() time.Time {
	if s.growing() {
		return s.clock.now()
	}
	return s.Options.Until
}

// window returns the span that a poll would cover now.
func (s *Session) window() (since, until time.Time) {
	since, until = s.plan.Since, s.naturalEnd()
	if !s.pinned.IsZero() {
		until = s.pinned
	}
	length := s.length
	if length == 0 && s.Options.Since.IsZero() {
		length = longestDefault
	}
	if cut := until.Add(-length); length > 0 && !s.plan.BeforeAfter() && cut.After(since) {
		since = cut
	}
	if s.First.After(since) {
		since = s.First
	}
	return since, until
}

// FirstStepEnd returns the end of the first whole step of unbroken scrapes.
func (s *Session) FirstStepEnd() time.Time {
	step := cmp.Or(s.plan.Step, s.Options.Step, time.Minute)
	return s.Unbroken.Add(2*step - time.Duration(s.Unbroken.UnixNano())%step)
}

// Plan returns what the last discovery to succeed decided.
func (s *Session) Plan() query.Plan { return s.plan }

// Poller returns the poller, or nil if the last discovery failed.
func (s *Session) Poller() *query.Poller { return s.poller }

// poll discovers what to compare if that is not known yet, reads what is new, and
// compares. If reading fails it returns both the error and the numbers that it has.
// The report is the same pointer as before if nothing has changed.
func (s *Session) poll(ctx context.Context, progress func(done float64)) (*model.Report, error) {
	notes := s.notes()
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	if err := s.play(ctx); err != nil {
		return nil, err
	}
	changed, err := s.read(ctx, progress)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if changed || s.report == nil || !slices.EqualFunc(notes, s.notes(), result.Finding.SaysTheSame) {
		snapshots := s.snapshots()
		s.report = s.compare(snapshots)
		if err == nil && s.length == 0 && s.pinned.IsZero() && snapshots[0].From < snapshots[0].To {
			s.verdicts.observe(s.report, snapshots, s.Experiment)
		}
		s.verdicts.addTo(s.report)
	}
	return s.report, err
}

// prepare learns how the source is doing, and makes a poller if there is none.
func (s *Session) prepare(ctx context.Context) (err error) {
	if s.Scrapes != nil {
		s.scrapes = s.Scrapes()
		if s.scrapes.Err != nil {
			return s.scrapes.Err
		}
	}
	if s.Source.Kind == model.SourceServer {
		first := s.clock.read.IsZero()
		if err := s.clock.set(ctx, s.Client.Now); err != nil {
			return err
		}
		if first && s.clock.ahead != 0 && s.Shift != nil {
			s.Options.Since, s.Options.Until, s.Options.Deploy = s.Shift(s.clock.ahead)
		}
	}
	if s.poller != nil {
		return nil
	}
	options := s.Options
	options.Until = s.sourceEnd()
	if s.poller, err = query.Discover(ctx, s.Client, options); err != nil {
		if errors.Is(err, query.ErrNoKnownMetrics) && s.scrapes.WithoutProbe != "" {
			err = fmt.Errorf("%s\n%w", s.scrapes.WithoutProbe, err)
		}
		for _, note := range s.scrapes.Notes {
			err = fmt.Errorf("%w\n%s", err, note.Text) // a page that is down may be why
		}
		return err
	}
	s.report = nil
	s.takePlan()
	return nil
}

// read polls, and again if the poller has found that the experiment began at another time.
func (s *Session) read(ctx context.Context, progress func(done float64)) (changed bool, err error) {
	for range 2 {
		began := s.plan.Since
		since, until := s.window()
		news, err := s.poller.Poll(ctx, since, until, progress)
		changed = changed || news
		if s.takePlan(); err != nil || s.plan.Since.Equal(began) {
			return changed, err
		}
	}
	return changed, nil
}

func (s *Session) takePlan() {
	old := s.plan
	s.plan = s.poller.Plan()
	sameGroups := s.plan.Baseline == old.Baseline && s.plan.Candidate == old.Candidate && s.plan.Arms == old.Arms
	if !sameGroups || !s.plan.Deploy.Equal(old.Deploy) {
		s.verdicts = nil // they were another comparison's
	}
	s.Source.Profile, s.Source.Workload = s.plan.Profile, s.plan.Workload
	s.Source.Simulated = s.Source.Simulated || s.plan.Simulated
}

func (s *Session) notes() []result.Finding {
	return slices.Concat(s.Notes, s.scrapes.Notes, s.clock.notes())
}

func (s *Session) snapshots() []*model.Snapshot {
	snapshots := s.poller.Snapshots()
	unknown := slices.DeleteFunc(slices.Clone(s.scrapes.NeverAnswered), func(host string) bool {
		return slices.ContainsFunc(snapshots, func(x *model.Snapshot) bool {
			has := func(x *model.Snapshot) bool { return x.Baseline.Hosts[host] != nil || x.Candidate.Hosts[host] != nil }
			return slices.ContainsFunc(x.WithJobs(), has)
		})
	})
	for _, snapshot := range snapshots {
		s.orient(snapshot)
		snapshot.Findings, snapshot.NeverAnswered = slices.Concat(snapshot.Findings, s.notes()), unknown
	}
	return snapshots
}

// orient gives a snapshot and those of its jobs the user's zone and order of sides.
func (s *Session) orient(snapshot *model.Snapshot) {
	jobs := snapshot.Candidate.Jobs
	snapshot.Zone, snapshot.Source = s.Zone, s.Source.Kind
	if s.swapped && !snapshot.Alone {
		snapshot.Baseline, snapshot.Candidate = snapshot.Candidate, snapshot.Baseline
	}
	if snapshot.Ended != nil {
		for _, last := range snapshot.Ended.Last {
			s.orient(last)
		}
	}
	snapshot.Candidate.Jobs = nil
	for _, set := range jobs {
		set = new(*set) // splits may share it
		s.orient(set)
		snapshot.Candidate.Jobs = append(snapshot.Candidate.Jobs, set)
	}
}

func (s *Session) compare(snapshots []*model.Snapshot) *model.Report {
	report := &model.Report{Schema: 1, Source: s.Source}
	for _, snapshot := range snapshots {
		report.Results = append(report.Results, model.Compare(snapshot, s.Experiment))
	}
	if s.Repeat != nil && len(report.Results) > 0 {
		o := s.plan.Options
		o.Since, o.Until = report.Results[0].Window.Start, report.Results[0].Window.End
		if last, _ := report.LastComparison(); len(last.Results) > 0 {
			o.Since = last.Results[0].Window.Start
		}
		if s.swapped {
			o.Baseline, o.Candidate = o.Candidate, o.Baseline
		}
		report.Command = s.Repeat(o)
	}
	return report
}
