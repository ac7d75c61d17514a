package embedded

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/value"
)

func record(t *testing.T, store *Store, path string, force bool) *Writer {
	t.Helper()
	w, err := Create(path, force)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Abort)
	if err := store.Save(w); err != nil {
		t.Fatal(err)
	}
	return w
}

func saveAndLoad(t *testing.T, store *Store) *Store {
	t.Helper()
	path, loaded := filepath.Join(t.TempDir(), "out.om.gz"), New()
	if err := record(t, store, path, false).Commit(); err != nil {
		t.Fatal(err)
	}
	if err := loaded.Load(t.Context(), path, nil); err != nil {
		t.Fatal(err)
	}
	return loaded
}

// awkwardStore holds the values and label texts that a writer could get wrong.
func awkwardStore() *Store {
	store := New()
	for i, v := range []float64{0, -1.5, 1e-300, 1e300, math.Inf(1), math.Inf(-1), math.NaN(), 1.0 / 3} {
		store.Append(metric("m", "text", "a\\n\n\"} # 日本"), 1_700_000_000_001+int64(i)*333, v)
	}
	store.Append(metric("bare"), 1_700_000_000_000, 1)
	return store
}

func TestRecordingReadsBackExactly(t *testing.T) {
	store := awkwardStore()
	store.Append(metric("a.b", "c.d", "e"), 5, 1)
	want := contents(store)
	store.Append(metric("bare"), 1_700_000_001_000, math.Float64frombits(value.StaleNaN))
	wantContents(t, saveAndLoad(t, store), want)
}

func TestWriterSaysWhenNamesNeedPrometheus3(t *testing.T) {
	for _, c := range []struct {
		name, label string
		want        bool
	}{{"a:b", "c", false}, {"a.b", "c", true}, {"a", "c.d", true}} {
		store := New()
		store.Append(metric(c.name, c.label, "x.y"), 0, 1)
		if got := record(t, store, filepath.Join(t.TempDir(), "out"), false).NeedsPrometheus3; got != c.want {
			t.Errorf("%s{%s}: got %v", c.name, c.label, got)
		}
	}
}

func TestWriterReplacesAFileOnlyByForce(t *testing.T) {
	path := writeFile(t, "precious")
	wantPrecious := func(want bool) {
		t.Helper()
		if text, _ := os.ReadFile(path); (string(text) == "precious") != want {
			t.Fatalf("the file holds %q", text)
		}
	}
	if _, err := Create(path, false); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), "--force") {
		t.Errorf("got %v, want a refusal that names --force", err)
	}
	w := record(t, awkwardStore(), path, true)
	wantPrecious(true)
	if err := w.Commit(); err != nil {
		t.Fatal(err)
	}
	wantPrecious(false)
}

func TestCommitKeepsBothWhenAFileHasAppeared(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	w := record(t, awkwardStore(), path, false)
	temporary := w.file.TemporaryPath()
	if err := os.WriteFile(path, []byte("precious"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := w.Commit(); !errors.Is(err, fs.ErrExist) || !strings.Contains(err.Error(), temporary) {
		t.Errorf("got %v, want a refusal that names %s", err, temporary)
	}
	w.Abort()
	if text, _ := os.ReadFile(path); string(text) != "precious" {
		t.Errorf("the file holds %q", text)
	}
	if err := New().Load(t.Context(), temporary, nil); err != nil {
		t.Error(err)
	}
}

func TestUnfinishedRecordingsLeaveNothing(t *testing.T) {
	dir := t.TempDir()
	record(t, awkwardStore(), filepath.Join(dir, "aborted"), false).Abort()
	if err := record(t, New(), filepath.Join(dir, "empty"), false).Commit(); err == nil {
		t.Error("an empty recording was committed")
	}
	for _, path := range []string{dir, filepath.Join(dir, "missing", "out")} {
		if _, err := Create(path, true); err == nil || !strings.Contains(err.Error(), path) {
			t.Errorf("Create(%s): got %v, want an error with the path", path, err)
		}
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}
