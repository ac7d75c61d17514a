package embedded

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const clean = `# TYPE hits counter
hits 7 1700000000
hits{route="a} \"b\" 日本"} 1 1700000000.055
hits{route="a} \"b\" 日本"} 2.5 1700000015.055
{"http.time","a.b"="c"} NaN 1700000000.000
# EOF
`

var cleanContents = map[string]string{
	`{__name__="hits"}`:                      "7@1700000000",
	`{__name__="hits", route="a} \"b\" 日本"}`: "1@1700000000.055 2.5@1700000015.055",
	`{__name__="http.time", "a.b"="c"}`:      "NaN@1700000000",
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	fmt.Fprint(w, text)
	w.Close()
	return packed.String()
}

func writeFile(t *testing.T, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data.om")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoadReadsUntidyFilesLikeTheCleanOne(t *testing.T) {
	reversed := strings.Split(clean, "\n")
	slices.Reverse(reversed)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, content := range map[string]string{
		"clean":            clean,
		"gzip":             gzipped(clean),
		"two gzip members": gzipped(clean[:50]) + gzipped(clean[50:]),
		"BOM":              "\ufeff" + clean,
		"BOM inside gzip":  gzipped("\ufeff" + clean),
		"UTF-16":           utf16,
		"CRLF":             strings.ReplaceAll(clean, "\n", "\r\n"),
		"blanks, comments": strings.ReplaceAll(clean, "\n", " \n\n#note\n\t"),
		"spacing":          strings.NewReplacer("hits{", "hits { ", `"} `, "\", }\t ").Replace(clean),
		"exemplars":        strings.ReplaceAll(clean, "055\n", "055 # {trace=\"1\"} 1\n"),
		"no last newline":  strings.TrimSuffix(clean, "\n"),
		"EOF as typed":     strings.Replace(clean, "# EOF", "#eof\n# saved on Friday", 1),
		"reversed":         strings.Join(reversed, "\n") + "\n# EOF",
		"given twice":      clean + clean,
	} {
		t.Run(name, func(t *testing.T) {
			store := New()
			if err := store.Load(t.Context(), writeFile(t, content), nil); err != nil {
				t.Fatal(err)
			}
			wantContents(t, store, cleanContents)
		})
	}
}

func TestLoadExplainsBadFiles(t *testing.T) {
	packed := gzipped(clean)
	for _, c := range []struct{ content, want string }{
		{"", "no samples"},
		{"# EOF\n", "no samples"},
		{"\x7fELF\x02\x00\x00", "line 1: '?ELF???' is not a metric name"},
		{"# HELP a\ra 1 1\r", "one sample a line"},
		{packed[:5], "gzip data is cut short"},
		{packed[:len(packed)-12], "gzip data is cut short"},
		{packed[:len(packed)-8] + "12345678", "damaged"},
		{"a 1 1700000000\na 2 17000", "does not end in `# EOF`"},
		{gzipped("a 1 1\n"), "does not end in `# EOF`"},
		{clean + "a 1 1\n# EOF is next\n", "does not end in `# EOF`"},
		{`{__name__="up", job="a"} 1 1700000000000` + "\n", "use `promtool tsdb dump-openmetrics`"},
		{`{Zone="a", __name__="up"} 1 1700000000000` + "\n", "use `promtool tsdb dump-openmetrics`"},
		{"a 1 1700000000\na{b=\"", "its last line, so it may be cut short"},
		{"# HELP a\na 1\n", "line 2: the sample has no timestamp"},
		{"a 1 1700000000000\n", "line 1: the timestamp '1700000000000' is in milliseconds"},
		{"a 1 NaN\n", "not a time in Unix seconds"},
		{"a 1,5 1\n", "the value '1,5' is not a number"},
		{"a 1 1 b\n", "unexpected 'b'"},
		{"<html>\x1b[2J\n", "line 1: '<html>?[2J' is not a metric name"},
		{"a{b=\"1\",b=\"2\"} 1 1\n", "each once"},
		{"a 1 1\na 2 1\n# EOF", "two different values at 1970-01-01T00:00:01Z"},
	} {
		path := writeFile(t, c.content)
		err := New().Load(t.Context(), path, nil)
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q: got %v, want the path and %q", c.content, err, c.want)
		}
	}
	if err := New().Load(t.Context(), t.TempDir(), nil); err == nil || !strings.Contains(err.Error(), "is a directory") {
		t.Errorf("a directory: got %v", err)
	}
}

func TestLoadStopsAtItsLimits(t *testing.T) {
	for want, limit := range map[string]limits{
		"line 3: longer than the limit of 30B":                 {line: 30, series: 9},
		"line 5: the file has more than the limit of 2 series": {line: 100, series: 2},
	} {
		err := New().readWhole(t.Context(), strings.NewReader(clean), nil, limit)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhatJitdashWroteHasNoLimits(t *testing.T) {
	store := New()
	store.Append(metric("a", "long", strings.Repeat("x", foreignLimits.line)), 1000, 1)
	wantContents(t, saveAndLoad(t, store), contents(store))
}

func TestAFileCutAnywhereIsRefused(t *testing.T) {
	for size := range len(clean) - len("\n") {
		if New().readWhole(t.Context(), strings.NewReader(clean[:size]), nil, foreignLimits) == nil {
			t.Errorf("%q was read", clean[:size])
		}
	}
}

func TestTooManySeriesAreRefusedBeforeTheyAreStored(t *testing.T) {
	limit := limits{line: 100, series: 400}
	for series, wantStored := range map[int]int{400: 400, 401: 11} {
		var text strings.Builder
		for i := range 2 * series {
			fmt.Fprintf(&text, "a{b=\"%d\"} 1 %d\n", i%series, i)
		}
		store, file := New(), text.String()+"# EOF\n"
		err := store.readWhole(t.Context(), strings.NewReader(file), strings.NewReader(file), limit)
		if stored := len(contents(store)); (err != nil) != (series > 400) || stored != wantStored {
			t.Errorf("of %d series, %d were stored: %v", series, stored, err)
		}
	}
}

func TestLoadReportsProgressAndCanBeCancelled(t *testing.T) {
	var text strings.Builder
	for i := range 30_000 {
		fmt.Fprintln(&text, "a 1", i)
	}
	path := writeFile(t, text.String()+"# EOF")

	var shares []float64
	if err := New().Load(t.Context(), path, func(done float64) { shares = append(shares, done) }); err != nil {
		t.Fatal(err)
	}
	if len(shares) < 3 || !slices.IsSorted(shares) || shares[len(shares)-1] != 1 {
		t.Errorf("progress went %v", shares)
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := New().Load(ctx, path, func(float64) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

// FuzzLoad holds that whatever loads can be saved and loaded again unchanged.
func FuzzLoad(f *testing.F) {
	f.Add(clean)
	f.Add(gzipped(clean))
	f.Add("a {b=\"\\n\\\\\",} -Inf 2e3 # {} 1\r\na 1 1\n# EOF")
	f.Fuzz(func(t *testing.T, content string) {
		store := New()
		if store.readWhole(t.Context(), strings.NewReader(content), nil, limits{1 << 10, 100}) == nil {
			wantContents(t, saveAndLoad(t, store), contents(store))
		}
	})
}
