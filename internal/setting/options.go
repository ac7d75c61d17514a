package setting

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jitdash/internal/format"
)

// Version is that of a Ruby: "3.4.8".
type Version string

func (v Version) atLeast(major, minor int) bool {
	own := make([]int, 2)
	_, _ = fmt.Sscanf(string(v), "%d.%d", &own[0], &own[1]) // what is no version is older than any
	return slices.Compare(own, []int{major, minor}) >= 0
}

// JITs lists those that this version can be built with.
func (v Version) JITs() []string {
	switch {
	case v.atLeast(4, 0):
		return []string{YJIT, ZJIT}
	case v.atLeast(3, 1):
		return []string{YJIT}
	}
	return nil
}

// CapCountsMetadata reports whether the cap of WithCap is on code and metadata together.
// Before 3.4 it is on code alone.
func (v Version) CapCountsMetadata() bool { return v.atLeast(3, 4) }

// WithCap returns the setting with a cap on its JIT's memory.
func (s Setting) WithCap(v Version, mib int) Setting {
	if v.CapCountsMetadata() {
		return s.with("mem-size", mib)
	}
	return s.with("exec-mem-size", mib)
}

// WithThreshold returns the setting with the number of calls at which its JIT compiles a method.
func (s Setting) WithThreshold(calls int) Setting { return s.with("call-threshold", calls) }

func (s Setting) with(option string, value int) Setting {
	s.Options = append(slices.Clip(s.Options), fmt.Sprintf("--%s-%s=%d", s.JIT, option, value))
	return s
}

// Cap returns the setting's cap on its JIT's memory in MiB, or 0.
func (s Setting) Cap() int { return cmp.Or(s.number("mem-size"), s.number("exec-mem-size")) }

// CapsCodeAlone reports whether Cap leaves the JIT's metadata out.
func (s Setting) CapsCodeAlone() bool { return s.number("mem-size") == 0 }

// Threshold returns the most calls that a method needs to be compiled, or 0 without a JIT.
func (s Setting) Threshold() int {
	switch given := s.number("call-threshold"); {
	case given > 0 || s.JIT == NoJIT:
		return given
	case s.JIT == YJIT:
		return 120 // in a large application. It is 30 in a small one
	}
	return 30
}

func (s Setting) number(option string) (value int) {
	for _, given := range s.Options {
		if text, ok := strings.CutPrefix(given, "--"+s.JIT+"-"+option+"="); ok {
			value, _ = strconv.Atoi(text)
		}
	}
	return value
}

// Lines returns the variables that make an application run with the setting, as a shell or an .env file takes them.
func (s Setting) Lines() []string { return s.assignments(s.RubyOptions()) }

// SplitLines returns the variables that give the setting's JIT to half of a host's workers, or nil if none can.
func (s Setting) SplitLines(v Version) []string {
	if s.JIT == NoJIT || !v.atLeast(3, 3) {
		return nil
	}
	options := s.Options
	if len(options) > 0 {
		// Any option of a JIT would turn it on in every worker.
		options = append([]string{"--" + s.JIT + "-disable"}, options...)
	}
	return append(s.assignments(options), "JITDASH_SPLIT="+s.JIT)
}

var needsNoQuotes = regexp.MustCompile(`^[\w./:,=+-]+$`)

func (s Setting) assignments(options []string) []string {
	lines := slices.Clone(s.Env)
	if len(options) > 0 {
		lines = append(lines, "RUBYOPT="+strings.Join(options, " "))
	}
	if s.Cap() > 0 {
		lines = append(lines, "JITDASH_EXPECT_CAP=1") // or reaching the cap would be a warning
	}
	for i, line := range lines {
		if name, value, _ := strings.Cut(line, "="); !needsNoQuotes.MatchString(value) {
			lines[i] = name + "=" + format.ShellQuote(value)
		}
	}
	return lines
}
