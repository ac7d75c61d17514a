package embedded

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/prometheus/model/labels"
)

// addToJournal takes up from a journal, and saves one more sample.
func addToJournal(t *testing.T, path string, value float64) {
	t.Helper()
	store := New()
	j, err := OpenJournal(path)
	if err != nil {
		t.Fatal(err)
	}
	defer j.Close()
	if err := j.Restore(t.Context(), store, nil); err != nil {
		t.Fatal(err)
	}
	store.Append(labels.FromStrings("__name__", "a"), int64(value*1e6), value)
	if err := j.Save(store); err != nil {
		t.Fatal(err)
	}
}

func TestAJournalCutAnywhereLosesOnlyItsLastSave(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	addToJournal(t, path, 1)
	addToJournal(t, path, 2)
	two, _ := os.ReadFile(path)
	addToJournal(t, path, 3)
	three, _ := os.ReadFile(path)
	for size := len(two); size <= len(three); size += 3 {
		if err := os.WriteFile(path, three[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		addToJournal(t, path, 4)
		replay := New()
		err := replay.Load(t.Context(), path, nil)
		got := valuesIn(replay, 0, math.MaxInt64)
		if err != nil || !slices.Equal(got, []float64{1, 2, 4}) && !slices.Equal(got, []float64{1, 2, 3, 4}) {
			t.Fatalf("cut at %d of %d: %v, %v", size, len(three), got, err)
		}
	}
}

func TestAJournalLeavesOtherFilesAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "j.om.gz")
	addToJournal(t, path, 1)
	whole, _ := os.ReadFile(path)
	first, err := OpenJournal(path)
	_, second := OpenJournal(path)
	if err != nil || second == nil || !strings.Contains(second.Error(), "another jitdash") {
		t.Fatalf("opened twice: %v, %v", err, second)
	}
	first.Close()
	damaged := slices.Clone(whole)
	damaged[strings.Index(string(whole), samplesPart)+len(samplesPart)+12] ^= 1
	for want, content := range map[string]string{"did not write it": "my notes", "damaged": string(damaged)} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		j, err := OpenJournal(path)
		if err == nil {
			err = j.Restore(t.Context(), New(), nil)
			j.Close()
		}
		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != content {
			t.Errorf("%s: %v", want, err)
		}
	}
}
