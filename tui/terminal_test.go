package tui

import (
	"context"
	"fmt"
	"image/color"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"

	"jitdash/internal/dev/virtualterm"
	"jitdash/internal/feed"
)

// scratch holds the binary that the tests build.
var scratch string

func TestMain(m *testing.M) {
	if os.Getenv("JITDASH_TEST_PANIC") != "" {
		err := Run(context.Background(), panickingFeed{}, Options{})
		fmt.Println("Run returned:", err)
		_, _ = fmt.Scanln() // the test looks at the terminal while it is still open
		return
	}
	var err error
	if scratch, err = os.MkdirTemp("", "jitdash-tui"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

type panickingFeed struct{}

func (panickingFeed) Updates() <-chan feed.Update { return nil }
func (panickingFeed) Send(feed.Request)           { panic("a bug in the feed") }

var build = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-o", filepath.Join(scratch, "jitdash"), "..").CombinedOutput()
})

func jitdash(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	if output, err := build(); err != nil {
		t.Fatalf("building jitdash: %v\n%s", err, output)
	}
	return command(t, filepath.Join(scratch, "jitdash"), args...)
}

func command(t *testing.T, path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = []string{"HOME=" + cmd.Dir, "TERM=xterm-256color", "LANG=C.UTF-8"}
	return cmd
}

// A user sits at a real terminal.
type user struct {
	*testing.T
	*virtualterm.Terminal
	ctx context.Context
}

func startInTerminal(t *testing.T, cmd *exec.Cmd, controlling bool, setup func(*vt.Emulator)) user {
	t.Helper()
	terminal, err := virtualterm.Start(cmd, 100, 30, controlling, setup)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(terminal.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return user{t, terminal, ctx}
}

func (u user) must(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u user) types(keys string, thenSees ...string) {
	u.Helper()
	u.must(u.Type(keys))
	u.must(u.Await(u.ctx, virtualterm.Showing(thenSees...)))
}

func (u user) seesCleanExit() {
	u.Helper()
	if code, err := u.Exit(u.ctx); err != nil || code != 0 {
		u.Fatalf("exit code %d: %v", code, err)
	}
}

func restored(s virtualterm.Screen) bool { return !s.IsAltScreen() && !s.CursorHidden() }

// hangingServer accepts requests and never answers. Its channel is closed at the first.
func hangingServer(t *testing.T) (url string, asked <-chan struct{}) {
	first := make(chan struct{})
	note := sync.OnceFunc(func() { close(first) })
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		note()
		<-t.Context().Done()
	}))
	t.Cleanup(server.Close)
	return server.URL, first
}

func TestBinaryTellsTheStoryOfABadRollout(t *testing.T) {
	cmd := jitdash(t, "demo:bad-rollout")
	cmd.Env = append(cmd.Env, "TZ=Asia/Tokyo")
	u := startInTerminal(t, cmd, true, nil)
	u.types("", "SIMULATED", "ROLL BACK", "SEGV on shop-yjit", " JST")
	u.must(u.Await(u.ctx, func(s virtualterm.Screen) bool {
		return s.Bells > 0 && strings.Contains(s.Title, "ROLL BACK")
	}))
	u.types("3", "worst first", "MiB/h")
	u.types("4", "Findings")
	u.types("5/crash\r", "/crash", "✕ crash")
	u.types("1\r", "check 1 of", "shop-yjit-01")
	u.types("1jj\r", "so far")
	u.types("e", "PromQL", "sum")
	u.types("1[", "PAST")
	u.types("0", "LIVE")
	u.types(" ", "PAUSED")
	u.types("m", "saved jitdash-")
	u.types("q")
	u.seesCleanExit()
	u.must(u.Await(u.ctx, restored))
	if saved, _ := filepath.Glob(filepath.Join(cmd.Dir, "jitdash-*.md")); len(saved) != 1 {
		t.Errorf("saved %q", saved)
	}
}

func TestBinaryAnswersKeysWhileAQueryHangs(t *testing.T) {
	url, asked := hangingServer(t)
	u := startInTerminal(t, jitdash(t, url, "--timeout", "10m"), true, nil)
	u.types("", "waiting for")
	select {
	case <-asked:
	case <-u.ctx.Done():
		t.Fatal("the server was never asked")
	}
	u.types("r[x?", "previous screen")
	u.types("?", "waiting for")
	u.types("\x03")
	u.seesCleanExit()
}

func TestBinaryExitsOnSignals(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGTERM} {
		url, _ := hangingServer(t)
		cmd := jitdash(t, url)
		u := startInTerminal(t, cmd, true, nil)
		u.types("", "1 overview")
		u.must(cmd.Process.Signal(signal))
		u.seesCleanExit()
		u.must(u.Await(u.ctx, restored))
	}
}

