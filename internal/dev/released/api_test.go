// Package released holds the program to what the last release promised: its Go API, its names, its exit codes and
// the files that it stored. Additions pass. Only when making a release, record the new promises with
//
//	go test -tags integration ./internal/dev/released -release
package released

import (
	"bytes"
	"flag"
	"go/token"
	"go/types"
	"os"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

var release = flag.Bool("release", false, "record what the code offers now as the release's promises")

// promised returns a file of the release's promises. With -release, it first writes what is offered now there.
func promised(t *testing.T, name string, offered []byte) []byte {
	t.Helper()
	if *release {
		must(t, os.WriteFile("testdata/"+name, offered, 0o644))
	}
	text, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return text
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestGoAPI(t *testing.T) {
	const fleet = "jitdash/internal/fleet"
	config := &packages.Config{Mode: packages.NeedName | packages.NeedTypes, Fset: token.NewFileSet()}
	if *release {
		config.BuildFlags = []string{"-trimpath"}
	}
	loaded, err := packages.Load(config, "jitdash/model", "jitdash/query", "jitdash/tui", "jitdash/themes", fleet)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatal("the packages do not load: ", err)
	}
	now, then := map[string]*types.Package{}, map[string]*types.Package{}
	for _, p := range loaded {
		now[p.PkgPath] = p.Types
		if p.PkgPath == fleet {
			continue
		}
		var offered bytes.Buffer
		must(t, gcexportdata.Write(&offered, config.Fset, p.Types))
		data, reached := promised(t, p.Name+".export", offered.Bytes()), map[string]*types.Package{}
		then[p.PkgPath], err = gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), reached, p.PkgPath)
		must(t, err)
		if p.Name == "model" {
			then[fleet] = reached[fleet] // only the types that show through model.Snapshot
		}
	}
	for path := range now {
		for _, change := range apidiff.Changes(then[path], now[path]).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", path, change.Message)
			}
		}
	}
}
