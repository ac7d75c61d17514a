package traffic

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func read(t *testing.T, text string, allowWrites bool) (*Mix, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "requests")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, allowWrites)
}

// counts returns how often each request comes in one pass over a mix.
func counts(m *Mix) map[string]int {
	found, next := map[string]int{}, m.Replay()
	for range m.Len() {
		r := next()
		found[r.Method+" "+r.Target]++
	}
	return found
}

func zipped(text string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	w.Write([]byte(text)) //nolint:errcheck // it writes to memory
	w.Close()
	return out.String()
}

const railsLog = `I, [2026-03-02T10:00:00 #1]  INFO -- : [f3a] Started GET "/a?q=1" for 10.0.0.1 at 2026-03-02 10:00:00
I, [2026-03-02T10:00:00 #1]  INFO -- : [f3a] Completed 500 Internal Server Error in 3ms
/usr/lib/ruby/gems/rack.rb:12:in 'call'
10.0.0.1 - - [02/Mar/2026:10:00:00 +0000] "GET /a?q=1 HTTP/1.1" 200 12 0.01
Started POST "/c" for 10.0.0.1 at 2026-03-02 10:00:01
Started GET "/a?q=1" for 10.0.0.1 at 2026-03-02 10:00:02
Started HEAD "/b" for 10.0.0.1 at 2026-03-02 10:00:03
`

func TestEveryFormatGivesTheSameMix(t *testing.T) {
	each := func(layout string) (text string) {
		for _, r := range [][2]string{{"GET", "/a?q=1"}, {"POST", "/c"}, {"GET", "/a?q=1"}, {"HEAD", "/b"}} {
			text += fmt.Sprintf(layout+"\n", r[0], r[1])
		}
		return text
	}
	list := each("%s %s")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for name, text := range map[string]string{
		"Rails, with a backtrace and Puma's log": railsLog,
		"gzipped":                                zipped(railsLog),
		"nginx":                                  each(`1.2.3.4 - - [t] "%s %s HTTP/2.0" 200 1 "-" "\"GET /x HTTP/1.1\""`),
		"a load balancer":                        each(`https 2026-03-02 app/x 200 "%s https://shop.example:443%s HTTP/1.1"`),
		"lograge":                                each(`method=%s path=%s format=html status=200`),
		"lograge's JSON":                         each(`I, [t] INFO -- : {"method":"%s","path":"%s","status":200}`),
		"lograge after Rails":                    `Started GET "/old" for 10.0.0.1` + "\n" + each(`method=%s path=%s`),
		"Heroku":                                 each(`heroku[router]: at=info method=%s path="%s" host=x`),
		"a list":                                 list,
		"a list from Windows":                    "\ufeff" + strings.ReplaceAll(list, "\n", " \r\n"),
		"a list in UTF-16":                       utf16,
		"a list as typed": "# pages\n\n  \"/a?q=1\"\nhttps://shop.example/a?q=1#top\n- head /b # is up?\n" +
			"post http://other.example/c",
	} {
		m, err := read(t, text, false)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		want := []string{"Left out 1 request, because only GET and HEAD are sent without --allow-writes: POST /c."}
		if got := counts(m); !maps.Equal(got, map[string]int{"GET /a?q=1": 2, "HEAD /b": 1}) ||
			!slices.Equal(m.LeftOut(), want) {
			t.Errorf("%s: %v, %q", name, got, m.LeftOut())
		}
	}
}

func TestAFileThatCannotBeUsedSaysWhy(t *testing.T) {
	for want, texts := range map[string][]string{
		"it has no requests": {
			"", "Booting Puma\n/app/config.ru.rb:1:in 'x'\n", "\x00\x01\x02", "one\ntwo\n/three\n", `{"log":{"entries":[]}}`,
		},
		"has no requests to send. Left out 1 request, because only GET": {"POST /a"},
		"cut off or damaged":        {`{"log": {"entries": [{"request": "secret`},
		"breaks off before its end": {zipped(railsLog)[:60]},
		"the limit of 128 MiB":      {strings.Repeat(zipped(strings.Repeat("/a\n", 1<<20)), 43)},
	} {
		for _, text := range texts {
			if _, err := read(t, text, false); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q: got %v, want %q", text, err, want)
			}
		}
	}
}

const har = `{"log": {"version": "1.2", "entries": [
 {"request": {"method": "GET", "url": "https://ads.example/x", "headers": [{"name": "Cookie", "value": "ad=1"}]}},
 {"request": {"method": "GET", "url": "https://ads.example/y"}}, {"request": {"method": "GET", "url": "data:,"}},
 {"request": {"method": "GET", "url": "https://ads.example/y"}},
 {"request": {"method": "GET", "url": "https://ads.example"}},
 {"request": {"method": "GET", "url": "https://ads.example/y"}},
 {"request": {"method": "POST", "url": "https://shop.example/cart", "cookies": [{"name": "id", "value": "7"}],
   "headers": [{"name": "Origin", "value": "https://shop.example"}, {"name": "X-CSRF-Token", "value": "t"}],
   "postData": {"mimeType": "application/x-www-form-urlencoded", "params": [{"name": "n", "value": "a b"}]}}},
 {"request": {"method": "GET", "url": "https://shop.example/cart", "headers": [
   {"name": ":authority", "value": "shop.example"}, {"name": "Host", "value": "shop.example"},
   {"name": "if-none-match", "value": "x"}, {"name": "cookie", "value": "id=7"}, {"name": "cookie", "value": "b=8"}]},
  "response": {"content": {"mimeType": "text/html; charset=utf-8"}}},
 {"request": {"method": "GET", "url": "https://shop.example/assets/app-1f.css"}},
 {"request": {"method": "GET", "url": "https://shop.example/users/sign_out"}}]}}`

