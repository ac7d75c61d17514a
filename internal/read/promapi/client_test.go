package promapi

import (
	"bytes"
	"compress/gzip"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const good = `{"status":"success","data":{"resultType":"vector","result":[{"metric":{"a":"b"},"value":[1.5,"2"]}]}}`

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func ask(t *testing.T, c Config) (Result, error) {
	t.Helper()
	if c.Timeout == 0 {
		c.Timeout = time.Minute
	}
	client, err := New(c)
	if err != nil {
		return Result{}, err
	}
	return client.Query(t.Context(), "up", time.Now())
}

func file(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAddressesAsPeopleTypeThem(t *testing.T) {
	for want, typed := range map[string][]string{
		"http://prom:9090": {"prom:9090", "http://prom:9090/", " HTTP://prom:9090\n", "prom:9090/api/v1",
			"prom:9090/api/v1/query?query=up", `http://prom:9090/graph?g0.expr=rate(x{a="100%"}[5m] @ end())`,
			"prom:9090/query", "prom:9090/vmui/#/?g0.expr=up", "me:secret@prom:9090"},
		"https://mimir/prometheus":                       {"https://mimir/prometheus/api/v1/"},
		"https://grafana/api/datasources/proxy/uid/prom": {"https://grafana/api/datasources/proxy/uid/prom/"},
		"http://[::1]:9090":                              {"[::1]:9090"},
	} {
		for _, address := range typed {
			if client, err := New(Config{Address: address}); err != nil || client.Name() != want {
				t.Errorf("%q: got %v, %v", address, client, err)
			}
		}
	}
	for _, address := range []string{"", "ftp://prom", "me:sec ret@prom:x", "me:12/secret@prom", "me:12#secret@prom"} {
		if _, err := New(Config{Address: address}); err == nil || strings.Contains(err.Error(), "sec") {
			t.Errorf("%q: %v", address, err)
		}
	}
}

func FuzzAddress(f *testing.F) {
	f.Add("me:secret@prom:9090/graph?x")
	f.Fuzz(func(t *testing.T, address string) {
		u, err := parseAddress(address)
		if err == nil && (u.Host == "" || u.RawQuery != "" || !strings.HasPrefix(u.Scheme, "http")) {
			t.Fatalf("%q gives %s", address, u)
		}
	})
}

func TestFaultsAreToldApart(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
		kind       Kind
	}{
		{200, "<!DOCTYPE html><title>Log in</title>", "not a Prometheus API: HTTP 200 OK, with an HTML page", Unreachable},
		{200, "{}", "not a Prometheus API", Unreachable},
		{200, `{"status":"success","data":null}`, "not a Prometheus API", Unreachable},
		{200, good[:70], "the reply was cut off", Unreachable},
		{404, "404 page not found", "not a Prometheus API: HTTP 404", Unreachable},
		{502, "<html>Bad Gateway</html>", "server down: HTTP 502", Unreachable},
		{401, "no org id\n", "access refused: HTTP 401 Unauthorized: no org id", Refused},
		{403, `{"message":"Access denied to datasource"}`, "Access denied to datasource", Refused},
		{503, `{"status":"error","error":"late\u001b[2J"}`, "failed: HTTP 503 Service Unavailable: late?[2J", Failed},
		{400, `{"status":"error","errorType":"bad_data","error":"parse error"}`, "parse error", Invalid},
		{422, `{"status":"error","error":"would load too many samples into memory"}`, "too many samples", TooLarge},
		{403, `{"error":{"code":403,"message":"Permission denied"}}`, "Forbidden: Permission denied", Refused},
		{413, "", "HTTP 413", TooLarge},
	} {
		server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			io.WriteString(w, c.body)
		})
		if _, err := ask(t, Config{Address: server.URL}); !Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%d %s: %v", c.status, c.body, err)
		}
	}
}

func TestAServerThatHangsOrHangsUp(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.ParseForm() == nil && strings.HasPrefix(r.URL.Path, "/hang") {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Length", "1000")
		io.WriteString(w, good[:50])
	})
	if _, err := ask(t, Config{Address: server.URL + "/hang", Timeout: 20 * time.Millisecond}); !Is(err, Timeout) {
		t.Error(err)
	}
	if _, err := ask(t, Config{Address: server.URL}); err == nil || !strings.Contains(err.Error(), "cut off") {
		t.Error(err)
	}
}

