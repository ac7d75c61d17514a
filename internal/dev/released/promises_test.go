// Package released holds the program to what the last release promised: its names, its exit codes and the files that
// it stored. Additions pass. Only when making a release, record the new promises with
//
//	go test -tags integration ./internal/dev/released -release
package released

import (
	"flag"
	"os"
	"testing"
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
