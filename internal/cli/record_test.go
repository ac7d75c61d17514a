package cli

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"jitdash/internal/dev/fixture"
	"jitdash/internal/read/embedded"
)

// writeJournal saves a store as --record would have.
func writeJournal(t *testing.T, store *embedded.Store, name string) string {
	t.Helper()
	journal, err := embedded.AppendToJournal(t.Context(), filepath.Join(t.TempDir(), name))
	if err != nil {
		t.Fatal(err)
	}
	defer journal.Close()
	_, last := store.Span()
	if err := journal.Save(store, last); err != nil {
		t.Fatal(err)
	}
	return journal.Path()
}

func TestALongRecordGivesTheSameReportAsIfItWereReadWhole(t *testing.T) {
	t.Parallel()
	const hour = 60
	world := fixture.New(time.Unix(1798200000, 0))
	world.Scrape, world.Minutes, world.Hosts = 4*time.Minute, 72*hour, []fixture.Host{
		{Name: "old"}, {Name: "new", Candidate: true, Switch: 49 * hour, Restarts: []int{49 * hour}},
	}
	store := world.Store(fixture.Parse(t, `target job="shop",instance="$host"
		summary rails_request_duration_seconds{controller="$controller",action="$action"} total`))
	whole := fixture.File(t, store)
	record := writeJournal(t, store, filepath.Base(whole))
	const groups = "--baseline instance=old --candidate instance=new "
	for _, flags := range []string{
		groups, groups + "--since 1h --switched 23h", groups + "--since 60h --until 5h",
		"--filter instance=new --deploy auto",
	} {
		report := func(path string) string {
			var out bytes.Buffer
			args := append([]string{"report", path, "--format", "json"}, strings.Fields(flags)...)
			if Run(t.Context(), args, Streams{Out: &out, Err: &out}) != 0 {
				t.Fatalf("%s: %s", flags, &out)
			}
			return out.String()
		}
		if diff := cmp.Diff(report(whole), report(record)); diff != "" {
			t.Errorf("%s: %s", flags, diff)
		}
	}
}

func TestARecordThatBreaksOffOpensButPassesOnlyOnRequest(t *testing.T) {
	t.Parallel()
	store := fixture.New(time.Unix(1798200000, 0)).Store(fixture.Read(t, "../../query/testdata/exporters/yabeda.txt"))
	record := writeJournal(t, store, "cut.om.gz")
	expect(t, 0, []string{"check", record}, "FASTER")
	text, _ := os.ReadFile(record)
	if err := os.WriteFile(record, text[:len(text)-100], 0o600); err != nil {
		t.Fatal(err)
	}
	expect(t, exitNoVerdict, []string{"check", record}, "CANNOT TELL", "breaks off after", "--until now")
	expect(t, 0, []string{"check", record, "--until", "now"}, "FASTER")
}

// watchUntil runs watch until it has printed a line with each of some texts, and returns its exit code.
// It calls seen after each of them.
func watchUntil(t *testing.T, args []string, seen func(), texts ...string) int {
	t.Helper()
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	defer stop()
	out, in := io.Pipe()
	code := make(chan int, 1)
	go func() {
		defer in.Close()
		code <- Run(ctx, append([]string{"watch"}, args...), Streams{Out: in, Err: io.Discard, Environ: []string{rareGC}})
	}()
	var printed strings.Builder
	for lines := bufio.NewScanner(io.TeeReader(out, &printed)); lines.Scan(); {
		if len(texts) > 0 && strings.Contains(lines.Text(), texts[0]) {
			texts = texts[1:]
			seen()
		}
		if len(texts) == 0 {
			stop()
		}
	}
	if len(texts) > 0 {
		t.Errorf("watch never printed %q, only:\n%s", texts[0], &printed)
	}
	return <-code
}

func TestWatchTellsOfARecordThatIsDeleted(t *testing.T) {
	_, pages := servePages(t)
	record := filepath.Join(t.TempDir(), "pages.om.gz")
	deletions := 0
	code := watchUntil(t, append(pages, "--record", record), func() {
		deletions++
		if deletions == 1 {
			os.Remove(record)
		}
	}, "verdict", "The recording "+record+" was deleted")
	if code != exitCannotRun {
		t.Errorf("exit %d", code)
	}
	expect(t, 0, []string{"report", record}, "40.0ms     30.0ms")
}

func TestARestartedWatchPostsNothingAgain(t *testing.T) {
	hosts, pages := servePages(t)
	hosts[2].Errors.Store(true)
	hosts[3].Errors.Store(true)
	hook, next := chat(t, 0)
	args := slices.Concat(pages, []string{"--record", filepath.Join(t.TempDir(), "pages.om.gz"), "--webhook", hook})
	for range 2 {
		if code := watchUntil(t, args, func() {}, "ROLL BACK"); code != 0 {
			t.Errorf("exit %d", code)
		}
	}
	next("ROLL BACK")
	expect(t, 0, []string{"watch", args[len(args)-3], "--webhook", hook})
	next("jitdash: pages") // is about the recording, so the second run has posted nothing
}
