// Package setting describes one way to run Ruby, and knows what each version of Ruby calls its JIT's options.
package setting

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
)

// The values of Setting.JIT, as the probe names them.
const (
	NoJIT = "none"
	YJIT  = "yjit"
	ZJIT  = "zjit"
)

// Setting is a Ruby, its JIT, and the options and environment that it runs with.
type Setting struct {
	Ruby    string   // the program; "" for the one on PATH
	JIT     string   // NoJIT, YJIT or ZJIT
	Options []string // for Ruby, besides the one that turns the JIT on
	Env     []string // "NAME=value"
}

// Name is short, and leaves out the Ruby: "yjit mem-size=8".
func (s Setting) Name() string {
	words := []string{s.JIT}
	if s.JIT == NoJIT {
		words[0] = "interpreter"
	}
	for _, option := range s.Options {
		words = append(words, strings.TrimPrefix(option, "--"+s.JIT+"-"))
	}
	return strings.Join(append(words, s.Env...), " ")
}

// RubyOptions lists all that Ruby is to be given.
func (s Setting) RubyOptions() []string {
	if s.JIT == NoJIT {
		return slices.Clone(s.Options)
	}
	return append([]string{"--" + s.JIT}, s.Options...)
}

// IsDefault reports whether the setting has no options and no environment.
func (s Setting) IsDefault() bool { return len(s.Options)+len(s.Env) == 0 }

var (
	variable = regexp.MustCompile(`^([A-Za-z_]\w*)=`)
	// turnsOn matches the words that only turn a JIT on, and ownOption those that also configure it.
	turnsOn   = regexp.MustCompile(`(?i)^(?:(?:--|--enable[=-])?([yz]?jit)|RUBY_([yz]jit)_ENABLE=.*)$`)
	ownOption = regexp.MustCompile(`^--([yz]jit)-`)
	// The lab needs these variables for itself.
	reserved = regexp.MustCompile(`^(PORT|BINDING|PIDFILE|TMPDIR|JITDASH_\w*)=`)
)

// Parse reads variables and Ruby's options as they are written in a shell: "MALLOC_ARENA_MAX=2 --yjit".
func Parse(text string) (Setting, error) {
	s, parser := Setting{JIT: NoJIT}, shellwords.NewParser()
	words, err := parser.Parse(text)
	if err != nil || parser.Position >= 0 || len(words) == 0 {
		return s, fmt.Errorf("%q is not a list of variables and options, such as 'MALLOC_ARENA_MAX=2 --yjit'", text)
	}
	for len(words) > 0 {
		word := words[0]
		words = words[1:]
		if options, ok := strings.CutPrefix(word, "RUBYOPT="); ok {
			words = append(strings.Fields(options), words...)
		} else if err := s.add(word); err != nil {
			return s, err
		}
	}
	return s, nil
}

func (s *Setting) add(word string) error {
	if found := turnsOn.FindStringSubmatch(word); found != nil {
		return s.turnOn(strings.ToLower(found[1] + found[2]))
	}
	switch {
	case reserved.MatchString(word):
		return fmt.Errorf("the lab sets %s itself", variable.FindStringSubmatch(word)[1])
	case variable.MatchString(word):
		s.Env = append(s.Env, word)
	case !strings.HasPrefix(word, "-") || strings.ContainsAny(word, " \t\n"):
		return fmt.Errorf("%q is neither NAME=value nor an option of Ruby, such as --yjit-code-gc", word)
	default:
		s.Options = append(s.Options, word)
		if found := ownOption.FindStringSubmatch(word); found != nil {
			return s.turnOn(found[1])
		}
	}
	return nil
}

func (s *Setting) turnOn(jit string) error {
	if jit == "jit" {
		jit = YJIT
	}
	if s.JIT != NoJIT && s.JIT != jit {
		return fmt.Errorf("a process runs one JIT, and this turns on both %s and %s", s.JIT, jit)
	}
	s.JIT = jit
	return nil
}