func TestBinaryExitsWhenItsTerminalCloses(t *testing.T) {
	for name, controlling := range map[string]bool{"with SIGHUP": true, "without SIGHUP": false} {
		t.Run(name, func(t *testing.T) {
			url, _ := hangingServer(t)
			u := startInTerminal(t, jitdash(t, url), controlling, nil)
			u.types("", "1 overview")
			u.must(u.HangUp())
			u.seesCleanExit()
		})
	}
}

func TestBinarySuspendsAndResumes(t *testing.T) {
	url, _ := hangingServer(t)
	script := `set -m; "$0" "$1"; echo suspended; read line; fg`
	u := startInTerminal(t, command(t, "/bin/sh", "-c", script, jitdash(t).Path, url), true, nil)
	u.types("", "1 overview")
	u.types("\x1a", "suspended")
	u.must(u.Await(u.ctx, restored))
	u.types("\n", "1 overview")
	u.types("q")
	u.seesCleanExit()
}

func TestBinaryRecoversFromAnOutsideStop(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGSTOP} {
		t.Run(signal.String(), func(t *testing.T) {
			url, _ := hangingServer(t)
			// Like an interactive shell, this one takes the terminal out of raw mode, and writes on it.
			script := `set -m; sh -c 'echo $$ >pid; exec "$@"' - "$0" "$1"; stty sane; echo; echo suspended; read _; fg`
			cmd := command(t, "/bin/sh", "-c", script, jitdash(t).Path, url)
			u := startInTerminal(t, cmd, true, nil)
			u.types("", "1 overview")
			written, err := os.ReadFile(filepath.Join(cmd.Dir, "pid"))
			u.must(err)
			pid, err := strconv.Atoi(strings.TrimSpace(string(written)))
			u.must(err)
			u.must(syscall.Kill(pid, signal))
			u.types("", "suspended")
			if signal == syscall.SIGTSTP {
				u.must(u.Await(u.ctx, restored))
			}
			u.types("\n")
			u.must(u.Await(u.ctx, func(s virtualterm.Screen) bool {
				return virtualterm.Showing("1 overview", "waiting for")(s) && !virtualterm.Showing("suspended")(s)
			}))
			u.types("q")
			u.seesCleanExit()
		})
	}
}

func TestBinaryPlaysARolloutAndTakesClicks(t *testing.T) {
	u := startInTerminal(t, jitdash(t, "demo", "--speed", "200", "--mouse"), true, nil)
	u.types("", "▶ 200x", "warming up")
	u.types("", "FASTER")
	u.types("\x1b[<0;28;30M\x1b[<0;28;30m", "worst first")
	u.types("q")
	u.seesCleanExit()
}

func TestBinaryStaysUpOnCtrlZWithNoShell(t *testing.T) {
	url, _ := hangingServer(t)
	u := startInTerminal(t, jitdash(t, url), true, nil)
	u.types("", "1 overview")
	u.types("\x1a", "no shell to suspend to")
	u.types("q")
	u.seesCleanExit()
}

func TestBinaryAdaptsToTheTerminal(t *testing.T) {
	url, _ := hangingServer(t)
	cmd := jitdash(t, url)
	cmd.Env = append(cmd.Env, "LC_ALL=ja_JP.UTF-8")
	u := startInTerminal(t, cmd, true, func(e *vt.Emulator) { e.SetDefaultBackgroundColor(color.White) })
	u.types("?", "─ Move ─") // this terminal draws lines one cell wide
	const lightAccent = ansi.IndexedColor(24)
	u.must(u.Await(u.ctx, func(s virtualterm.Screen) bool { return s.CellAt(1, 0).Style.Fg == lightAccent }))
}

func TestPanicRestoresTheTerminal(t *testing.T) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cmd := command(t, self)
	cmd.Env = append(cmd.Env, "JITDASH_TEST_PANIC=1")
	u := startInTerminal(t, cmd, true, nil)
	u.types("", "1 overview")
	u.types("r", "Run returned: running the dashboard", "panic")
	u.must(u.Await(u.ctx, restored))
	u.types("echoed", "echoed") // so the terminal has left raw mode
}

// stalledLink is a terminal that has stopped reading.
type stalledLink struct {
	written func()
	ends    <-chan struct{}
}

func (l stalledLink) Write([]byte) (int, error) {
	l.written()
	<-l.ends
	return 0, io.ErrClosedPipe
}

func TestRunReturnsOnAStalledLink(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	link := stalledLink{written: cancel, ends: t.Context().Done()}
	if err := Run(ctx, &session{}, Options{Input: strings.NewReader(""), Output: link, Environ: []string{}}); err != nil {
		t.Error(err)
	}
}
