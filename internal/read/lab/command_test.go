package lab

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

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
		"a program named ruby":       {Command: "true", Rubies: []string{"/bin/sh"}},
		"--jit is yjit or zjit":      {Command: "true", JIT: "rjit"},
		"not both":                   {Command: "true", Requests: []string{"/"}, RequestsFile: "log"},
		"from 1 to 512":              {Load: 513},
		"raise --boot-timeout":       {Command: "sleep 60", BootTimeout: time.Millisecond},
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

func TestOnlyTheSettingChoosesTheJITAndOtherOptionsStay(t *testing.T) {
	t.Setenv("RUBYOPT", "--yjit -W0 --enable=yjit --yjit-stats")
	t.Setenv("RUBY_YJIT_ENABLE", "1")
	all, _ := Options{JITOptions: []string{"--yjit-mem-size=1"}, Tries: []string{"A=1 RUBYLIB=/lib -W2"}}.variants()
	for i, want := range []string{"-W0", "-W0 --yjit --yjit-mem-size=1", "-W0 -W2"} {
		env, err := (&Host{dir: "/own"}).environment(all[i].Setting)
		if err != nil || !slices.Contains(env, "RUBYOPT="+want+" -rjitdash_lab/inject") ||
			slices.Contains(env, "RUBY_YJIT_ENABLE=1") {
			t.Errorf("%s lacks the options %q, or has RUBY_YJIT_ENABLE: %v", all[i].name, want, err)
		}
		if tried := slices.Contains(env, "A=1") && slices.Contains(env, "RUBYLIB=/own:/lib"); tried != (i == 2) {
			t.Errorf("%s has the variables of --try: %t", all[i].name, tried)
		}
	}
}
