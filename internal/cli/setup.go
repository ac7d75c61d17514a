package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/source"
	"jitdash/internal/watch"
	"jitdash/query"
	"jitdash/themes"
)

const defaultSource = "http://localhost:9090"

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

// resolve layers flags, the environment and the config file, and finds every
// mistake that can be found without reading the source.
func (p *program) resolve() (*setup, error) {
	file, err := config.Load(p.configPath, p.getenv)
	if err != nil {
		return nil, err
	}
	stored, err := file.Layer(p.experiment)
	if err != nil {
		return nil, err
	}
	named := p.flags
	if !named.NamesSource() {
		named.Source = cmp.Or(p.getenv("JITDASH_URL"), p.getenv("PROMETHEUS_URL"))
	}
	if !named.NamesSource() {
		named = stored
	}
	named.Source = strings.TrimSpace(named.Source)
	if !named.NamesSource() {
		named.Source = defaultSource
	}
	kind, elsewhere := source.Kind(named.Source), stored.NamesSource() && !stored.SameSource(named)
	if elsewhere || kind != "pages" {
		stored.Record = ""
	}
	// What the file says of one server is not for another: least of all its credentials.
	if elsewhere || !stored.NamesSource() && kind == "demo" {
		stored.HTTPConfigFile, stored.Headers = "", nil
		if p.experiment == "" {
			stored.Comparison = config.Comparison{}
		}
	}
	s := &setup{settings: p.flags.Over(stored), invoked: p.invoked()}
	s.overRecording = s.settings
	if p.experiment == "" {
		s.overRecording = p.flags.Over(config.Settings{Preferences: stored.Preferences})
	}
	s.settings.Source, s.settings.Targets = named.Source, named.Targets
	s.settings.Token = strings.TrimSpace(p.getenv("JITDASH_TOKEN"))
	if kind == "pages" && p.brief {
		s.settings.ScrapeInterval, s.settings.Step, s.settings.Record = "2s", "2s", ""
	}
	if err := checkSettings(s.settings); err != nil {
		return nil, err
	}
	if s.Source, err = source.New(s.settings, p.seed); err != nil || kind == "demo" || kind == "file" {
		return s, err
	}
	p.closeSource = s.Close
	return s, s.useSavedChoices(file, p.experiment)
}

func checkSettings(s config.Settings) error {
	if s.Theme != "" && s.Theme != "auto" {
		if err := oneOf("--theme", s.Theme, themes.Names()); err != nil {
			return err
		}
	}
	if s.Refresh.Or(time.Second) < 100*time.Millisecond || s.Timeout.Or(time.Second) < time.Millisecond {
		return errors.New("--refresh must be at least 100ms, and --timeout more than 0")
	}
	if _, err := s.Prices(); err != nil {
		return err
	}
	_, err := s.Options(time.Now())
	return err
}

// useSavedChoices applies what was saved from the picker for this server, and lets the picker save.
func (s *setup) useSavedChoices(file *config.File, experiment string) error {
	saved, err := file.Saved()
	if choice, ok := saved[s.Name]; ok && !s.settings.NamesGroups() && s.settings.Filter == "" && experiment == "" {
		s.settings = s.settings.Over(config.Settings{Comparison: choice})
		s.notes = []result.Finding{result.Newf("saved_choice", result.Info, "The groups are those saved from the picker; "+
			"to have them found again, delete their entry in saved.yaml.")}
	}
	s.save = func(o query.Options) (string, error) {
		choice := config.Comparison{Baseline: o.Baseline, Candidate: o.Candidate, Arms: o.Arms, Filter: o.Filter}
		choice.Deploy = config.Deploy(config.At(o.Deploy))
		if o.FindDeploy {
			choice.Deploy = config.Auto
		}
		return file.SavedPath(), file.Save(s.Name, choice)
	}
	return err
}

func (p *program) monitor(s *setup) *watch.Monitor {
	if s.Kind == "pages" {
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
	now := time.Now()
	if s.Kind == "file" {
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
	if s.pages = api.Pages; s.pages == nil {
		api.Server.Timeout = s.settings.Timeout.Or(api.Server.Timeout)
		if s.Kind == "pages" {
			s.Kind, s.Name = "prometheus", "" // the address was that of a server after all
		}
	}
	session, err := watch.Connect(s.Source.Source, api.Server, options, s.settings.Experiment())
	if err != nil {
		return nil, err
	}
	if s.pages != nil {
		// Polls cost no server anything, so they can follow each scrape closely.
		session.Refresh = min(s.pages.Interval, 5*time.Second)
		session.First, session.Unbroken, session.Scrapes = s.pages.First, s.pages.Unbroken, s.pages.Latest
	}
	session.Shift = func(ahead time.Duration) (since, until, deploy time.Time) {
		o, _ := s.settings.Options(now.Add(ahead)) // a window that is now empty says so itself
		return o.Since, o.Until, o.Deploy
	}
	s.Name = session.Source.Name
	session.Refresh, session.Save = s.settings.Refresh.Or(session.Refresh), s.save
	session.Notes = slices.Concat(s.notes, api.Notes)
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
	case monitor.Session() == nil, u.Source.Kind == "pages": // these errors name what they are about
		return u.Fault.Err
	}
	return fmt.Errorf("%s: %w", u.Source.Name, u.Fault.Err)
}
