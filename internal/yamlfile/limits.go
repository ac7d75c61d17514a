package yamlfile

import (
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
)

// A small file can cost the YAML library minutes and gigabytes. These limits are checked before the stage that
// would pay, and are far above what any config or profile needs.
const (
	maxSize        = 1 << 20 // bytes
	maxPunctuation = 40_000  // bounds the tokens, which take some 300 bytes each
	maxKeys        = 5000    // in one mapping, which the parser reads in quadratic time
	maxPath        = 1000    // bytes of a value's path from the root, which the parser keeps for every value
	levelSize      = 30      // what a level adds to a path beside its key, so that about 30 levels fit
	maxValues      = 250_000 // with each alias written out
)

// tokenize splits a file into tokens, and refuses one that would be costly to parse.
func tokenize(text string) (token.Tokens, error) {
	punctuation := 0
	for i, c := range text {
		if strings.ContainsRune("[]{},:?!&*-", c) && !strings.HasPrefix(text[i:], "--") { // not a line of dashes
			punctuation++
		}
	}
	if punctuation > maxPunctuation {
		return nil, fmt.Errorf(" it has more than %d brackets, keys and list items, the limit", maxPunctuation)
	}
	tokens := lexer.Tokenize(text)
	return tokens, checkNesting(tokens)
}

// A level is a bracket, key or list item that the current token is inside.
type level struct {
	indent     int // in half columns, since a list may start in its key's column; 0 for a bracket
	path, keys int
}

func checkNesting(tokens token.Tokens) error {
	open := []level{{}}
	closeFrom := func(indent int) {
		for open[len(open)-1].indent >= indent {
			open = open[:len(open)-1]
		}
	}
	var previous, keyStart *token.Token
	for _, t := range tokens {
		if t.Type == token.CommentType {
			continue
		}
		if keyStart == nil || t.Position.Line != keyStart.Position.Line {
			keyStart = t
		}
		next := level{path: levelSize}
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
		case token.SequenceEntryType, token.MappingKeyType:
			next.indent = 2*max(t.Position.Column, 1) + 1
			closeFrom(next.indent)
		case token.MappingValueType:
			next.indent = 2 * max(keyStart.Position.Column, 1)
			closeFrom(next.indent)
			if open[len(open)-1].keys++; open[len(open)-1].keys > maxKeys {
				return at(t, fmt.Sprintf("more than %d keys side by side, the limit", maxKeys))
			}
			if previous != nil {
				next.path += len(previous.Value)
			}
		case token.CollectEntryType, token.SequenceEndType, token.MappingEndType:
			if closeFrom(1); t.Type != token.CollectEntryType && len(open) > 1 {
				open = open[:len(open)-1]
			}
			continue
		default:
			previous = t
			continue
		}
		if next.path += open[len(open)-1].path; next.path > maxPath {
			return at(t, "nested too deeply, or under keys that are too long")
		}
		open, previous, keyStart = append(open, next), nil, nil
	}
	return nil
}

// An expansion counts the values of a document as if each alias were written out.
type expansion struct {
	anchors map[string][]ast.Node // a name may be given to several
	values  int
}

func checkAliases(body ast.Node) error {
	e := &expansion{anchors: map[string][]ast.Node{}}
	for _, node := range ast.Filter(ast.AnchorType, body) {
		anchor := node.(*ast.AnchorNode)
		name := anchor.Name.GetToken().Value
		e.anchors[name] = append(e.anchors[name], anchor.Value)
	}
	if ast.Walk(e, body); e.values > maxValues {
		return errors.New(" its aliases (*name) expand past the limit, or refer to themselves; write the values out")
	}
	return nil
}

func (e *expansion) Visit(node ast.Node) ast.Visitor {
	if node == nil || e.values > maxValues {
		return nil
	}
	e.values++
	switch node := node.(type) {
	case *ast.StringNode:
		e.values += len(node.Value) / 16 // a long text costs as much as many short ones
	case *ast.AliasNode:
		for _, target := range e.anchors[node.Value.GetToken().Value] {
			ast.Walk(e, target)
		}
	}
	return e
}
