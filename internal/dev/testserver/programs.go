// Package testserver starts real servers for the integration tests, each on a
// loopback port from the system. A missing program fails the test.
package testserver

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Ruby returns the path of a Ruby that .ci/install installs: "3.3", "3.4" or "4.0".
func Ruby(t testing.TB, version string) string {
	t.Helper()
	return find(t, Tool("ruby-"+version, "bin", "ruby"))
}

// Chromium returns the path of the browser.
func Chromium(t testing.TB) string {
	t.Helper()
	return find(t, "chromium")
}

// Tool returns the path of a program in the folder that .ci/install fills.
func Tool(path ...string) string {
	tools := cmp.Or(os.Getenv("JITDASH_TOOLS"), filepath.Join(os.Getenv("HOME"), ".cache", "jitdash"))
	return filepath.Join(tools, filepath.Join(path...))
}

func find(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		t.Fatalf("%s is missing; .ci/install installs it: %v", program, err)
	}
	return path
}
