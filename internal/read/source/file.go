package source

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"jitdash/internal/config"
	"jitdash/internal/feed"
	"jitdash/internal/read/embedded"
	"jitdash/model"
	"jitdash/query"
)

func file(path string) (Source, error) {
	if _, err := os.Stat(path); err != nil {
		const kinds = "SOURCE is a Prometheus URL, metrics pages, an OpenMetrics file or demo"
		return Source{}, fmt.Errorf("cannot read the recording: %w\n%s", err, kinds)
	}
	name := filepath.Base(path)
	open := func(ctx context.Context, progress func(feed.Progress)) (API, error) {
		reading := func(done float64) { progress(feed.Progress{Label: "reading " + name, Done: done}) }
		journal, err := embedded.OpenJournal(ctx, path)
		if errors.Is(err, embedded.ErrNotJournal) {
			return openWhole(ctx, path, reading)
		} else if err != nil {
			return API{}, err
		}
		context.AfterFunc(ctx, func() { journal.Close() })
		return openJournal(ctx, path, journal, reading)
	}
	return Source{Source: model.Source{Kind: model.SourceFile, Name: name}, Open: open}, nil
}

func openWhole(ctx context.Context, path string, progress func(done float64)) (api API, err error) {
	store := embedded.New()
	if err := store.Load(ctx, path, progress); err != nil {
		return API{}, err
	}
	api = Embedded(store)
	_, api.End = store.Span()
	api.Recorded, err = recordedSettings(path, store)
	return api, err
}

// openJournal leaves the samples for API.Load. A journal may span weeks, of which a comparison needs a day.
func openJournal(ctx context.Context, path string, journal *embedded.Journal, progress func(float64)) (API, error) {
	if journal.Last.IsZero() {
		return API{}, fmt.Errorf("%s has no samples: it was cut short in its first write", path)
	}
	first, err := journal.LoadFirst(ctx)
	if err != nil {
		return API{}, err
	}
	store := embedded.New()
	api := Embedded(store)
	api.End = journal.Last
	api.Load = func(o query.Options) error {
		return journal.Load(ctx, store, o.Earliest(), o.Until.Add(time.Hour), progress)
	}
	api.Cut = journal.Cut
	api.Recorded, err = recordedSettings(path, first)
	return api, err
}

// recordedSettings returns the comparison that a recording repeats, or nil.
func recordedSettings(path string, store *embedded.Store) (*config.Settings, error) {
	labels := store.Labels(config.RecordingMetric)
	if labels == nil {
		return nil, nil
	}
	recorded, err := config.FromRecording(labels)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &recorded, nil
}
