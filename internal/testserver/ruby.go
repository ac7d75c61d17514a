package testserver

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Ruby returns the path of a Ruby that .ci/run installs: "3.3", "3.4" or "4.0".
func Ruby(t testing.TB, version string) string {
	t.Helper()
	tools := cmp.Or(os.Getenv("JITDASH_TOOLS"), filepath.Join(os.Getenv("HOME"), ".cache", "jitdash"))
	path := filepath.Join(tools, "ruby-"+version, "bin", "ruby")
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("Ruby %s is missing; .ci/run installs it: %v", version, err)
	}
	return path
}
