package promapi

import (
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/prometheus/common/config"

	"jitdash/internal/yamlfile"
)

// loadHTTPConfig reads the file of --http.config.file. Its errors never quote the file, which holds secrets.
func loadHTTPConfig(path string) (*config.HTTPClientConfig, error) {
	if path == "" {
		cfg := config.DefaultHTTPClientConfig
		cfg.ProxyFromEnvironment = true
		return &cfg, nil
	}
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, fmt.Errorf("reading the HTTP config file: %w", err)
	}
	cfg, err := config.LoadHTTPConfig(string(text))
	if _, badURL := errors.AsType[*url.Error](err); badURL || err == nil && !validURLs(cfg) {
		err = errors.New("proxy_url or token_url is not a valid URL: write http://host:3128; percent-encode any password")
	}
	if err != nil {
		return nil, fmt.Errorf("reading the HTTP config file %s: %w", path, withoutYAML(err))
	}
	cfg.SetDirectory(filepath.Dir(path))
	return cfg, nil
}

// validURLs refuses an address in which part of a password would be taken for the host, and be shown as such.
func validURLs(cfg *config.HTTPClientConfig) bool {
	addresses := []*url.URL{cfg.ProxyURL.URL}
	if oauth := cfg.OAuth2; oauth != nil {
		tokenURL, err := url.Parse(oauth.TokenURL)
		if err != nil {
			return false
		}
		addresses = append(addresses, tokenURL, oauth.ProxyURL.URL)
	}
	for _, u := range addresses {
		if u != nil && u.String() != "" && (u.Host == "" || u.User == nil && strings.Contains(u.String(), "@")) {
			return false
		}
	}
	return true
}

// withoutYAML keeps only the line number of an error from the YAML library, which quotes the file.
func withoutYAML(err error) error {
	text, fromYAML := strings.CutPrefix(err.Error(), "yaml: ")
	if !fromYAML {
		return err
	}
	err = errors.New("a key is unknown or repeated, or a value is not valid. Check the key's spelling, its " +
		"indentation and the space after its colon. If the value starts with a sign such as * or !, put it in quotes")
	var line int
	text = strings.TrimSpace(strings.TrimPrefix(text, "unmarshal errors:"))
	if _, missing := fmt.Sscanf(text, "line %d:", &line); missing != nil {
		return err
	}
	return fmt.Errorf("line %d: %w", line, err)
}
