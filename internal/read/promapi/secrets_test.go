package promapi

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
)

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	tokens := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/refuse" {
			http.Error(w, "bad client s3cret "+r.Header.Get("Authorization"), http.StatusBadRequest)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		io.WriteString(w, `{"access_token":"s3cret-access","token_type":"Bearer"}`)
	})
	var got atomic.Value
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		got.Store(r.Header.Get("Authorization") + r.Header.Get("X-Key"))
		http.Error(w, fmt.Sprint("expired: ", got.Load(), " ", password), http.StatusUnauthorized)
	})
	const basic = "Basic bWU6czNjcmV0"
	oauth := "oauth2: {client_id: me, client_secret: s3cret, token_url: '" + tokens.URL
	for _, c := range []struct {
		Config
		yaml, sent, reason string
	}{
		{Config{Address: strings.Replace(server.URL, "//", "//me:s3cret@", 1)}, "", basic, "expired"},
		{Config{Headers: []string{"Authorization: Bearer s3cret"}}, "", "Bearer s3cret", "expired"},
		{Config{}, "basic_auth: {username: me, password: s3cret}", basic, "expired"},
		{Config{}, "authorization: {credentials_file: " + file(t, "s3cret\n") + "}", "Bearer s3cret", "expired"},
		{Config{}, "http_headers: {X-Key: {secrets: [s3cret]}}", "s3cret", "expired"},
		{Config{}, oauth + "'}", "Bearer s3cret-access", "expired"},
		{Config{}, oauth + "/refuse'}", "", "bad client"},
		{Config{}, "basic_auth: s3cret", "", "line 1"},
		{Config{Headers: []string{"Bearer s3cret"}}, "", "", "Name: value"},
		{Config{Headers: []string{"Authorization:Bearer"}}, "", "", "in quotes"},
	} {
		got.Store("")
		if c.Address == "" {
			c.Address = server.URL
		}
		if c.yaml != "" {
			c.HTTPConfigFile = file(t, c.yaml)
		}
		_, err := ask(t, c.Config)
		message := fmt.Sprint(err)
		leaked := strings.Contains(message, "s3cret") || strings.Contains(message, basic[6:])
		if got.Load() != c.sent || !strings.Contains(message, c.reason) || leaked {
			t.Errorf("%+v: sent %q, and said %s", c, got.Load(), message)
		}
	}
}

func TestPartsOfCredentialsAreNeverShown(t *testing.T) {
	const token = "s3cret/0123+456789=="
	var echo atomic.Value
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, fmt.Sprint("no session ", echo.Load(), " here"), http.StatusUnauthorized)
	})
	as := func(user string) string { return strings.Replace(server.URL, "//", "//"+user+"@", 1) }
	for _, c := range []struct{ address, header, yaml, echo string }{
		{address: as("s3cret"), echo: "s3cret"},
		{address: as("s3cret:x-oauth-basic"), echo: "s3cret"},
		{yaml: "basic_auth: {username: s3cret}", echo: "s3cret"},
		{header: "Authorization: Basic czNjcmV0Og==", echo: "s3cret"},
		{header: "Cookie: a=1; session=s3cret; b=2", echo: "s3cret"},
		{header: `Cookie: id="s3%2Fcret";b=2`, echo: "s3/cret"},
		{header: `Authorization: Token token="s3cret", nonce="1"`, echo: "s3cret"},
		{header: "Authorization: Bearer " + token, echo: token[:12]},
		{header: "Authorization: Bearer " + token, echo: url.QueryEscape(token)},
		{yaml: "proxy_url: " + as("me:s3cret"), echo: "s3cret"},
		{yaml: "proxy_url: " + as("me:s3cret"), echo: "bWU6czNjcmV0"},
	} {
		echo.Store(c.echo)
		config := Config{Address: cmp.Or(c.address, server.URL), Headers: []string{cmp.Or(c.header, "A: b")}}
		config.HTTPConfigFile = file(t, c.yaml)
		if _, err := ask(t, config); !strings.Contains(fmt.Sprint(err), "no session <secret> here") {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestAPartialReplyHidesCredentials(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `{"warnings":["a store refused s3cret"],`+good[1:])
	})
	r, err := ask(t, Config{Address: server.URL, Headers: []string{"Cookie: a=s3cret; b=2"}})
	if err != nil || r.Partial != "a store refused <secret>" {
		t.Error(r, err)
	}
}

func TestMistakesInTheHTTPConfigAreNotQuoted(t *testing.T) {
	for text, want := range map[string]string{
		"proxy_url: http://me:s3cret@proxy:x":              "proxy_url or token_url is not a valid URL",
		"proxy_url: http://me:s3cret/a@proxy":              "not a valid URL",
		"proxy_url: http://s3cret:1/a@proxy":               "not a valid URL",
		"proxy_url: s3cret:pw@proxy:3128":                  "not a valid URL",
		"oauth2: {client_id: a, token_url: '%s3cret'}":     "not a valid URL",
		"basic_auth: {username: me, password:s3cret}":      "line 1: a key is unknown",
		"basic_auth:\n  password:s3cret":                   "line 2: a key is unknown",
		"basic_auth:\n  username: me\n  password:s3cret\n": "line 4: a key",
		"basic_auth: 'a`s3cret'":                           "line 1: a key is unknown or repeated, or a value",
		"bearer_token: *s3cret":                            "put it in quotes",
		"bearer_token: !!int s3cret":                       "put it in quotes",
		"{[s3cret]: 1}":                                    "line 1",
		"bearer_token: s3cret\nbearer_token_file: a":       "at most one of",
		strings.Repeat("#", 2<<20):                         "larger than 1 MiB",
	} {
		_, err := New(Config{Address: "prom.invalid", HTTPConfigFile: file(t, text)})
		if message := fmt.Sprint(err); !strings.Contains(message, want) || strings.Contains(message, "s3c") {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}
