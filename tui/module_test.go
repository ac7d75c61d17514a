//go:build integration

package tui

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"jitdash/internal/dev/fixture"
)

// The examples become a program in a module of its own, where no internal package
// can be imported. The test starts their server for them.
func TestExamplesRunInAnotherModule(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	move := strings.NewReplacer(
		"module jitdash", "module example.com/user",
		"package query_test", "package main", "package tui_test", "package main",
		`"jitdash/internal/dev/fixture"`, "", "fixture.Serve()", "server{os.Args[1]}", `"log"`, `"log"; "os"`,
	).Replace
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":       move(read("../go.mod")) + fmt.Sprintf("require jitdash v0.0.0\nreplace jitdash => %q\n", root),
		"go.sum":       read("../go.sum"),
		"compare.go":   move(read("../query/example_test.go")),
		"dashboard.go": move(read("example_test.go")),
		"main.go": `package main
			import "os"
			type server struct{ URL string }
			func (server) Close() {}
			func main() { map[string]func(){"compare": ExampleDiscover, "dashboard": ExampleWatch}[os.Args[2]]() }`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	build := exec.Command("go", "build", "-o", "user")
	build.Dir, build.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("building the module: %v\n%s", err, output)
	}
	prometheus := fixture.Serve()
	defer prometheus.Close()
	program := filepath.Join(dir, "user")

	output, err := command(t, program, prometheus.URL, "compare").CombinedOutput()
	if err != nil || string(output) != "FASTER: Total mean -18%\n" {
		t.Errorf("comparing: %v\n%s", err, output)
	}
	u := startInTerminal(t, command(t, program, prometheus.URL, "dashboard"), true, nil)
	u.types("", "FASTER", "LIVE", "SIMULATED")
	u.types("q")
	u.seesCleanExit()
}
