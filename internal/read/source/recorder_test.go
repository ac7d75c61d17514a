package source

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/config"
	"jitdash/internal/read/embedded"
)

func startRecorder(t *testing.T, path string) *Recorder {
	t.Helper()
	r, err := newRecorder(config.Settings{Record: path}, embedded.New())
	if err == nil {
		err = r.restore(t.Context(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func recordRound(r *Recorder, at time.Time) {
	r.store.Append(labels.FromStrings("__name__", "up"), at.UnixMilli(), 1)
	r.roundEnded(at)
	r.save()
}

func TestTroubleWithTheRecordingIsTold(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "r.om.gz"), time.Now().Truncate(time.Second)
	r := startRecorder(t, path)
	expect := func(news string, fails bool) {
		t.Helper()
		if got := r.News(); !strings.Contains(got, news) || (got == "") != (news == "") || (r.trouble() != nil) != fails {
			t.Errorf("the news is %q, and the trouble %v; want %q", got, r.trouble(), news)
		}
	}
	recordRound(r, now)
	expect("", false)
	recordRound(r, now.Add(-time.Hour))
	expect("is not being written: this machine's clock", true)
	recordRound(r, now.Add(time.Second))
	expect("is being written again", false)
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	recordRound(r, now.Add(2*time.Second))
	expect("was deleted, moved or emptied, and has been written again, whole", true)
	if r.close() == nil {
		t.Error("the run would end as if nothing had happened")
	}
}

func TestAMemoReachesTheNextRunUnlessThatIsADayLater(t *testing.T) {
	for age, want := range map[time.Duration]string{time.Minute: "second", 2 * retention: ""} {
		path := filepath.Join(t.TempDir(), "r.om.gz")
		r := startRecorder(t, path)
		if _, resumed := r.EarlierMemo(); resumed {
			t.Error("a new file continues nothing")
		}
		r.SetMemo("first")
		recordRound(r, time.Now().Add(-age))
		r.SetMemo("second") // after the last scrape
		if err := r.close(); err != nil {
			t.Fatal(err)
		}
		r = startRecorder(t, path)
		if memo, resumed := r.EarlierMemo(); memo != want || resumed != (want != "") {
			t.Errorf("after %s: %q, %t", age, memo, resumed)
		}
		if err := r.close(); err != nil {
			t.Error(err)
		}
	}
}
