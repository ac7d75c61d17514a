package source

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"jitdash/internal/yamlfile"
)

// A target is the address of a metrics page, with the labels that its series get.
type target struct {
	address string
	labels  map[string]string
}

var (
	hasPath       = regexp.MustCompile(`^(\w+://)?[^/]+/[^/?#]`)
	endsInMetrics = regexp.MustCompile(`^(\w+://)?[^/]+/([^/?#][^?#]*[/_.-]|[_.-])?metrics/?([?#]|$)`)
)

// Pages returns the addresses in a SOURCE that names metrics pages, and else nil.
// That is one address that ends in /metrics, or several that each have a path.
func Pages(name string) []string {
	for _, addresses := range [][]string{
		strings.FieldsFunc(name, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }),
		strings.Fields(name), // a comma may belong to a password
	} {
		all := !slices.ContainsFunc(addresses, func(address string) bool {
			return !hasPath.MatchString(address) || looksLikeFile.MatchString(address)
		})
		if all && len(addresses) > 1 || len(addresses) == 1 && endsInMetrics.MatchString(addresses[0]) {
			return addresses
		}
	}
	return nil
}

// readTargets reads a file in the format of Prometheus's file_sd, as JSON or YAML.
func readTargets(path string) ([]target, error) {
	text, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	if json.Valid(text) {
		text = jsonAsYAML(text)
	}
	var groups []struct {
		Targets []string          `yaml:"targets"`
		Labels  map[string]string `yaml:"labels"`
	}
	if err := yamlfile.Decode(path, text, &groups); err != nil {
		return nil, err
	}
	var targets []target
	for _, group := range groups {
		for _, address := range group.Targets {
			targets = append(targets, fromFile(strings.TrimSpace(address), group.Labels))
		}
	}
	if len(targets) == 0 {
		const example = `[{"targets": ["web-1:3000"], "labels": {"variant": "yjit"}}]`
		return nil, fmt.Errorf("%s lists no targets: write %s", path, example)
	}
	return targets, nil
}

// jsonEscape matches one escape in a JSON string, or the two that spell a character such as an emoji.
var jsonEscape = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\.`)

// jsonAsYAML replaces the two things in JSON that YAML lacks: tabs as indentation, and those pairs of escapes.
func jsonAsYAML(text []byte) []byte {
	return jsonEscape.ReplaceAllFunc(bytes.ReplaceAll(text, []byte("\t"), []byte(" ")), func(escape []byte) []byte {
		var character string
		if len(escape) > 2 && json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &character) == nil {
			return []byte(character)
		}
		return escape
	})
}

// fromFile completes host:port from the labels that Prometheus reserves for that.
func fromFile(address string, labels map[string]string) target {
	t, params := target{address, map[string]string{}}, url.Values{}
	for name, value := range labels {
		if param, ok := strings.CutPrefix(name, "__param_"); ok {
			params.Set(param, value)
		} else if name != "" && !strings.HasPrefix(name, "__") {
			t.labels[name] = value
		}
	}
	if !hasPath.MatchString(address) {
		path := cmp.Or(labels["__metrics_path__"], "metrics")
		t.address = strings.TrimSuffix(address, "/") + "/" + strings.TrimPrefix(path, "/")
	}
	if len(params) > 0 {
		t.address += "?" + params.Encode()
	}
	if scheme := labels["__scheme__"]; scheme != "" && !strings.Contains(address, "://") {
		t.address = scheme + "://" + t.address
	}
	return t
}