func TestAHARBringsItsLoginAndBodiesInOrderAndNoOtherSite(t *testing.T) {
	m, err := read(t, har, true)
	if err != nil {
		t.Fatal(err)
	}
	next := m.Replay()
	for range 10 {
		for _, want := range []string{
			"POST /cart map[Content-Type:[application/x-www-form-urlencoded] Cookie:[id=7] X-Csrf-Token:[t]] n=a+b",
			"GET /cart map[Cookie:[id=7; b=8]] ",
		} {
			if r := next(); fmt.Sprint(r.Method, " ", r.Target, " ", r.Header, " ", r.Body) != want {
				t.Fatalf("got %#v, want %s", r, want)
			}
		}
	}
	want := []string{
		"Left out 1 request, because logging out would end the session: GET /users/sign_out.",
		"Left out 1 request, because static assets run no Ruby.",
		"Left out 6 requests, because they went to other sites than the application.",
	}
	if got := m.LeftOut(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOnlyRealAssetsAndLogoutsAreLeftOut(t *testing.T) {
	m, err := read(t, "/assets/12\n/assets\n/blog/how-to-logout\n/search?q=/logout\n/attachments/1.png\n", false)
	if err != nil || m.Len() != 5 {
		t.Errorf("%v: %q", err, m.LeftOut())
	}
}

func TestALongLogKeepsItsMixInASampleAndInAnyPartOfThat(t *testing.T) {
	var log strings.Builder
	for i := range 20_000 { // a crawler, and then the visitors
		fmt.Fprintf(&log, "/issues/%d\n", i)
	}
	log.WriteString(strings.Repeat("/home\n/home\n/home\n/cart\n", 20_000))
	m, err := read(t, log.String(), false)
	if err != nil {
		t.Fatal(err)
	}
	if got := counts(m); m.Len() != 1000 || got["GET /home"] != 600 || got["GET /cart"] != 200 || !m.Sampled() {
		t.Errorf("of %d, %d are for /home and %d for /cart", m.Len(), got["GET /home"], got["GET /cart"])
	}

	tries := 0
	m.Try(func(r *Request) (string, bool) {
		tries++
		return map[bool]string{true: "it fails"}[r.Target == "/cart"], tries <= 100
	})
	got := counts(m)
	if share := float64(got["GET /home"]) / float64(m.Len()); share < 0.7 || share > 0.8 || got["GET /cart"] > 0 {
		t.Errorf("after 100 tries, /home has a share of %.2f, and /cart %d requests", share, got["GET /cart"])
	}
}

func TestADroppedRequestIsNotReplayed(t *testing.T) {
	m, _ := OfPaths([]string{"/a", "/a", "/a", "/b"})
	next := m.Replay()
	first := next()
	m.Drop(first, "it fails")
	var last *Request
	for range 5 {
		if last = next(); last == first {
			t.Fatalf("%s came again", first)
		}
	}
	if m.Drop(last, "it fails"); next() != nil || m.Sampled() {
		t.Error("a request is left")
	}
}

func TestANameHoldsNoToken(t *testing.T) {
	for address, want := range map[string]string{
		"/projects/my-shop/issues/12.json?key=secret":           "/projects/my-shop/issues/12.json",
		"/api/v2/Users/.well-known/":                            "/api/v2/Users/.well-known/",
		"https://sso.example/login?state=secret":                "/login",
		"/passwords/eyJfcmFpbHMi--9f3a/edit":                    "/passwords/*/edit",
		"/invite/0860d0cc-92d8-4915-bfbb-fea6d9129f65":          "/invite/*",
		"/a/SECRET_TOKEN/abcdefghijklmnopqrstuvwxyz/x@y.z/\x1b": "/a/*/*/*/*",
	} {
		if got := SafePath(address); got != want {
			t.Errorf("%s: got %s, want %s", address, got, want)
		}
	}
}

func TestPathsAreEscapedAsABrowserWould(t *testing.T) {
	m, err := OfPaths([]string{" /search?q=red lamp&tag[]=a%20b", "/café", "//x?q=100%"})
	want := map[string]int{"GET /search?q=red%20lamp&tag[]=a%20b": 1, "GET /caf%C3%A9": 1, "GET //x?q=100%": 1}
	if err != nil || !maps.Equal(counts(m), want) {
		t.Errorf("got %v, %v", counts(m), err)
	}
}

func FuzzFile(f *testing.F) {
	for _, seed := range []string{railsLog, har, "/a\nGET http://x@y/b\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		m, err := read(t, text, true)
		if err != nil {
			return
		}
		for _, r := range m.requests {
			if !strings.HasPrefix(r.Target, "/") || strings.ContainsAny(r.Target, " \r\n") {
				t.Errorf("%q could reach another host", r.Target)
			}
		}
	})
}

func TestManyReasonsStayAShortList(t *testing.T) {
	m := &Mix{}
	for i := range 300 {
		m.leaveOut(1, "GET /a", fmt.Sprint("it redirects to /", i))
	}
	if got := m.LeftOut(); len(got) != 13 || !strings.HasPrefix(got[12], "Left out 288 requests") {
		t.Errorf("got %q", got)
	}
}
