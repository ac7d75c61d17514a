//go:build integration

package acceptance

import (
	"slices"
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/testserver"
	"jitdash/internal/read/embedded"
	"jitdash/query"
)

func TestFaultsWithEveryExporter(t *testing.T) {
	sweep(t, false, inProcess, func(_ int, _ fault, names []string) []string { return names })
}

func TestFaultsBeforeAndAfter(t *testing.T) { sweep(t, true, inProcess, inTurn) }

// These faults take PromQL that a sound fleet never needs, or never answers.
func TestFaultsOnRealServers(t *testing.T) {
	unusual := []string{
		"counts without sums", "sums without counts", "an infinite sum", "jumping counters", "an empty status",
		"escaped exceptions", "a failing route", "quick redirects", "a crash in the first step", "streams that hide a loss",
	}
	for _, kind := range testserver.Kinds {
		t.Run(string(kind), func(t *testing.T) {
			serve := func(t *testing.T, store *embedded.Store) query.Server {
				return query.Server{Address: testserver.Load(t, kind, fixture.File(t, store)).URL}
			}
			sweep(t, false, serve, func(_ int, f fault, names []string) []string {
				if slices.Contains(unusual, f.name) {
					return names[len(names)-1:]
				}
				return nil
			})
		})
	}
}

func TestBatchesOfFaultsWithEveryExporter(t *testing.T) {
	for name, text := range fixtureTexts(t) {
		batches := map[string][]fault{}
		for _, f := range faults {
			if f.batch != "" && fits(text, f.shownBy, f.hiddenBy) {
				batches[f.batch] = append(batches[f.batch], f)
			}
		}
		for batch, planted := range batches {
			t.Run(batch+"/"+name, func(t *testing.T) {
				t.Parallel()
				r := newScene(text, false).result(t, inProcess, planted...)
				for _, f := range planted {
					f.verify(t, r, batch == "harmless" || len(planted) == 1)
				}
			})
		}
	}
}

func TestEachExporterReplays(t *testing.T) {
	for name, e := range exporters(t) {
		if e.Native {
			continue // no file can hold it, so it is recorded from a server
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			replayed(t, fixture.File(t, fixture.New(time.Unix(1798200000, 0)).Store(e)))
		})
	}
}
