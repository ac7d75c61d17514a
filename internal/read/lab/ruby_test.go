package lab

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"jitdash/internal/read/embedded"
)

func TestStartSaysWhatIsWrongWithRuby(t *testing.T) {
	script := func(body string) string {
		path := filepath.Join(t.TempDir(), "ruby")
		if err := os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
		return path
	}
	const withoutJIT = `case $1 in -e) printf 3.4.8 ;; *) echo "invalid option $1" >&2; exit 1 ;; esac`
	const brokenApp = `case $1$2 in -e*) printf 4.0.6 ;; --yjit-e) printf true ;;
		*) echo "cannot load json" >&2; exit 1 ;; esac`
	for _, c := range []struct {
		options Options
		want    []string
	}{
		{Options{JIT: "rjit"}, []string{`--jit is yjit or zjit, not "rjit"`}},
		{Options{Rubies: []string{filepath.Join(t.TempDir(), "absent")}}, []string{"found no program", "--ruby PATH"}},
		{Options{Rubies: []string{script("echo hello")}}, []string{"is not Ruby", "--ruby PATH"}},
		{Options{Rubies: []string{script("echo no version set >&2; exit 1")}}, []string{"no version set", "--ruby PATH"}},
		{Options{Rubies: []string{script(withoutJIT)}, JIT: "zjit"}, []string{"Ruby 3.4.8 without ZJIT", "Install Ruby 4.0"}},
		{Options{Rubies: []string{script(brokenApp)}, JITOptions: []string{"--yjit-typo"}}, []string{"refuses --yjit-typo"}},
		{Options{Rubies: []string{script(brokenApp)}}, []string{"ended (exit status 1)", "cannot load json"}},
	} {
		_, err := Start(t.Context(), c.options, embedded.New())
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v: error %q lacks %q", c.options, err, want)
			}
		}
	}
}