func TestProxiesThatTurnAPOSTAway(t *testing.T) {
	for _, status := range []int{301, 302, 403, 405, 501} {
		var posts atomic.Int32
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				posts.Add(1)
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(status)
			} else if r.URL.Path == "/mimir/api/v1/query" && r.FormValue("query") == "up" && r.Header.Get("Org") == "a|b" {
				io.WriteString(w, good)
			}
		})
		client, _ := New(Config{Address: server.URL + "/mimir", Headers: []string{"Org: a|b"}, Timeout: time.Minute})
		for range 2 {
			r, err := client.Query(t.Context(), "up", time.Now())
			if err != nil || r.Series[0].Points[0] != (Point{1500, 2}) || posts.Load() != 1 {
				t.Errorf("%d: %v, %v after %d posts", status, r, err, posts.Load())
			}
		}
	}
}

func TestRetryAfter(t *testing.T) {
	var calls atomic.Int32
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		wait := r.Header.Get("Wait")
		if calls.Add(1) == 1 || wait == "600" {
			w.Header().Set("Retry-After", wait)
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		io.WriteString(w, good)
	})
	if _, err := ask(t, Config{Address: server.URL, Headers: []string{"Wait: 1"}}); err != nil || calls.Load() != 2 {
		t.Errorf("a short wait: %v after %d calls", err, calls.Load())
	}
	_, err := ask(t, Config{Address: server.URL, Headers: []string{"Wait: 600"}})
	if limited, ok := errors.AsType[*Error](err); !ok || limited.Wait != 10*time.Minute || calls.Load() != 3 {
		t.Errorf("a long wait: %v after %d calls", err, calls.Load())
	}
}

func TestRepliesAreGzippedAndBounded(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept-Encoding") != "gzip" {
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer zipped.Close()
		for i := 0; i <= maxReply>>20 && strings.HasPrefix(r.URL.Path, "/huge"); i++ {
			io.WriteString(zipped, strings.Repeat(" ", 1<<20))
		}
		io.WriteString(zipped, good)
	})
	if r, err := ask(t, Config{Address: server.URL}); err != nil || len(r.Series) != 1 {
		t.Error(r, err)
	}
	if _, err := ask(t, Config{Address: server.URL + "/huge"}); !Is(err, TooLarge) {
		t.Error(err)
	}
}

func TestNoRedirectToAnotherServer(t *testing.T) {
	stranger := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch prefix, rest, _ := strings.Cut(r.URL.RequestURI()[1:], "/"); prefix {
		case "away":
			http.Redirect(w, r, stranger.URL+"/login?token=s3cret", http.StatusTemporaryRedirect)
		case "moved":
			http.Redirect(w, r, "/here/"+rest, http.StatusFound)
		default:
			io.WriteString(w, good)
		}
	})
	_, err := ask(t, Config{Address: server.URL + "/away", Headers: []string{"X-Key: k3y"}})
	if err == nil || !strings.Contains(err.Error(), stranger.URL+"/login\n") {
		t.Error(err)
	}
	if _, err := ask(t, Config{Address: server.URL + "/moved"}); err != nil {
		t.Error(err)
	}
}

func TestMutualTLS(t *testing.T) {
	answer := func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, good) }
	server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	certFile := file(t, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	keyFile := file(t, string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	if _, err := ask(t, Config{Address: server.URL}); err == nil || !strings.Contains(err.Error(), "ca_file") {
		t.Errorf("with no authority: %v", err)
	}
	authorityOnly := file(t, "tls_config: {ca_file: "+certFile+"}")
	if _, err := ask(t, Config{Address: server.URL, HTTPConfigFile: authorityOnly}); err == nil {
		t.Error("no certificate was needed")
	}
	config := fmt.Sprintf("tls_config: {ca_file: %s, cert_file: %[1]s, key_file: %s}", certFile, keyFile)
	if _, err := ask(t, Config{Address: server.URL, HTTPConfigFile: file(t, config)}); err != nil {
		t.Error(err)
	}
}

func TestProxy(t *testing.T) {
	target := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the proxy was passed by") })
	proxy := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if "http://"+r.URL.Host == target.URL {
			io.WriteString(w, good)
		}
	})
	if _, err := ask(t, Config{Address: target.URL, HTTPConfigFile: file(t, "proxy_url: "+proxy.URL)}); err != nil {
		t.Error(err)
	}
}

const native = `{"status":"success","data":{"result":[{"new":1,` +
	`"histograms":[[2,{"count":"3","sum":"4","buckets":[[0,"0.5","1","3"]]}]]},null]}}`

func TestNativeHistogramsDecode(t *testing.T) {
	r := decode(strings.NewReader(native))
	if len(r.Series) != 2 || fmt.Sprint(r.Series[0].Histograms) != "[{2000 3 4 [{0.5 1 3}]}]" {
		t.Errorf("%+v", r)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(good))
	f.Add([]byte(native))
	f.Fuzz(func(t *testing.T, body []byte) {
		if r := decode(bytes.NewReader(body)); r.malformed && (r.status != "" || len(r.Series) > 0) {
			t.Fatalf("%q is cut off, and yet gives %+v", body, r)
		}
	})
}
