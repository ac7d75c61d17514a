package promapi

import (
	"encoding/base64"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
)

// credentials lists what a server or a proxy could repeat. The request as sent, which may be nil, has those that
// were read from files or fetched.
func (c *Client) credentials(sent *http.Request) []string {
	var all []string
	headers := []http.Header{c.headers, c.config.GetProxyConnectHeader()}
	users := []*url.Userinfo{c.root.User}
	if sent != nil {
		headers = append(headers, sent.Header)
	}
	if proxy := c.config.Proxy(); proxy != nil {
		if u, _ := proxy(&http.Request{URL: new(c.root)}); u != nil {
			users = append(users, u.User)
		}
	}
	if oauth := c.config.OAuth2; oauth != nil {
		stored, _ := os.ReadFile(oauth.ClientSecretFile)
		secret := string(oauth.ClientSecret) + strings.TrimSpace(string(stored))
		all = append(all, secret)
		users = append(users, url.UserPassword(url.QueryEscape(oauth.ClientID), url.QueryEscape(secret)))
		if u, err := url.Parse(oauth.TokenURL); err == nil {
			users = append(users, u.User)
		}
	}
	for _, user := range users {
		if user != nil { // a token is often given as the user's name
			password, _ := user.Password()
			basic := base64.StdEncoding.EncodeToString([]byte(user.Username() + ":" + password))
			all = append(all, user.Username(), password, basic)
		}
	}
	for _, header := range headers {
		for name, values := range header {
			if !slices.Contains(plainHeaders, name) {
				all = append(all, partsOf(strings.Join(values, ","))...)
			}
		}
	}
	return all
}

var plainHeaders = []string{"Accept-Encoding", "Cache-Control", "Content-Type", "User-Agent", "Host", "Referer"}

// partsOf splits a header into what a server may repeat alone: each cookie, parameter, name and password.
func partsOf(value string) []string {
	if encoded, ok := strings.CutPrefix(value, "Basic "); ok {
		decoded, _ := base64.StdEncoding.DecodeString(encoded)
		user, password, _ := strings.Cut(string(decoded), ":")
		return []string{encoded, user, password}
	}
	var parts []string
	value = strings.TrimPrefix(value, "Bearer ")
	for _, part := range strings.FieldsFunc(value, func(c rune) bool { return strings.ContainsRune(" ;,", c) }) {
		if _, after, _ := strings.Cut(part, "="); len(strings.Trim(after, "=")) > 0 {
			part = after
		}
		unescaped, _ := url.PathUnescape(part)
		parts = append(parts, strings.Trim(part, `"`), strings.Trim(unescaped, `"`))
	}
	return parts
}

// quote makes one safe, short line of what a server said. Some servers repeat the credentials that they refuse, whole,
// cut short or escaped, so it hides any 8 characters in a row of one, and all of a shorter one.
func (c *Client) quote(text string, sent *http.Request) string {
	text = text[:min(len(text), 8192)]
	hidden := make([]bool, len(text))
	for _, credential := range c.credentials(sent) {
		for _, secret := range []string{credential, url.QueryEscape(credential)} {
			size := min(len(secret), 8)
			for i := 0; size >= 3 && i+size <= len(text); i++ {
				if strings.Contains(secret, text[i:i+size]) {
					copy(hidden[i:], slices.Repeat([]bool{true}, size))
				}
			}
		}
	}
	var shown strings.Builder
	for i := range len(text) {
		if !hidden[i] {
			shown.WriteByte(text[i])
		} else if i == 0 || !hidden[i-1] {
			shown.WriteString("<secret>")
		}
	}
	return brief(shown.String())
}
