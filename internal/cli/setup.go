package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/source"
	"jitdash/internal/watch"
	"jitdash/model"
	"jitdash/query"
)

// setup is a source with the settings under which it is compared.
type setup struct {
	source.Source
	settings      config.Settings  // flags over the config file
	overRecording config.Settings  // those of them that also apply to a recording
	pages         *source.Scraping // set once metrics pages are open
	notes         []result.Finding
	invoked       []string       // flags that are no settings, and that the comparison depends on
	zone          *time.Location // of the times in sentences; nil for UTC
	speed         float64        // at which to play the source; 0 to show it whole
	save          func(query.Options) (string, error)
}

func (p *program) monitor(s *setup) *watch.Monitor {
	if s.Kind == model.SourcePages {
		p.saveMemory()
	}
	return watch.New(s.Source.Source, s.open)
}

// open opens the source, and adds the settings that it brings along.
func (s *setup) open(ctx context.Context, progress func(feed.Progress)) (*watch.Session, error) {
	api, err := s.Open(ctx, progress)
	if err != nil {
		return nil, err
	}
	if api.Recorded != nil {
		s.settings = s.overRecording.Over(*api.Recorded)
	}
	if api.Deploy && !s.settings.NamesGroups() {
		s.settings.Deploy = config.Auto
	}
	if s.settings.Candidate == "" && s.settings.Deploy == "" {
		s.settings.Arms = cmp.Or(s.settings.Arms, api.Arms)
	}
	notes := s.notes
	if api.Cut && s.settings.Until == "" {
		// An incomplete copy could lack the very minutes that would stop the rollout.
		notes = append(slices.Clip(notes), result.Newf("recording_cut", result.CannotTell,
			"The recording breaks off after %s. If it is a copy, copy it again. If jitdash was killed while it wrote, "+
				"give --until now to judge what there is", api.End.Format(time.RFC3339)))
	}
	now := time.Now()
	if !api.End.IsZero() {
		now = api.End.Local()
		s.settings.Until = cmp.Or(s.settings.Until, config.At(api.End))
	}
	options, err := s.settings.Options(now)
	if err != nil {
		return nil, err
	}
	if api.Load != nil {
		if err := api.Load(options); err != nil {
			return nil, err
		}
	}
	s.pages = api.Pages
	if s.pages == nil {
		api.Server.Timeout = s.settings.Timeout.Or(api.Server.Timeout)
		if s.Kind == model.SourcePages {
			s.Kind, s.Name = model.SourceServer, "" // the address was that of a server after all
		}
	}
	session, err := watch.Connect(s.Source.Source, api.Server, options, s.settings.Experiment())
	if err != nil {
		return nil, err
	}
	if s.pages != nil {
		// Polls cost no server anything, so they can follow each scrape closely.
		session.ScrapeInterval, session.Refresh = s.pages.Interval, min(s.pages.Interval, 5*time.Second)
		session.First, session.Unbroken, session.Scrapes = s.pages.First, s.pages.Unbroken, s.pages.Latest
	}
	session.Shift = func(ahead time.Duration) (since, until, deploy time.Time) {
		o, _ := s.settings.Options(now.Add(ahead)) // a window that is now empty says so itself
		return o.Since, o.Until, o.Deploy
	}
	s.Name = session.Source.Name
	session.Refresh, session.Save = s.settings.Refresh.Or(session.Refresh), s.save
	session.Notes = notes
	session.Repeat = s.repeat
	session.Zone, session.Speed = s.zone, s.speed
	return session, nil
}

// firstPoll starts a monitor behind a progress bar. The error is the poll's fault,
// beside which there may be a report that says CANNOT TELL.
func (p *program) firstPoll(ctx context.Context, s *setup) (*watch.Monitor, feed.Update, error) {
	monitor, bar := p.monitor(s), p.progressBar()
	monitor.OnChange = func(u feed.Update) { bar.show(u.Progress) }
	update := monitor.Poll(ctx)
	bar.clear()
	monitor.OnChange = func(feed.Update) {}
	return monitor, update, cmp.Or(ctx.Err(), faultOf(monitor, update))
}

// faultOf returns an update's fault as an error that names the source.
func faultOf(monitor *watch.Monitor, u feed.Update) error {
	switch {
	case u.Fault == nil:
		return nil
	case monitor.Session() == nil, u.Source.Kind == model.SourcePages: // these errors name what they are about
		return u.Fault.Err
	}
	return fmt.Errorf("%s: %w", u.Source.Name, u.Fault.Err)
}
