package lab

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
)

const startTimeout = time.Minute

const getRuby = "Install Ruby 4.0, for example with `mise use ruby@4.0` or `conda install -c conda-forge ruby=4.0`, " +
	"and name it with --ruby PATH. A Ruby built from source has its JITs only if rustc was installed first."

// rubyProgram is a Ruby that has been seen to run the JIT.
type rubyProgram struct {
	path, version string
	jitOptions    []string
}

func (r rubyProgram) args(jit bool, rest ...string) []string {
	if !jit {
		return rest
	}
	return slices.Concat(r.jitOptions, rest)
}

var rubyVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

// findRuby checks the options by running them, so that a fault is reported once and with its remedy.
func findRuby(ctx context.Context, options Options) (rubyProgram, error) {
	jit, err := options.jit()
	if err != nil {
		return rubyProgram{}, err
	}
	name := cmp.Or(options.Ruby, "ruby")
	path, err := exec.LookPath(name)
	if err != nil {
		return rubyProgram{}, fmt.Errorf("the lab needs Ruby, and found no program %q. %s", name, getRuby)
	}
	program := rubyProgram{path: path, jitOptions: append([]string{"--" + jit}, options.JITOptions...)}

	if program.version, err = program.print(ctx, "RUBY_VERSION"); ctx.Err() != nil {
		return rubyProgram{}, ctx.Err()
	} else if err != nil {
		return rubyProgram{}, fmt.Errorf("%s does not run as Ruby (%w). %s", path, err, getRuby)
	} else if !rubyVersion.MatchString(program.version) {
		return rubyProgram{}, fmt.Errorf("%s is not Ruby. %s", path, getRuby)
	}

	module := strings.ToUpper(jit)
	enabled := "RubyVM::" + module + ".enabled?"
	if on, _ := program.print(ctx, enabled, "--"+jit); on != "true" && ctx.Err() == nil {
		return rubyProgram{}, fmt.Errorf("%s is Ruby %s without %s. %s", path, program.version, module, getRuby)
	}
	if len(options.JITOptions) > 0 {
		if _, err := program.print(ctx, enabled, program.jitOptions...); err != nil {
			given := strings.Join(options.JITOptions, " ")
			return rubyProgram{}, fmt.Errorf("ruby %s refuses %s: %w", program.version, given, err)
		}
	}
	return program, ctx.Err()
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

func environmentWithout(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}
