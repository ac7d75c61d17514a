package embedded

import (
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/tsdb/chunkenc"
	"pgregory.net/rapid"
)

func metric(name string, pairs ...string) labels.Labels {
	return labels.FromStrings(append([]string{"__name__", name}, pairs...)...)
}

// contents lists every series with its samples, as "value@seconds".
func contents(s *Store) map[string]string {
	all := map[string]string{}
	for _, v := range s.views(math.MinInt64, math.MaxInt64, nil) {
		var text []byte
		for ms, value := range v.samples {
			text = append(appendSeconds(append(appendValue(text, value), '@'), ms), ' ')
		}
		all[v.labels.String()] = strings.TrimSpace(string(text))
	}
	return all
}

func wantContents(t *testing.T, s *Store, want map[string]string) {
	t.Helper()
	if diff := cmp.Diff(want, contents(s)); diff != "" {
		t.Errorf("contents (-want +got):\n%s", diff)
	}
}

func TestSamplesReadBackInOrderHoweverTheyArrive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		store, first := New(), map[int64]float64{}
		for i, ms := range rapid.SliceOfN(rapid.Int64Range(0, 2000), 300, 600).Draw(t, "times") {
			store.Append(metric("m"), ms, float64(i))
			if _, seen := first[ms]; !seen {
				first[ms] = float64(i)
			}
		}
		from := rapid.Int64Range(0, 2001).Draw(t, "from")
		it := store.views(0, 2000, nil)[0].Iterator(nil)
		found := it.Seek(from)
		for ms := from; ms <= 2000; ms++ {
			if want, ok := first[ms]; ok {
				if gotTime, got := it.At(); found != chunkenc.ValFloat || gotTime != ms || got != want {
					t.Fatalf("read %v@%d, want %v@%d", got, gotTime, want, ms)
				}
				found = it.Next()
			}
		}
		if found != chunkenc.ValNone || it.Next() != chunkenc.ValNone {
			t.Fatal("the iterator ran past the last sample")
		}
	})
}

func TestTrimForgetsOldSamplesAndSeries(t *testing.T) {
	store := New()
	if first, last := store.Span(); !first.IsZero() || !last.IsZero() {
		t.Errorf("an empty store spans %v to %v", first, last)
	}
	gone, kept := store.Series(metric("gone")), store.Series(metric("kept"))
	gone.Append(1000, 1)
	for second := range int64(300) {
		kept.Append(second*1000, 2)
	}

	store.Trim(time.Unix(298, 0))
	wantContents(t, store, map[string]string{`{__name__="kept"}`: "2@298 2@299"})
	if first, last := store.Span(); first.Unix() != 298 || last.Unix() != 299 {
		t.Errorf("span is %v to %v", first, last)
	}
	if len(store.byHash) != 1 || len(store.families) != 1 || len(kept.series.chunks) != 1 {
		t.Error("trimmed data is still held")
	}

	gone.Append(300_000, 3)
	wantContents(t, store, map[string]string{`{__name__="kept"}`: "2@298 2@299", `{__name__="gone"}`: "3@300"})
}

func TestReadersSeeWholeScrapes(t *testing.T) {
	store := New()
	var writer sync.WaitGroup
	writer.Go(func() {
		for second := range int64(500) {
			page := Page{Text: []byte("a 1\nb 1\n")}
			if _, err := store.Target(labels.EmptyLabels()).Scrape(page, time.Unix(second, 0)); err != nil {
				t.Error(err)
			}
		}
	})
	for range 200 {
		if all := contents(store); all[`{__name__="a"}`] != all[`{__name__="b"}`] {
			t.Fatalf("read half a scrape: %v", all)
		}
	}
	writer.Wait()
}

func TestScrapeAddsTargetLabels(t *testing.T) {
	store, target := New(), labels.FromStrings("job", "lab")
	page := "# TYPE hits counter\nhits{job=\"own\",empty=\"\"} 7\n"
	if _, err := store.Target(target).Scrape(Page{Text: []byte(page)}, time.Unix(5, 0)); err != nil {
		t.Fatal(err)
	}
	if _, err := store.Target(target).Scrape(Page{Text: []byte("fine 1\n<html>\n")}, time.Unix(6, 0)); err == nil {
		t.Error("a page with a bad line was accepted")
	}
	wantContents(t, store, map[string]string{`{__name__="hits", exported_job="own", job="lab"}`: "7@5"})
}

func TestLabelsAreThoseOfALoneSeries(t *testing.T) {
	store := New()
	store.Append(metric("info", "step", "3s"), 0, 1)
	if got := store.Labels("info")["step"]; got != "3s" {
		t.Errorf("got %q", got)
	}
	store.Append(metric("info", "step", "5s"), 0, 1)
	if ambiguous, absent := store.Labels("info"), store.Labels("other"); ambiguous != nil || absent != nil {
		t.Errorf("got %v and %v, want nil", ambiguous, absent)
	}
}
