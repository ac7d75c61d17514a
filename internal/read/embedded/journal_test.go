package embedded

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func appendTo(t testing.TB, path string) *JournalWriter {
	t.Helper()
	w, err := AppendToJournal(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { w.Close() })
	return w
}

// saveHour saves a sample whose value is its time in hours.
func saveHour(store *Store, w *JournalWriter, hour float64) error {
	at := time.Unix(int64(hour*3600), 0)
	store.Append(metric("a"), at.UnixMilli(), hour)
	return w.Save(store, at)
}

// addToJournal continues a journal with one more sample.
func addToJournal(t *testing.T, path string, hour float64) {
	t.Helper()
	w := appendTo(t, path)
	must(t, saveHour(New(), w, hour))
	w.Close()
}

// hoursIn reads a journal as any other recording.
func hoursIn(t *testing.T, path string) []float64 {
	t.Helper()
	store := New()
	must(t, store.Load(t.Context(), path, nil))
	return valuesIn(store, 0, math.MaxInt64)
}

func TestAJournalCutAnywhereLosesOnlyItsLastSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	addToJournal(t, path, 1)
	addToJournal(t, path, 2)
	two, _ := os.ReadFile(path)
	addToJournal(t, path, 3)
	three, _ := os.ReadFile(path)
	for size := len(two) - 50; size <= len(three); size += 3 {
		// A write that is broken off leaves the rest of the old closing part, and a power cut may leave zeros.
		must(t, os.WriteFile(path, slices.Concat(three[:size], two[min(size, len(two)):], make([]byte, size%2*9)), 0o600))
		j, err := OpenJournal(t.Context(), path)
		must(t, err)
		j.Close()
		addToJournal(t, path, 4)
		want := map[int64][]float64{2: {1, 2, 4}, 3: {1, 2, 3, 4}}[j.Last.Unix()/3600]
		if got := hoursIn(t, path); !slices.Equal(got, want) {
			t.Fatalf("cut at %d of %d: %v, and the last time was %v", size, len(three), got, j.Last)
		}
	}
}

func TestOnlyThePartsThatAreAskedForAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	store, w := New(), appendTo(t, path)
	for hour := range 10 {
		must(t, saveHour(store, w, float64(hour)))
	}
	j, err := OpenJournal(t.Context(), path)
	must(t, err)
	defer j.Close()
	for span, want := range map[[2]float64][]float64{
		{-5, 0}: {0, 1}, {2.5, 4.5}: {2, 3, 4, 5}, {7, 99}: {7, 8, 9}, {50, 99}: {9},
	} {
		read := New()
		must(t, j.Load(t.Context(), read, time.Unix(int64(span[0]*3600), 0), time.Unix(int64(span[1]*3600), 0), nil))
		if got := valuesIn(read, 0, math.MaxInt64); !slices.Equal(got, want) || j.Cut {
			t.Errorf("hours %v: read %v, want %v; cut %t", span, got, want, j.Cut)
		}
	}
}

func TestAJournalLeavesOtherFilesAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	addToJournal(t, path, 1)
	whole, _ := os.ReadFile(path)
	first := appendTo(t, path)
	if _, err := AppendToJournal(t.Context(), path); !strings.Contains(fmt.Sprint(err), "another jitdash") {
		t.Fatalf("opened twice: %v", err)
	}
	first.Close()
	damaged := slices.Clone(whole)
	damaged[strings.Index(string(whole), samplesPart)+len(samplesPart)+12] ^= 1
	for content, want := range map[string]string{
		"my notes": "did not write it", string(whole) + gzipped(clean): "did not write it", string(damaged): "damaged",
	} {
		must(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := AppendToJournal(t.Context(), path)
		after, _ := os.ReadFile(path)
		if !strings.Contains(fmt.Sprint(err), want) || string(after) != content {
			t.Errorf("%s: %v", want, err)
		}
	}
}

