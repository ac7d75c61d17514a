package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/demo"
	"jitdash/internal/embedded"
	"jitdash/internal/feed"
	"jitdash/internal/fleet"
	"jitdash/internal/watch"
	"jitdash/model"
	"jitdash/query"
	"jitdash/themes"
)

const defaultSource = "http://localhost:9090"

// source is a SOURCE whose settings have been checked, ready to be opened.
type source struct {
	model.Source
	settings config.Settings // flags over the config file
	open     watch.Opener
}

var looksLikeFile = regexp.MustCompile(`^[./~]|^[^:]*\.(om|gz|txt|prom)$`)

func kindOf(name string) string {
	if name == "demo" || strings.HasPrefix(name, "demo:") && strings.Trim(name[5:], "0123456789/") != "" {
		return "demo"
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() || looksLikeFile.MatchString(name) {
		return "file"
	}
	return "prometheus"
}

// resolve layers flags, the environment and the config file, and finds every
// mistake that can be found without reading the source.
func (p *program) resolve() (*source, error) {
	file, err := config.Load(p.configPath, p.getenv)
	if err != nil {
		return nil, err
	}
	stored, err := file.Layer(p.experiment)
	if err != nil {
		return nil, err
	}
	name := strings.TrimSpace(cmp.Or(p.flags.Source, p.getenv("JITDASH_URL"), p.getenv("PROMETHEUS_URL"), stored.Source, defaultSource))
	src := &source{Source: model.Source{Kind: kindOf(name)}}
	// What the file says of one server is not for another: least of all its credentials.
	if stored.Source != "" && !config.SameSource(stored.Source, name) || stored.Source == "" && src.Kind == "demo" {
		stored.HTTPConfigFile, stored.Headers = "", nil
		if p.experiment == "" {
			stored.Comparison = config.Comparison{}
		}
	}
	src.settings = p.flags.Over(stored)
	src.settings.Source = name
	if err := checkSettings(src.settings); err != nil {
		return nil, err
	}
	switch src.Kind {
	case "demo":
		return src, p.useDemo(src)
	case "file":
		return src, p.useFile(src, stored)
	}
	return src, p.useServer(src, file)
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
	_, err := s.Options(time.Now())
	return err
}

// session returns a session with the source's settings, whose times count back from now.
func (src *source) session(server query.Server, now time.Time) (*watch.Session, error) {
	options, err := src.settings.Options(now)
	if err != nil {
		return nil, err
	}
	server.Timeout = cmp.Or(server.Timeout, src.settings.Timeout.Or(10*time.Second))
	client, err := query.Connect(server)
	if err != nil {
		return nil, err
	}
	return &watch.Session{
		Source: src.Source, Client: client, Options: options, Experiment: src.settings.Experiment(),
		Refresh: src.settings.Refresh.Or(15 * time.Second), Timeout: server.Timeout,
	}, nil
}

// inProcess names the embedded engine as a server. It cannot hang, so on a busy
// machine it is given longer than a real one.
func (src *source) inProcess(store *embedded.Store) query.Server {
	return query.Server{Address: "http://embedded", Transport: store.Transport(), Timeout: src.settings.Timeout.Or(time.Minute)}
}

func (p *program) useServer(src *source, file *config.File) error {
	s := &src.settings
	server := query.Server{Address: s.Source, HTTPConfigFile: s.HTTPConfigFile, Headers: s.Headers}
	client, err := query.Connect(server)
	if err != nil {
		return err
	}
	src.Name = client.Name()
	saved, err := file.Saved()
	if err != nil {
		return err
	}
	var notes []fleet.Note
	if choice, ok := saved[src.Name]; ok && !s.NamesGroups() && s.Filter == "" && p.experiment == "" {
		*s = s.Over(config.Settings{Comparison: choice})
		notes = append(notes, fleet.Note{Code: "saved_choice", Text: "The groups are those saved from the picker; to have them found again, delete their entry in saved.yaml."})
	}
	session, err := src.session(server, time.Now())
	if err != nil {
		return err
	}
	session.Notes = notes
	session.Save = func(o query.Options) (string, error) {
		choice := config.Comparison{Baseline: o.Baseline, Candidate: o.Candidate, Filter: o.Filter, Deploy: config.Deploy(config.At(o.Deploy))}
		if o.FindDeploy {
			choice.Deploy = config.Auto
		}
		return file.SavedPath(), file.Save(src.Name, choice)
	}
	src.open = func(context.Context, func(feed.Progress)) (*watch.Session, error) { return session, nil }
	return nil
}

func (p *program) useDemo(src *source) error {
	_, name, _ := strings.Cut(src.settings.Source, ":")
	name = cmp.Or(name, demo.Names()[0])
	src.Name, src.Simulated = name, true
	src.open = func(ctx context.Context, _ func(feed.Progress)) (*watch.Session, error) {
		now := time.Now()
		store, scenario, err := demo.Start(ctx, name, p.seed, now)
		if err != nil {
			return nil, err
		}
		if scenario.Deploy && !src.settings.NamesGroups() {
			src.settings.Deploy = config.Auto
		}
		return src.session(src.inProcess(store), now)
	}
	return oneOf("the demo", name, demo.Names())
}

func (p *program) useFile(src *source, stored config.Settings) error {
	path := src.settings.Source
	if _, err := os.Stat(path); err != nil {
		return fmt.Errorf("cannot read the recording: %w\nSOURCE is a Prometheus URL, an OpenMetrics file or demo", err)
	}
	src.Name = filepath.Base(path)
	src.open = func(ctx context.Context, progress func(feed.Progress)) (*watch.Session, error) {
		store := embedded.New()
		if err := store.Load(ctx, path, func(done float64) { progress(feed.Progress{Label: "reading " + src.Name, Done: done}) }); err != nil {
			return nil, err
		}
		if labels := store.Labels(config.RecordingMetric); labels != nil {
			recorded, err := config.FromRecording(labels)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			if p.experiment == "" {
				stored = config.Settings{Preferences: stored.Preferences}
			}
			src.settings = p.flags.Over(stored.Over(recorded))
		}
		// In a file, the present is its last sample.
		_, last := store.Span()
		if until := src.settings.Until.Before(last.Local()); until.IsZero() {
			src.settings.Until = config.At(last)
		}
		return src.session(src.inProcess(store), last.Local())
	}
	return nil
}
