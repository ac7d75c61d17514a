//go:build integration

package ruby

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"jitdash/internal/dev/testserver"
)

var passed = regexp.MustCompile(`[1-9]\d* runs, \d+ assertions, 0 failures, 0 errors, 0 skips`)

func TestProbeOnRealRubies(t *testing.T) {
	files, err := filepath.Glob("test/*_test.rb")
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"-w"}
	for _, file := range files {
		args = append(args, "-r", "./"+file)
	}
	for _, version := range []string{"3.3", "3.4", "4.0"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel() // they mostly wait
			cmd := exec.CommandContext(t.Context(), testserver.Ruby(t, version), append(args, "-e", "")...)
			cmd.Env = []string{"LANG=C.UTF-8"}
			out, err := cmd.CombinedOutput()
			if err != nil || !passed.Match(out) {
				t.Fatalf("%v\n%s", err, out)
			}
			t.Logf("%s", passed.Find(out))
		})
	}
}
