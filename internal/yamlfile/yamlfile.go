// Package yamlfile reads the YAML files that users write, and explains their
// mistakes by line and column. Errors never quote the file, which may hold secrets.
package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These limits are far above what any config or profile needs.
const (
	maxSize     = 1 << 20 // bytes
	maxDepth    = 30
	maxKeys     = 5000    // in one mapping
	maxExpanded = 4 << 20 // bytes, with each alias written out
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

// Decode fills the value that into points to, refusing unknown keys. Errors begin with name:line:column.
func Decode(name string, text []byte, into any) error {
	if err := decode(text, into); err != nil {
		return explain(name, text, reflect.TypeOf(into), err)
	}
	return nil
}

func decode(text []byte, into any) error {
	loader, err := yaml.NewLoader(bytes.NewReader(text),
		yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return err
	}
	room := maxExpanded
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := checkCost(&document, &room); err != nil {
			return err
		}
		if err := document.Load(into, yaml.WithKnownFields()); err != nil {
			return err
		}
	}
}

// checkCost takes the size of a node, with its aliases written out, from the room that is left. It refuses the
// two things that the library's own limits let through: many aliases of one long text, which is parsed again for
// each, and very many keys in a mapping, which the library compares in pairs.
func checkCost(node *yaml.Node, room *int) error {
	const nodeSize = 16
	*room -= nodeSize + len(node.Value)
	switch {
	case *room < 0:
		return at(node, "too many values: its aliases (*name) may expand past the limit, or refer to themselves")
	case node.Alias != nil:
		return checkCost(node.Alias, room)
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxKeys:
		return at(node, fmt.Sprintf("more than %d keys side by side, the limit", maxKeys))
	}
	lineOfKey := map[string]int{}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 {
			if line, repeated := lineOfKey[child.Value]; repeated {
				return at(child, fmt.Sprintf("this key is already on line %d; delete one of the two", line))
			}
			lineOfKey[child.Value] = child.Line
		}
		if err := checkCost(child, room); err != nil {
			return err
		}
	}
	return nil
}

func at(node *yaml.Node, message string) error {
	mark := yaml.Mark{Line: node.Line, Column: node.Column}
	return &yaml.LoadError{Stage: yaml.ConstructorStage, Message: message, Mark: mark}
}
