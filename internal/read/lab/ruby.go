package lab

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/setting"
)

const startTimeout = time.Minute

const getRuby = "Install Ruby 4.0, for example with `mise use ruby@4.0` or " +
	"`conda install -c conda-forge ruby=4.0`, and name it with --ruby PATH. " +
	"A Ruby built from source has its JITs only if rustc was installed first"

// rubyProgram is a Ruby that has been seen to run the JITs.
type rubyProgram struct{ path, version string }

var rubyVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// findRuby checks the options by running them, so that a fault is reported once and with its remedy.
func findRuby(ctx context.Context, s setting.Setting) (rubyProgram, error) {
	name := cmp.Or(s.Ruby, "ruby")
	path, err := exec.LookPath(name)
	if err != nil {
		return rubyProgram{}, fmt.Errorf("the lab needs Ruby, and found no program %q. %s", name, getRuby)
	}
	program := rubyProgram{path: path}

	program.version, err = program.print(ctx, "RUBY_VERSION")
	switch {
	case ctx.Err() != nil:
		return rubyProgram{}, ctx.Err()
	case err != nil:
		return rubyProgram{}, fmt.Errorf("%s does not run as Ruby (%w). %s", path, err, getRuby)
	case !rubyVersion.MatchString(program.version):
		return rubyProgram{}, fmt.Errorf("%s is not Ruby. %s", path, getRuby)
	}
	return program, program.check(ctx, s)
}

// ErrNoJIT is the fault of a Ruby that was built without the JIT of a setting.
var ErrNoJIT = errors.New(getRuby) //nolint:staticcheck // it is the last sentence of each such error

// check makes sure that the Ruby has a setting's JIT, and takes its options.
func (r rubyProgram) check(ctx context.Context, s setting.Setting) error {
	if module := strings.ToUpper(s.JIT); s.JIT != setting.NoJIT {
		if on, _ := r.print(ctx, "RubyVM::"+module+".enabled?", "--"+s.JIT); on != "true" && ctx.Err() == nil {
			return fmt.Errorf("%s is Ruby %s without %s. %w", r.path, r.version, module, ErrNoJIT)
		}
	}
	if len(s.Options) > 0 {
		if _, err := r.print(ctx, "1", s.RubyOptions()...); err != nil && ctx.Err() == nil {
			return fmt.Errorf("ruby %s refuses %s: %w", r.version, strings.Join(s.Options, " "), err)
		}
	}
	return ctx.Err()
}

// print returns the value of an expression. Its error holds the first line of Ruby's complaint.
func (r rubyProgram) print(ctx context.Context, expression string, options ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, r.path, slices.Concat(options, []string{"-e", "print " + expression})...)
	cmd.Env, cmd.Stderr, cmd.WaitDelay = environment(), &stderr, time.Second
	out, err := cmd.Output()
	if line, _, _ := strings.Cut(stderr.String(), "\n"); err != nil && line != "" {
		err = fmt.Errorf("%w: %s", err, format.Plain(line))
	}
	return string(out), err
}

var jitVariables = []string{"RUBY_YJIT_ENABLE", "RUBY_ZJIT_ENABLE"}

// environment is ours without whatever would turn a JIT on in the baseline or load other code.
func environment() []string {
	return environmentWithout(append(jitVariables, "RUBYOPT", "RUBYLIB", "RUBYGEMS_GEMDEPS", "BUNDLER_SETUP")...)
}

// environmentWithout also leaves out JITDASH_DISABLE, since the lab measures through the probe.
func environmentWithout(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name) || name == "JITDASH_DISABLE"
	})
}
