package promapi

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func askRange(t *testing.T, client *Client, expr string) error {
	_, err := client.QueryRange(t.Context(), expr, time.Unix(0, 0), time.Unix(60, 0), time.Minute)
	return err
}

func TestNocacheIsDroppedOnlyForAServerThatRefusesIt(t *testing.T) {
	for strict, wantWithNocache := range map[bool]int32{false: 4, true: 2} {
		var withNocache atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("nocache") == "1" {
				withNocache.Add(1)
			}
			switch {
			case r.Header.Get("Cache-Control") != "no-store":
				t.Error("a query frontend could answer from its cache")
			case strict && r.Form.Has("nocache"): // as Google's Managed Service for Prometheus does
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
		if r := decode(fmt.Appendf(nil, `{"warnings":[%q,%q],%s`, warning, info, good[1:])); (r.Partial != "") != partial {
			t.Errorf("%q: partial is %q", warning, r.Partial)
		}
	}
}
