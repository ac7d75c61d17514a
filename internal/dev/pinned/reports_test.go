// Package pinned holds the JSON report of each demo and test recording, so that no figure or sentence changes unseen.
// After a change that is meant, run go test ./internal/dev/pinned -update and read the diff.
package pinned

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rogpeppe/go-internal/diff"

	"jitdash/internal/cli"
	"jitdash/internal/read/demo"
)

var update = flag.Bool("update", false, "rewrite the pinned reports")

// now is later than every recording.
var now = time.Date(2027, 3, 2, 12, 0, 30, 0, time.UTC)

func TestMain(m *testing.M) {
	time.Local = time.UTC // sentences give times of day
	m.Run()
}

func TestReports(t *testing.T) {
	sources := map[string]string{}
	for _, name := range demo.Names() {
		sources["demo-"+name] = "demo:" + name
	}
	for _, name := range []string{"discourse", "prometheus_exporter", "yabeda"} {
		sources["recording-"+name] = "../acceptance/testdata/" + name + ".om.gz"
	}
	for name, source := range sources {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, path := []byte(lines("", report(t, source))), filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, got, 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if changes := diff.Diff(path, want, "now", got); changes != nil {
				t.Errorf("the report has changed; if that is meant, run with -update\n%s", changes)
			}
		})
	}
}

// report runs the command under a clock that stands still.
func report(t *testing.T, source string) (decoded any) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now))
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		var out, errs bytes.Buffer
		code := cli.Run(ctx, []string{"report", source, "--format", "json"}, cli.Streams{Out: &out, Err: &errs})
		if err := json.Unmarshal(out.Bytes(), &decoded); err != nil || code != 0 {
			t.Fatalf("exit %d: %s%v", code, &errs, err)
		}
	})
	return decoded
}

// lines writes decoded JSON with one line for each object, which holds its path and all its plain fields.
// The path leaves out positions in lists, so that a new element does not change the lines of the others.
func lines(path string, value any) string {
	var own, below strings.Builder
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			below.WriteString(lines(path, element))
		}
		return below.String()
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if text, ok := plain(value[key]); ok {
				fmt.Fprintf(&own, " %s=%s", key, text)
			} else {
				below.WriteString(lines(path+"."+key, value[key]))
			}
		}
	}
	return strings.TrimPrefix(path, ".") + ":" + own.String() + "\n" + below.String()
}

// plain spells a value that holds no object. Numbers keep five digits, since processors differ in the last ones.
func plain(value any) (string, bool) {
	switch value := value.(type) {
	case map[string]any:
		return "", false
	case []any:
		var texts []string
		for _, element := range value {
			text, ok := plain(element)
			if !ok {
				return "", false
			}
			texts = append(texts, text)
		}
		return "[" + strings.Join(texts, " ") + "]", true
	case float64:
		return fmt.Sprintf("%.5g", value), true
	case nil:
		return "null", true
	}
	return fmt.Sprintf("%#v", value), true
}
