package webhook

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"jitdash/internal/show/alert"
	"jitdash/model"
)

func events(texts ...string) (all []alert.Event) {
	for _, text := range texts {
		all = append(all, alert.Event{Kind: alert.Verdict, Source: "shop", Text: text})
	}
	return all
}

func textOf(t *testing.T, body []byte) string {
	t.Helper()
	var message struct{ Text string }
	if err := json.Unmarshal(body, &message); err != nil {
		t.Fatal(err)
	}
	return message.Text
}

func TestALabelIsNoLinkOrMention(t *testing.T) {
	active := regexp.MustCompile(`[<>]|&[^alg]|@\w|\]\(|://|\w\.[a-z]|mailto:\w|(^|\s)[~#]\w|\n.*\n`)
	for _, label := range []string{
		"<!channel>", "<@U123>", "<https://a.example|click>", "@all", "x@here", "[click](//a)", "![i](x)", "a & b",
		"https://a.example/x", "www.example.com", "mailto:a", "~town-square", "#general", "a\n# title",
	} {
		text := textOf(t, body(events("Crash: "+label)))
		shown := strings.NewReplacer(zeroWidthSpace, "", "&lt;", "<", "&gt;", ">", "&amp;", "&").Replace(text)
		if active.MatchString(text) || !strings.HasSuffix(shown, strings.ReplaceAll(label, "\n", "?")) {
			t.Errorf("%q became %q", label, text)
		}
	}
	const harmless = "ROLL BACK for task_group=web-1: topics#show is 12.5% slower at 14:05 (was 0)"
	if text := textOf(t, body(events(harmless))); text != "jitdash: shop\n"+harmless {
		t.Errorf("got %q", text)
	}
}

func TestALongMessageKeepsTheNewestVerdict(t *testing.T) {
	crashes := slices.Repeat([]alert.Event{{Kind: alert.Crash, Text: "Crash"}}, 40)
	old := slices.Repeat(events(strings.Repeat("&", 5000)), 30)
	text := textOf(t, body(slices.Concat(old, events("ROLL BACK"), crashes)))
	for _, want := range []string{"\n22 other events\n", "\nROLL BACK\n", "\n35 more crashes"} {
		if !strings.Contains(text, want) || len(text) > 16383 {
			t.Errorf("want %q in %d bytes: %.200s", want, len(text), text)
		}
	}
}

func TestALongMessageKeepsAnEarlyRollBack(t *testing.T) {
	rollBack := alert.Event{Kind: alert.Verdict, State: model.Worse, Text: "ROLL BACK"}
	breaches := slices.Repeat([]alert.Event{{Kind: alert.Breach, Text: "Breached"}}, 30)
	text := textOf(t, body(slices.Insert(breaches, 0, rollBack)))
	if !strings.Contains(text, "\n17 other events\nROLL BACK\n") || strings.Count(text, "\n") != mostLines {
		t.Error(text)
	}
}

// These stand in for a status: the chat takes the post and answers late or never, or cannot be reached in time.
const slow, silent, unreachable = -1, -2, -3

// chat answers posts with some statuses in turn, and then with 200.
// It needs no socket, so that time can be faked.
type chat struct {
	t        *testing.T
	began    time.Time
	statuses []int
	posts    []string
}

func (c *chat) RoundTrip(r *http.Request) (*http.Response, error) {
	sent, _ := io.ReadAll(r.Body)
	lines := strings.Split(textOf(c.t, sent), "\n")[1:]
	c.posts = append(c.posts, fmt.Sprint(time.Since(c.began), lines))
	status := http.StatusOK
	if len(c.statuses) > 0 {
		status, c.statuses = c.statuses[0], c.statuses[1:]
	}
	if status != unreachable {
		httptrace.ContextClientTrace(r.Context()).WroteRequest(httptrace.WroteRequestInfo{})
	}
	w := httptest.NewRecorder()
	w.Header().Set("Location", "/login")
	switch status {
	case slow:
		time.Sleep(11 * time.Second)
		status = http.StatusOK
	case silent, unreachable:
		<-r.Context().Done()
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "20")
	}
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	http.Error(w, "no hook at "+r.URL.String(), status)
	return w.Result(), nil
}

// Verdict a is sent at once, and verdict b replaces it after 100 seconds. The poster is closed after 200.
func TestFailedPosts(t *testing.T) {
	const firstMinute = "0s [a], 1s [a], 3s [a], 7s [a], 15s [a], 31s [a], 1m3s [a], "
	for _, c := range []struct {
		statuses      []int
		posts, report string
		delivered     bool
	}{
		{nil, "0s [a], 1m40s [b]", "", true},
		{[]int{500, 503}, "0s [a], 1s [a], 3s [a], 1m40s [b]", "(503 Service Unavailable); trying again in 2s", true},
		{[]int{429}, "0s [a], 20s [a], 1m40s [b]", "works again", true},
		{[]int{302}, "0s [a], 1s [a], 1m40s [b]", "302 Found", true},
		{[]int{404, 404, 404}, "0s [a], 1s [a], 3s [a], 7s [a], 1m40s [b]", "works again", true},
		{slices.Repeat([]int{404}, 8), firstMinute + "2m3s [a b], 3m3s [b]", "(404 Not Found): 1 event not posted", false},
		{slices.Repeat([]int{500}, 10), firstMinute + "2m3s [a b], 3m3s [a b], 3m20s [a b]", "2 events not posted", false},
		{[]int{slow}, "0s [a], 1m40s [b]", "", true},
		{[]int{silent, silent}, "0s [a], 31s [a], 1m40s [b]", "1 event may not have been posted", false},
		{[]int{504, 504}, "0s [a], 1s [a], 1m40s [b]", "1 event may not have been posted", false},
		{[]int{unreachable, unreachable}, "0s [a], 31s [a], 1m3s [a], 1m40s [b]", "works again", true},
	} {
		synctest.Test(t, func(t *testing.T) {
			server := &chat{t: t, began: time.Now(), statuses: c.statuses}
			poster, _ := New("https://s3cret.invalid/hooks/s3cret")
			poster.client.Transport = server
			reports := ""
			poster.OnDelivery, poster.OnTrouble = func([]alert.Event) {}, func(text string) { reports += text + "\n" }
			poster.Start()
			for _, text := range []string{"a", "b"} {
				poster.Send(events(text))
				time.Sleep(100 * time.Second)
			}
			delivered := poster.Close(t.Context())
			posts := strings.Join(server.posts, ", ")
			if posts != c.posts || delivered != c.delivered || !strings.Contains(reports, c.report) {
				t.Errorf("%v: posted %s, delivered %t, and reported:\n%s", c.statuses, posts, delivered, reports)
			}
			if strings.Contains(reports, "s3cret") {
				t.Errorf("the address is in %s", reports)
			}
		})
	}
}

func TestNoErrorHoldsTheAddress(t *testing.T) {
	for _, address := range []string{"hooks.invalid/s3cret", "https://s3cret invalid/", "ftp://a.invalid/s3cret", ""} {
		if _, err := New(address); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", address, err)
		}
	}
	stopped, untrusted := httptest.NewServer(nil), httptest.NewTLSServer(nil)
	stopped.Close()
	defer untrusted.Close()
	for address, want := range map[string]string{
		stopped.URL: "connection refused", untrusted.URL: "its certificate is not trusted",
	} {
		poster, _ := New(address + "/s3cret")
		if f := poster.post(t.Context(), body(events("a"))); f == nil || f.cause != want {
			t.Errorf("got %v, want %s", f, want)
		}
	}
}
