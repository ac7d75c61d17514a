// Package yamlfile reads the YAML files that users write, and explains their
// mistakes by line and column. Errors never quote the file, which may hold secrets.
package yamlfile

import (
	"bytes"
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file as UTF-8 with LF line ends, whichever editor saved it.
func Read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	decoded := transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
	text, err := io.ReadAll(io.LimitReader(decoded, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB, the limit for a config or profile file", path)
	}
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil
}

// Decode fills the struct that into points to, refusing unknown keys. Errors
// begin with name:line:column.
func Decode(name string, text []byte, into any) error {
	tokens, err := tokenize(string(text))
	if err != nil {
		return fmt.Errorf("%s:%w", name, err)
	}
	file, err := parser.Parse(tokens, 0)
	if err != nil {
		return withHint(explain(name, err), text)
	}
	for _, doc := range file.Docs {
		if doc.Body == nil {
			continue
		}
		if err := cmp.Or(checkAliases(doc.Body), check(doc.Body, reflect.TypeOf(into))); err != nil {
			return fmt.Errorf("%s:%w", name, err)
		}
		if err := yaml.NodeToValue(doc.Body, into); err != nil {
			return explain(name, err)
		}
	}
	return nil
}

// quotation matches the parts of the library's messages that repeat the file.
var quotation = regexp.MustCompile(`(?s) ".*"|(alias name) .*`)

func explain(name string, err error) error {
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return fmt.Errorf("%s:%w", name, at(located.GetToken(), quotation.ReplaceAllString(located.GetMessage(), "$1")))
	}
	return fmt.Errorf("%s: %s", name, quotation.ReplaceAllString(yaml.FormatError(err, false, false), "$1"))
}

var noSpace = regexp.MustCompile(`^ *[a-z_]+:[^\s\x{a0}]`)

// withHint names a character that is easily overlooked, and may be behind a syntax error.
func withHint(err error, text []byte) error {
	for i, line := range strings.Split(string(text), "\n") {
		if strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
			return fmt.Errorf("%w\nLine %d is indented with a tab; YAML needs spaces", err, i+1)
		} else if noSpace.MatchString(line) {
			return fmt.Errorf("%w\nLine %d needs a space after its colon", err, i+1)
		} else if strings.Contains(line, "\u00a0") {
			return fmt.Errorf("%w\nLine %d has a no-break space; type a plain one", err, i+1)
		}
	}
	return err
}

func at(t *token.Token, message string) error {
	return fmt.Errorf("%d:%d: %s", t.Position.Line, t.Position.Column, message)
}

// check walks a node beside the type that it will fill. The library would find
// the same faults, but names neither the nearest key nor a bad value's position.
func check(node ast.Node, want reflect.Type) error {
	for want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	if anchor, ok := node.(*ast.AnchorNode); ok {
		node = anchor.Value
	}
	if node == nil || node.Type() == ast.NullType || node.Type() == ast.AliasType {
		return nil
	}
	mapping, isMapping := node.(*ast.MappingNode)
	list, isList := node.(*ast.SequenceNode)
	text, isText := reflect.New(want).Interface().(encoding.TextUnmarshaler)
	switch kind := want.Kind(); {
	case isText || kind != reflect.Struct && kind != reflect.Map && kind != reflect.Slice:
		if isMapping || isList {
			return at(node.GetToken(), "expected a single value; put it in quotes if it has braces or a colon")
		}
		var value string
		if isText && yaml.NodeToValue(node, &value) == nil {
			if err := text.UnmarshalText([]byte(value)); err != nil {
				return at(node.GetToken(), err.Error())
			}
		}
	case kind == reflect.Slice:
		if !isList {
			return at(node.GetToken(), "expected a list, such as [a, b]")
		}
		for _, item := range list.Values {
			if err := check(item, want.Elem()); err != nil {
				return err
			}
		}
	case !isMapping:
		return at(node.GetToken(), "expected keys with values, such as `name: value`")
	default:
		return checkMapping(mapping, want)
	}
	return nil
}

// plainWord matches a key that is safe to repeat: it has no value run into it, and looks like no token.
var plainWord = regexp.MustCompile(`^[\pL _.-]{1,30}\d{0,2}$`)

func checkMapping(mapping *ast.MappingNode, want reflect.Type) error {
	known := keys(want)
	for _, pair := range mapping.Values {
		if pair.Key.IsMergeKey() {
			continue
		}
		key := pair.Key.GetToken()
		field, ok := known[key.Value]
		if want.Kind() == reflect.Map {
			if err := check(pair.Key, want.Key()); err != nil {
				return err
			}
			field, ok = want.Elem(), true
		}
		if !ok && !plainWord.MatchString(key.Value) {
			return at(key, "unknown key; a key needs a space after its colon, as in `name: value`")
		} else if !ok {
			nearest := Nearest(key.Value, slices.Collect(maps.Keys(known)))
			return at(key, fmt.Sprintf("unknown key %q; the nearest valid key is %q", key.Value, nearest))
		}
		if err := check(pair.Value, field); err != nil {
			return err
		}
	}
	return nil
}

func keys(t reflect.Type) map[string]reflect.Type {
	known := map[string]reflect.Type{}
	if t.Kind() != reflect.Struct {
		return known
	}
	for field := range t.Fields() {
		switch name, options, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case options == "inline":
			maps.Copy(known, keys(field.Type))
		case name != "" && name != "-":
			known[name] = field.Type
		}
	}
	return known
}

// Nearest returns the option that is the fewest edits from a word.
func Nearest(word string, options []string) string {
	if len(options) == 0 {
		return ""
	}
	word = strings.ToLower(word[:min(len(word), 100)])
	return slices.MinFunc(slices.Sorted(slices.Values(options)), func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}