func TestAJournalThatIsTakenAwayIsWrittenAgain(t *testing.T) {
	mine := func(path string) error { return os.WriteFile(path, []byte("mine"), 0o600) }
	for name, c := range map[string]struct {
		disturb func(path string) error
		file    string
		hours   []float64 // the first is no longer in the store
	}{
		"deleted":         {os.Remove, "j", []float64{1, 2, 3}},
		"with its folder": {func(p string) error { return os.RemoveAll(filepath.Dir(p)) }, "j", []float64{1, 2, 3}},
		"moved":           {func(p string) error { return os.Rename(p, p+".old") }, "j", []float64{1, 2, 3}},
		"emptied":         {func(p string) error { return os.Truncate(p, 0) }, "j", []float64{2, 3}},
		"overwritten":     {mine, "recovered-1-j", []float64{2, 3}},
		"replaced": {
			func(p string) error { return errors.Join(os.Remove(p), mine(p)) }, "recovered-1-j", []float64{1, 2, 3},
		},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "j")
			addToJournal(t, path, 1)
			store, w := New(), appendTo(t, path)
			must(t, saveHour(store, w, 2))
			must(t, c.disturb(path))
			if saveHour(store, w, 3) == nil || !w.Displaced() {
				t.Fatal("it went unnoticed")
			}
			copied, err := w.Relocate()
			must(t, errors.Join(err, w.Save(store, time.Unix(3*3600, 0))))
			got := hoursIn(t, filepath.Join(filepath.Dir(path), c.file))
			if !slices.Equal(got, c.hours) || copied != (len(got) == 3) || w.Displaced() {
				t.Errorf("the file has %v; copied %t", got, copied)
			}
			if text, _ := os.ReadFile(path); c.file != "j" && string(text) != "mine" {
				t.Errorf("the other file now holds %q", text)
			}
		})
	}
}

func TestAFailedSaveIsMadeUpFor(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	store, w := New(), appendTo(t, path)
	must(t, saveHour(store, w, 1))
	writable := w.file
	w.file, _ = os.Open(path)
	if saveHour(store, w, 2) == nil || !slices.Equal(hoursIn(t, path), []float64{1}) {
		t.Error("the save did not fail, or spoilt the file")
	}
	w.file.Close()
	w.file = writable
	must(t, saveHour(store, w, 3))
	if got := hoursIn(t, path); !slices.Equal(got, []float64{1, 2, 3}) {
		t.Errorf("the file has %v", got)
	}
}

// BenchmarkJournal writes and reads ten minutes of simulated pages: 12 hosts with 100 routes each.
func BenchmarkJournal(b *testing.B) {
	const hosts, routes, buckets, rounds = 12, 100, 56, 40
	store := New()
	for i := range hosts * routes * buckets {
		series := store.Series(metric("jitdash_request_duration_seconds_bucket", "job", "pages",
			"instance", fmt.Sprintf("web-%d.internal:3000", i%hosts), "le", fmt.Sprint(float64(i/hosts/routes)/8),
			"route", fmt.Sprintf("orders_%d#index", i/hosts%routes)))
		for round := range int64(rounds) {
			series.Append(1_800_000_000_123+15_000*round, float64(int64(i)+round*int64(i%13)))
		}
	}
	first, last := store.Span()
	path := filepath.Join(b.TempDir(), "j.om.gz")
	run := func(name string, do func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				do()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*hosts*routes*buckets*rounds), "ns/sample")
		})
	}
	run("write", func() {
		os.Remove(path)
		w := appendTo(b, path)
		for at := first; !at.After(last); at = at.Add(15 * time.Second) {
			must(b, w.Save(store, at))
		}
	})
	run("read", func() {
		j, err := OpenJournal(b.Context(), path)
		must(b, err)
		must(b, errors.Join(j.Load(b.Context(), New(), first, last, nil), j.Close()))
	})
}
