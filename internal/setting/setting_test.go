package setting

import (
	"fmt"
	"strings"
	"testing"
)

func TestATryIsReadAsAShellWouldReadIt(t *testing.T) {
	for text, want := range map[string]string{
		"MALLOC_ARENA_MAX=2":                        "interpreter MALLOC_ARENA_MAX=2: [MALLOC_ARENA_MAX=2]",
		" yjit  A='b c' ":                           "yjit A=b c: [A='b c' RUBYOPT=--yjit]",
		"--yjit-code-gc":                            "yjit code-gc: [RUBYOPT='--yjit --yjit-code-gc']",
		`RUBYOPT="--enable=zjit -W0" B=$HOME`:       "zjit -W0 B=$HOME: [B='$HOME' RUBYOPT='--zjit -W0']",
		"RUBY_YJIT_ENABLE=1 MALLOC_CONF=a:1,b:true": "yjit MALLOC_CONF=a:1,b:true: [MALLOC_CONF=a:1,b:true RUBYOPT=--yjit]",
		"A=1; rm x":                                 "is not a list of variables and options",
		"A='1":                                      "is not a list of variables and options",
		"":                                          "is not a list of variables and options",
		"jemalloc":                                  `"jemalloc" is neither NAME=value nor an option`,
		"--yjit --zjit-stats":                       "turns on both yjit and zjit",
		"PORT=80":                                   "the lab sets PORT itself",
	} {
		s, err := Parse(text)
		got := fmt.Sprint(s.Name(), ": ", s.Lines())
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestEachRubyGetsItsOwnOptions(t *testing.T) {
	for version, want := range map[Version]string{
		"3.2.9": "[yjit] [RUBYOPT='--yjit --yjit-exec-mem-size=4' JITDASH_EXPECT_CAP=1] []",
		"3.3.6": "[yjit] [RUBYOPT='--yjit --yjit-exec-mem-size=4' JITDASH_EXPECT_CAP=1] " +
			"[RUBYOPT='--yjit-disable --yjit-exec-mem-size=4' JITDASH_EXPECT_CAP=1 JITDASH_SPLIT=yjit]",
		"3.4.8": "[yjit] [RUBYOPT='--yjit --yjit-mem-size=4' JITDASH_EXPECT_CAP=1] " +
			"[RUBYOPT='--yjit-disable --yjit-mem-size=4' JITDASH_EXPECT_CAP=1 JITDASH_SPLIT=yjit]",
		"4.0.6":  "[yjit zjit] [RUBYOPT='--yjit --yjit-mem-size=4' ",
		"10.1.0": "[yjit zjit] [RUBYOPT='--yjit --yjit-mem-size=4' ",
		"2.7.8":  "[] ",
	} {
		s := Setting{JIT: YJIT}.WithCap(version, 4)
		got := fmt.Sprint(version.JITs(), s.Lines(), s.SplitLines(version))
		if !strings.HasPrefix(got, want) || s.Cap() != 4 {
			t.Errorf("%s: got %s, want %s", version, got, want)
		}
	}
}
