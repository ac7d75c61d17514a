package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"jitdash/internal/compare/result"
	"jitdash/internal/config"
	"jitdash/internal/read/source"
	"jitdash/model"
	"jitdash/query"
	"jitdash/themes"
)

const defaultSource = "http://localhost:9090"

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
	if elsewhere || kind != model.SourcePages {
		stored.Record = ""
	}
	// The default file is read for every address that is ever typed, so it has to say whose credentials it holds.
	forAnyServer := p.configPath == "" && !stored.NamesSource() && named.Source != defaultSource
	if forAnyServer && kind.IsRemote() && stored.HasCredentials() {
		return nil, fmt.Errorf("%s has headers or an http_config_file, but does not say which server they are for: "+
			"add \"source: URL\" to it, or give it with --config to send them to this one", file.Path())
	}
	// What the file says of one server is not for another: least of all its credentials.
	if elsewhere || !stored.NamesSource() && kind == model.SourceDemo {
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
	if kind == model.SourcePages && p.brief {
		s.settings.ScrapeInterval, s.settings.Step, s.settings.Record = "2s", "2s", ""
	}
	if err := checkSettings(s.settings); err != nil {
		return nil, err
	}
	s.Source, err = source.New(s.settings, p.seed)
	if err != nil || !kind.IsRemote() {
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
		choice.Deploy, choice.Design = config.Deploy(config.At(o.Deploy)), o.Design
		if o.FindDeploy {
			choice.Deploy = config.Auto
		}
		return file.SavedPath(), file.Save(s.Name, choice)
	}
	return err
}
