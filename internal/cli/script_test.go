package cli

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"jitdash/internal/dev/fixture"
)

// rareGC keeps a command from making the whole test process collect garbage often, which would double its CPU time.
const rareGC = "GOGC=400"

func TestMain(m *testing.M) {
	debug.SetGCPercent(400)
	testscript.Main(m, map[string]func(){
		// Prints the exit code last, so that a script can tell 1, 2 and 3 apart.
		"jitdash": func() {
			streams := Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Environ: os.Environ()}
			code := Run(context.Background(), os.Args[1:], streams)
			if code != 0 {
				os.Stderr.WriteString("exit " + strconv.Itoa(code) + "\n")
			}
			os.Exit(code)
		},
	})
}

func TestScripts(t *testing.T) {
	exporter, err := filepath.Abs("../../query/testdata/exporters/yabeda.txt")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CONFIG_HOME", filepath.Join(env.WorkDir, "config"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"serve": func(ts *testscript.TestScript, _ bool, args []string) { serve(ts, fixture.Read(t, exporter), args) },
			"serve-file": func(ts *testscript.TestScript, _ bool, args []string) {
				serve(ts, fixture.Parse(t, ts.ReadFile(args[0])), args[1:])
			},
		},
	})
}

// serve starts a server with a simulated fleet, and puts its address in the variable args[0].
// The other arguments say what goes wrong.
func serve(ts *testscript.TestScript, exporter fixture.Exporter, args []string) {
	world := fixture.New(time.Now().Add(10 * time.Minute))
	world.Scrape = time.Minute
	fault := strings.Join(args[1:], " ")
	for i := 3; i < len(world.Hosts); i++ {
		switch host := &world.Hosts[i]; fault {
		case "errors", "errors, older history failing":
			host.Errors = 0.02
		case "silent":
			host.To = 20
		case "warming":
			host.From = 32
		}
	}
	store := world.Live(exporter)
	var discoveries, sums atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case fault == "html":
			io.WriteString(w, "<!DOCTYPE html><title>Log in</title>")
		case fault == "locked" && r.Header.Get("Authorization") != "Bearer s3cret":
			http.Error(w, "who goes there", http.StatusUnauthorized)
		case fault == "failing" && strings.Contains(r.FormValue("query"), "offset"),
			strings.HasSuffix(fault, "older history failing") && asksOlderRoutes(r),
			fault == "no second discovery" && strings.HasSuffix(r.URL.Path, "/values") && discoveries.Add(1) > 1,
			fault == "no second discovery" && asksOlderRoutes(r) && sums.Add(1) == 1:
			http.Error(w, `{"status":"error","error":"disk on fire"}`, http.StatusInternalServerError)
		default:
			store.ServeHTTP(w, r)
		}
	}))
	ts.Defer(server.Close)
	if fault == "stopped" {
		server.Close()
	}
	ts.Setenv(args[0], server.URL)
}

// asksOlderRoutes reports whether a request is for routes' sums that end more than five minutes ago.
func asksOlderRoutes(r *http.Request) bool {
	end, err := strconv.ParseFloat(r.FormValue("end"), 64)
	older := err == nil && time.Since(time.Unix(int64(end), 0)) > 5*time.Minute
	return older && strings.Contains(r.FormValue("query"), "_sum")
}
