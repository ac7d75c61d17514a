package promapi

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/read/embedded"
)

func askRange(t *testing.T, client *Client, expr string) error {
	_, err := client.QueryRange(t.Context(), expr, time.Unix(0, 0), time.Unix(60, 0), time.Minute)
	return err
}

func TestVictoriaMetricsParametersAreDroppedOnlyForAServerThatRefusesThem(t *testing.T) {
	for strict, wantWithNocache := range map[bool]int32{false: 4, true: 2} {
		var withNocache atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("nocache") == "1" && r.FormValue("latency_offset") == "1ms" {
				withNocache.Add(1)
			}
			switch {
			case r.Header.Get("Cache-Control") != "no-store":
				t.Error("a query frontend could answer from its cache")
			case strict && (r.Form.Has("nocache") || r.Form.Has("latency_offset")): // as Google's managed service does
				http.Error(w, `{"error":{"code":400,"message":"Unknown name \"nocache\""}}`, http.StatusBadRequest)
			case r.FormValue("query") != "up":
				http.Error(w, `{"status":"error","error":"parse error"}`, http.StatusBadRequest)
			default:
				io.WriteString(w, good)
			}
		})
		client, _ := New(Config{Address: server.URL, Timeout: time.Minute})
		if err := askRange(t, client, "up{"); !Is(err, Invalid) || !strings.Contains(err.Error(), "parse error") {
			t.Errorf("strict %v: a bad query gave %v", strict, err)
		}
		for range 3 {
			if err := askRange(t, client, "up"); err != nil {
				t.Errorf("strict %v: %v", strict, err)
			}
		}
		if got := withNocache.Load(); got != wantWithNocache {
			t.Errorf("strict %v: %d queries had nocache, want %d", strict, got, wantWithNocache)
		}
	}
}

func TestOnlyWarningsOfMissingDataMakeAReplyPartial(t *testing.T) {
	const remote, info = "remote query warning (eu:10901): ", "PromQL info: metric might not be a counter"
	for warning, partial := range map[string]bool{
		info:                                  false,
		remote + info:                         false,
		remote + remote + info:                false,
		"No StoreAPIs matched for this query": true,
		remote + "receive series from store: EOF":   true,
		remote + "store (a): failed on PromQL info": true,
	} {
		body := fmt.Sprintf(`{"warnings":[%q,%q],%s`, warning, info, good[1:])
		if r := decode(strings.NewReader(body)); (r.Partial != "") != partial {
			t.Errorf("%q: partial is %q", warning, r.Partial)
		}
	}
}

func TestAFrontendThatAlignsRangesStillGivesTheNewestSamples(t *testing.T) {
	store := embedded.New()
	for second := int64(0); second <= 800; second += 10 {
		store.Append(labels.FromStrings("__name__", "clock"), 1000*second, float64(second))
	}
	store.Append(labels.FromStrings("__name__", "fresh"), 700_000, 1)
	for aligns, wantCalls := range map[bool]int32{false: 3, true: 5} {
		var calls atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			calls.Add(1)
			for _, name := range []string{"start", "end"} {
				if aligns {
					at, _ := strconv.Atoi(r.FormValue(name))
					r.Form.Set(name, strconv.Itoa(at/300*300))
				}
			}
			store.ServeHTTP(w, r)
		})
		client, _ := New(Config{Address: server.URL, Timeout: time.Minute})
		for _, c := range [][2]string{
			{"max_over_time(fresh[5m])", "[{720000 1}]"},
			{"clock + clock offset 1m", "[{120000 180} {420000 780} {720000 1380}]"},
			{"clock", "[{120000 120} {420000 420} {720000 720}]"},
		} {
			r, err := client.QueryRange(t.Context(), c[0], time.Unix(120, 0), time.Unix(720, 0), 5*time.Minute)
			if err != nil || len(r.Series) != 1 || fmt.Sprint(r.Series[0].Points) != c[1] {
				t.Errorf("aligns %v: %s gave %v, %v", aligns, c[0], r, err)
			}
		}
		if calls.Load() != wantCalls {
			t.Errorf("aligns %v: %d calls, want %d", aligns, calls.Load(), wantCalls)
		}
	}
}

func TestAVectorIsNotTakenForRawSamples(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, good) })
	client, _ := New(Config{Address: server.URL, Timeout: time.Minute})
	for expr, refused := range map[string]bool{"up[5m]": true, "rate(up[5m])": false} {
		if _, err := client.Query(t.Context(), expr, time.Now()); (err != nil) != refused {
			t.Errorf("%s: %v", expr, err)
		}
	}
}
