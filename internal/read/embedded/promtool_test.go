//go:build integration

package embedded

import (
	"compress/gzip"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"

	"jitdash/internal/dev/testserver"
)

func TestPromtoolImportsRecordings(t *testing.T) {
	promtool3 := testserver.Tool("prometheus3", "promtool")
	dotted := awkwardStore()
	dotted.Append(metric("a.b", "c.d", "e"), 1_700_000_000_000, 1)

	for _, c := range []struct {
		promtool string
		store    *Store
	}{{"promtool", awkwardStore()}, {promtool3, dotted}} {
		path := filepath.Join(t.TempDir(), "out.om.gz")
		w := record(t, c.store, path, false)
		if err := w.Commit(); err != nil {
			t.Fatal(err)
		}
		args := []string{"tsdb", "create-blocks-from", "openmetrics", gunzip(t, path), t.TempDir()}
		output, err := exec.CommandContext(t.Context(), c.promtool, args...).CombinedOutput()
		// The block's line ends with its samples, chunks, series and size.
		counts := regexp.MustCompile(`(\d+) +\d+ +\d+ +\S+\s*$`).FindSubmatch(output)
		if err != nil || counts == nil || string(counts[1]) != strconv.Itoa(w.Samples) {
			t.Errorf("%s did not import %d samples: %v\n%s", c.promtool, w.Samples, err, output)
		}
	}
}

func gunzip(t *testing.T, path string) string {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	unpacker, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(unpacker)
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, string(text))
}
