// Package source turns a SOURCE into a Prometheus API. A server is one already;
// everything else is put into the embedded store, and read by the same queries.
package source

import (
	"context"
	"errors"
	"os"
	"regexp"
	"strings"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/demo"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query"
)

// Source is a SOURCE that has been checked as far as it can be without reading it.
type Source struct {
	model.Source
	// Open reads or starts the source, which then lasts as long as ctx.
	Open func(ctx context.Context, progress func(feed.Progress)) (API, error)
	// Close, if there is one, ends the source and saves what it still has to. It may be called again.
	Close func() error
	// Recorder is nil without --record.
	Recorder *Recorder
}

// API is an open source.
type API struct {
	Server   query.Server
	End      time.Time        // a file's last sample, which is its present
	Cut      bool             // the file breaks off, so End may not be where the recording ended
	Recorded *config.Settings // the comparison that a recording repeats
	Deploy   bool             // a demo that compares before with after
	Arms     string           // the label of a demo that has several candidates
	Pages    *Scraping

	// Load, if there is one, reads the samples that a comparison needs. It comes before any query.
	Load func(query.Options) error
}

// Scraping describes metrics pages that are being scraped.
type Scraping struct {
	First    time.Time // the first scrape, which may be an earlier run's
	Unbroken time.Time // since when the scrapes have had no gap
	Interval time.Duration
	Latest   func() fleet.Scrapes
}

// Embedded serves a store. It cannot hang, so on a busy machine it is given longer than a server.
func Embedded(store *embedded.Store) API {
	return API{Server: query.Server{Address: "http://embedded", Transport: store.Transport(), Timeout: time.Minute}}
}

var looksLikeFile = regexp.MustCompile(`^[./~]|^[^:]*\.(om|gz|txt|prom)$`)

// Kind returns what a SOURCE is.
func Kind(name string) model.SourceKind {
	scenario, isDemo := strings.CutPrefix(name, "demo:") // unless demo is a host with a port, or a user with a password
	if name == "demo" || isDemo && strings.Trim(scenario, "0123456789/") != "" && !strings.Contains(scenario, "@") {
		return model.SourceDemo
	}
	if info, err := os.Stat(name); err == nil && !info.IsDir() || looksLikeFile.MatchString(name) {
		return model.SourceFile
	}
	if name == "" || Pages(name) != nil {
		return model.SourcePages
	}
	return model.SourceServer
}

// New returns the source that the settings name. The seed is for a demo.
func New(s config.Settings, seed uint64) (Source, error) {
	kind := Kind(s.Source)
	if kind != model.SourcePages && s.Targets+s.Record != "" {
		return Source{}, errors.New("--targets and --record are for metrics pages, such as web-1:3000/metrics\n" +
			"To save from any other source, use jitdash record")
	}
	switch kind {
	case model.SourcePages:
		return metricsPages(s)
	case model.SourceDemo:
		return simulation(s.Source, seed)
	case model.SourceFile:
		return file(s.Source)
	}
	return server(serverOf(s))
}

func serverOf(s config.Settings) query.Server {
	return query.Server{Address: s.Source, HTTPConfigFile: s.HTTPConfigFile, Headers: s.Headers}
}

func server(s query.Server) (Source, error) {
	client, err := query.Connect(s)
	if err != nil {
		return Source{}, err
	}
	open := func(context.Context, func(feed.Progress)) (API, error) { return API{Server: s}, nil }
	return Source{Source: model.Source{Kind: model.SourceServer, Name: client.Name()}, Open: open}, nil
}

func simulation(name string, seed uint64) (Source, error) {
	_, name, _ = strings.Cut(name, ":")
	scenario, err := demo.Find(name)
	if err != nil {
		return Source{}, err
	}
	open := func(ctx context.Context, _ func(feed.Progress)) (API, error) {
		api := Embedded(scenario.Start(ctx, seed, time.Now()))
		api.Deploy, api.Arms = scenario.Deploy, scenario.Arms
		return api, nil
	}
	return Source{Source: model.Source{Kind: model.SourceDemo, Name: scenario.Name, Simulated: true}, Open: open}, nil
}
