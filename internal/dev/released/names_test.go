package released

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/cli"
	"jitdash/model"
)

func run(t *testing.T, args ...string) (stdout, stderr string, code int) {
	var out, errs bytes.Buffer
	code = cli.Run(t.Context(), args, cli.Streams{Out: &out, Err: &errs})
	return out.String(), errs.String(), code
}

// stillOffers checks that each line of a file of promises is among those offered now.
func stillOffers(t *testing.T, name string, offered []string) {
	t.Helper()
	slices.Sort(offered)
	for line := range strings.Lines(string(promised(t, name, []byte(strings.Join(offered, "\n")+"\n")))) {
		if line = strings.TrimSpace(line); !slices.Contains(offered, line) {
			t.Errorf("%s: the release has %q, and it is gone", name, line)
		}
	}
}

// completions returns each command line that a shell would offer for the start of one.
func completions(t *testing.T, start string) (lines []string) {
	words := strings.Split(start, " ")
	out, _, _ := run(t, append([]string{"__completeNoDesc"}, words...)...)
	for word := range strings.FieldsSeq(out) {
		if word[0] != ':' { // a directive to the shell
			words[len(words)-1] = word
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	commands := completions(t, "")
	offered := slices.Concat(commands, completions(t, "-"), completions(t, "completion "))
	for _, command := range commands {
		if !strings.HasPrefix(command, "demo:") {
			offered = append(offered, completions(t, command+" -")...)
		}
	}
	for _, flag := range []string{"--format", "--theme", "--workload"} {
		offered = append(offered, completions(t, "report "+flag+" ")...)
	}
	profiles, err := os.ReadDir("../../../query/profiles")
	must(t, err)
	for _, file := range profiles {
		offered = append(offered, "report --profile "+strings.TrimSuffix(file.Name(), ".yaml"))
	}
	if _, _, code := run(t, "man"); code == 0 { // hidden from completion
		offered = append(offered, "man")
	}
	stillOffers(t, "commands.txt", offered)
}

// jsonFields lists the paths in a type's JSON with their kinds, those that a report may leave out included.
func jsonFields(path string, t reflect.Type) (fields []string) {
	if strings.Count(path, "ended") > 1 { // a result that has ended holds results
		return nil
	}
	switch {
	case t.Kind() == reflect.Pointer:
		return jsonFields(path, t.Elem())
	case t.Kind() == reflect.Slice && t.Implements(reflect.TypeFor[json.Marshaler]()):
		return writtenFields(path+"[]", reflect.MakeSlice(t, 1, 1).Interface())
	case t.Kind() == reflect.Slice:
		return jsonFields(path+"[]", t.Elem())
	case t.Kind() != reflect.Struct || t.Implements(reflect.TypeFor[json.Marshaler]()):
		return []string{path + " " + t.Kind().String()}
	}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); field.Anonymous && name == "" {
			fields = append(fields, jsonFields(path, field.Type)...)
		} else if field.IsExported() && name != "-" {
			fields = append(fields, jsonFields(path+"."+name, field.Type)...)
		}
	}
	return fields
}

// writtenFields is jsonFields for a list of flat objects that writes its own JSON.
func writtenFields(path string, list any) (fields []string) {
	var objects []map[string]any
	if text, err := json.Marshal(list); err != nil || json.Unmarshal(text, &objects) != nil {
		return nil
	}
	for name, value := range objects[0] {
		fields = append(fields, path+"."+name+" "+reflect.TypeOf(value).Kind().String())
	}
	return fields
}

func TestJSONFields(t *testing.T) {
	stillOffers(t, "json.txt", jsonFields("", reflect.TypeFor[model.Report]()))
}

// A column keeps its place too, since scripts cut by position.
func TestCSVColumns(t *testing.T) {
	out, _, _ := run(t, "report", recording, "--format", "csv")
	header, _, _ := strings.Cut(out, "\n")
	var offered []string
	for i, column := range strings.Split(header, ",") {
		offered = append(offered, fmt.Sprintf("%02d %s", i+1, column))
	}
	stillOffers(t, "csv.txt", offered)
}

func TestExitCodes(t *testing.T) {
	const swapped = " --baseline variant=yjit --candidate variant=interp"
	for line, want := range map[string]int{
		"check":                          0,
		"check" + swapped:                1,
		"check --warmup soon":            2,
		"check --candidate variant=none": 2,
		"check --max-memory-increase 9%": 3,
		"report" + swapped:               0,
		"report --format xml":            2,
		"doctor":                         0,
	} {
		if out, errs, code := run(t, append(strings.Fields(line), recording)...); code != want {
			t.Errorf("%s exits %d, want %d: %s%s", line, code, want, out, errs)
		}
	}
}
