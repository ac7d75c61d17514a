package profile

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func read(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// checkColumn compares the names in one column of the table under a heading with those of the code.
func checkColumn(t *testing.T, page, heading string, column int, want []string) {
	t.Helper()
	_, section, _ := strings.Cut(string(read(t, "../../../docs/"+page)), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	var listed []string
	for line := range strings.Lines(section) {
		if cells := strings.Split(line, "|"); len(cells) > column {
			for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(cells[column], -1) {
				listed = append(listed, name[1])
			}
		}
	}
	slices.Sort(listed)
	if slices.Sort(want); len(want) == 0 || !slices.Equal(listed, want) {
		t.Errorf("%q in docs/%s lists\n%v\nbut the code has\n%v", heading, page, listed, want)
	}
}

// keysOf lists the YAML keys of a struct. Those of process and responses are written as process.id is.
func keysOf(of reflect.Type, prefix string) (keys []string) {
	for _, field := range reflect.VisibleFields(of) {
		switch key := field.Tag.Get("yaml"); key {
		case "-":
		case "process", "responses":
			keys = append(keys, keysOf(field.Type, key+".")...)
		default:
			keys = append(keys, prefix+key)
		}
	}
	return keys
}

func TestTheManualListsEveryKeyAndSignal(t *testing.T) {
	for heading, of := range map[string]any{
		"Keys": Profile{}, "A workload": Workload{}, "A timing": Timing{}, "A source": Source{},
	} {
		checkColumn(t, "profiles.md", heading, 1, keysOf(reflect.TypeOf(of), ""))
	}
	var signals []string
	for _, key := range Keys {
		signals = append(signals, string(key))
	}
	checkColumn(t, "profiles.md", "Signals", 2, signals)
}

func TestTheManualListsEveryProfileThatCanBeCompared(t *testing.T) {
	files, _ := filepath.Glob("../../profiles/*.yaml") // the pattern is valid
	var names []string
	for _, file := range files {
		p, err := Parse(file, read(t, file))
		if err != nil {
			t.Fatal(err)
		}
		if p.Web != nil || p.Jobs != nil {
			names = append(names, p.Name)
		}
	}
	checkColumn(t, "exporters.md", "What each can show", 1, names)
}
