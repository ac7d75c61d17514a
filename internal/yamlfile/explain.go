package yamlfile

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"go.yaml.in/yaml/v4"
)

// The library's messages speak of Go types, and some repeat a part of the file.
var (
	unknownKey = regexp.MustCompile(`(?s)^field (.*) not found in type (.*)$`)
	wrongType  = regexp.MustCompile(`(?s)^cannot construct (!!map|!!seq)?.* (?:into|as a) (.*)$`)
	// plainWord matches a key that is safe to repeat: it has no value run into it, and looks like no token.
	plainWord = regexp.MustCompile(`^[\pL _.-]{1,30}\d{0,2}$`)
	noSpace   = regexp.MustCompile(`^ *[a-z_]+:[^\s\x{a0}]`)
)

// explain says where a file's first mistake is, and how to fix it.
func explain(name string, text []byte, root reflect.Type, err error) error {
	mistake, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w", name, err)
	}
	message := mistake.Message
	keys := map[string][]string{}
	listKeys(root, keys)
	unknown, wrong := unknownKey.FindStringSubmatch(message), wrongType.FindStringSubmatch(message)
	switch {
	case unknown != nil && plainWord.MatchString(unknown[1]):
		key, valid := unknown[1], keys[unknown[2]]
		message = fmt.Sprintf("unknown key %q; the nearest valid key is %q", key, Nearest(key, valid))
	case unknown != nil:
		message = "unknown key; a key needs a space after its colon, as in `name: value`"
	case wrong != nil:
		message = expected(wrong[2], keys[wrong[2]] != nil, wrong[1] != "") + hint(text)
	case strings.HasPrefix(message, "exceeded max depth"):
		message = fmt.Sprintf("nested too deeply: the limit is %d levels", maxDepth)
	case strings.HasPrefix(message, "unknown anchor"):
		message = "this alias (*name) has no anchor (&name) before it; put a value that begins with * in quotes"
	case strings.HasSuffix(message, "cannot start any token") && hint(text) == "":
		message = "a value cannot begin with this character: delete it, or put the value in quotes"
	case mistake.Stage != yaml.ConstructorStage:
		message += hint(text)
	}
	if mistake.Mark.Line == 0 { // as for a value that does not fit its !!tag
		return fmt.Errorf("%s: %s", name, message)
	}
	return fmt.Errorf("%s:%d:%d: %s", name, mistake.Mark.Line, mistake.Mark.Column, message)
}

// expected says what to write for a Go type.
func expected(goType string, isStruct, gotSeveral bool) string {
	switch {
	case strings.HasPrefix(goType, "[]"):
		return "expected a list, such as [a, b]"
	case isStruct || strings.HasPrefix(goType, "map["):
		return "expected keys with values, such as `name: value`"
	case gotSeveral:
		return "expected a single value; put it in quotes if it has braces or a colon"
	case strings.HasSuffix(goType, "bool"):
		return "expected true or false"
	}
	return "expected a number"
}

// hint names a character that is easily overlooked, and may be behind a syntax error.
func hint(text []byte) string {
	for i, line := range strings.Split(string(text), "\n") {
		switch {
		case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
			return fmt.Sprintf("\nLine %d is indented with a tab; YAML needs spaces", i+1)
		case noSpace.MatchString(line):
			return fmt.Sprintf("\nLine %d needs a space after its colon", i+1)
		case strings.Contains(line, "\u00a0"):
			return fmt.Sprintf("\nLine %d has a no-break space; type a plain one", i+1)
		}
	}
	return ""
}

// listKeys lists the valid keys of each struct within a type, by the struct's name.
func listKeys(t reflect.Type, keys map[string][]string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		listKeys(t.Elem(), keys)
	case reflect.Struct:
		var own []string
		for _, field := range reflect.VisibleFields(t) {
			if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
				own = append(own, name)
				listKeys(field.Type, keys)
			}
		}
		keys[t.String()] = own
	}
}

// Nearest returns the option that is the fewest edits from a word.
func Nearest[S ~string](word string, options []S) S {
	if len(options) == 0 {
		return ""
	}
	word = strings.ToLower(word[:min(len(word), 100)])
	return slices.MinFunc(slices.Sorted(slices.Values(options)), func(a, b S) int {
		return levenshtein.ComputeDistance(word, string(a)) - levenshtein.ComputeDistance(word, string(b))
	})
}
