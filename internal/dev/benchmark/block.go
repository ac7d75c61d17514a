package main

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/tsdb/chunks"
	"github.com/prometheus/prometheus/tsdb/index"

	"jitdash/internal/read/demo"
	"jitdash/internal/read/embedded"
)

// A dataset is a simulated fleet. Its series are sorted by their labels.
type dataset struct {
	store       *embedded.Store
	series      []storage.Series
	first, last time.Time
}

// simulate plays a scenario from its history to some time ahead. A server hides
// samples that are still in the future, so they seem to arrive as it is watched.
func simulate(ctx context.Context, scenario demo.Scenario, ahead time.Duration) (dataset, error) {
	store, now := embedded.New(), time.Now()
	scenario.Simulate(1, now, func(l labels.Labels) demo.Series { return store.Series(l) }).Advance(now.Add(ahead))

	data := dataset{store: store}
	data.first, data.last = store.Span()
	querier, err := store.Queryable().Querier(math.MinInt64, math.MaxInt64)
	if err != nil {
		return data, err
	}
	defer querier.Close()
	for all := querier.Select(ctx, true, nil); all.Next(); {
		data.series = append(data.series, all.At())
	}
	return data, nil
}

// writeBlock writes the dataset as one Prometheus block in a data directory. It
// uses the index and chunk writers, since package tsdb would bring the cloud
// providers' SDKs into the module.
func (d dataset) writeBlock(ctx context.Context, dataDir string) (err error) {
	const id = "01J00000000000000000000000" // any ULID will do
	dir := filepath.Join(dataDir, id)
	chunkFiles, err := chunks.NewWriter(filepath.Join(dir, "chunks"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, chunkFiles.Close()) }()
	indexFile, err := index.NewWriter(ctx, filepath.Join(dir, "index"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, indexFile.Close()) }()

	for _, symbol := range d.symbols() {
		if err := indexFile.AddSymbol(symbol); err != nil {
			return err
		}
	}
	for i, series := range d.series {
		metas, err := storage.ExpandChunks(storage.NewSeriesToChunkEncoder(series).Iterator(nil))
		if err != nil {
			return err
		}
		if err := chunkFiles.WriteChunks(metas...); err != nil {
			return err
		}
		if err := indexFile.AddSeries(storage.SeriesRef(i), series.Labels(), metas...); err != nil {
			return err
		}
	}
	meta, err := json.Marshal(map[string]any{
		"version": 1, "ulid": id, "minTime": d.first.UnixMilli(), "maxTime": d.last.UnixMilli() + 1,
		"compaction": map[string]any{"level": 1, "sources": []string{id}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, "meta.json"), meta, 0o600)
}

func (d dataset) symbols() []string {
	seen := map[string]bool{}
	for _, series := range d.series {
		series.Labels().Range(func(l labels.Label) { seen[l.Name], seen[l.Value] = true, true })
	}
	return slices.Sorted(maps.Keys(seen))
}
