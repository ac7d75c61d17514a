package lab

import (
	"os"
	"slices"
	"strings"
	"testing"

	"jitdash/internal/read/embedded"
)

func TestStartSaysWhatIsWrongWithACommand(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	const backtrace = `echo "boot.rb:1:in 'x': no database (KeyError)"; ` +
		`for i in $(seq 200); do printf "\tfrom a.rb:$i:in 'b'\n"; done; printf '\033[31mred\033[0m\033]0;x\n'; exit 7`
	for want, options := range map[string]Options{
		"name it with --command":     {Requests: []string{"/"}},
		`"http://example.com/" is n`: {Command: "true", Requests: []string{"http://example.com/"}},
		`"products" is not one`:      {Command: "true", Requests: []string{"products"}},
		`"/100%" is not one`:         {Command: "true", Requests: []string{"/100%"}},
		"--request-header number 2":  {Command: "true", Headers: []string{"Host: a", "secret"}},
		"a program named ruby":       {Command: "true", Ruby: "/bin/sh"},
		"--jit is yjit or zjit":      {Command: "true", JIT: "rjit"},
		"not found":                  {Command: "no-such-program"},
		"ended (exit status 7)\n  boot.rb:1:in 'x': no database (KeyError)\n  from a.rb:1": {Command: backtrace},
	} {
		_, err := Start(t.Context(), options, embedded.New())
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\x1b") {
			t.Errorf("%+v: error %q lacks %q", options, err, want)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("files left: %v", left)
	}
}

func TestPathsAreEscapedAsABrowserWould(t *testing.T) {
	got, err := parsePaths([]string{" /search?q=red lamp&tag[]=a%20b", "/café", "//x?q=100%"})
	want := []string{"/search?q=red%20lamp&tag[]=a%20b", "/caf%C3%A9", "//x?q=100%"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestOnlyTheCandidateGetsAJITAndBothKeepOtherOptions(t *testing.T) {
	t.Setenv("RUBYOPT", "--yjit -W0 --enable=yjit --yjit-stats")
	t.Setenv("RUBY_YJIT_ENABLE", "1")
	options := Options{JITOptions: []string{"--yjit-mem-size=1"}}
	all, _ := options.variants()
	c, err := newCommand(options, all)
	if err != nil {
		t.Fatal(err)
	}
	c.ports = []string{"1", "2", "3", "4"}
	for i, want := range []string{"-W0", "-W0 --yjit --yjit-mem-size=1"} {
		env := c.host(i).cmd.Environ()
		if !slices.Contains(env, "RUBYOPT="+want+" -rjitdash_lab/inject") || slices.Contains(env, "RUBY_YJIT_ENABLE=1") {
			t.Errorf("host %d lacks the options %q, or has RUBY_YJIT_ENABLE", i+1, want)
		}
	}
}
