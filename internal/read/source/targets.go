package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-yaml/ast"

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
		text = []byte(strings.ReplaceAll(string(text), "\t", " ")) // JSON is YAML, but for its tabs
	}
	var groups []struct {
		Targets []string              `yaml:"targets"`
		Labels  map[string]labelValue `yaml:"labels"`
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

// labelValue keeps a value as it was typed, where YAML would make 3.1 of 3.10.
type labelValue string

func (v *labelValue) UnmarshalYAML(node ast.Node) error {
	*v = labelValue(node.GetToken().Value)
	return nil
}

// fromFile completes host:port from the labels that Prometheus reserves for that.
func fromFile(address string, labels map[string]labelValue) target {
	t, params := target{address, map[string]string{}}, url.Values{}
	for name, value := range labels {
		if param, ok := strings.CutPrefix(name, "__param_"); ok {
			params.Set(param, string(value))
		} else if name != "" && !strings.HasPrefix(name, "__") {
			t.labels[name] = string(value)
		}
	}
	if !hasPath.MatchString(address) {
		path := string(cmp.Or(labels["__metrics_path__"], "metrics"))
		t.address = strings.TrimSuffix(address, "/") + "/" + strings.TrimPrefix(path, "/")
	}
	if len(params) > 0 {
		t.address += "?" + params.Encode()
	}
	if scheme := string(labels["__scheme__"]); scheme != "" && !strings.Contains(address, "://") {
		t.address = scheme + "://" + t.address
	}
	return t
}
