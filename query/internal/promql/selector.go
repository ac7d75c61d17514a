// Package promql reads selectors as people type them, and writes the pieces of
// PromQL that jitdash needs. Label values enter an expression only through
// matchers, which quote them.
package promql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

// Matchers select series.
type Matchers []*labels.Matcher

// Selector is what a user gives for a group: matchers on the request metrics, or,
// when Metric is set, the hosts for which that info metric matches.
type Selector struct {
	Metric   string
	Matchers Matchers
	Equals   *float64 // the value that the info metric must have
}

var (
	withMetric = regexp.MustCompile(`^([a-zA-Z_:][\w:]*)\s*(\{.*\})?\s*(?:==\s*(\d+(?:\.\d+)?))?$`)
	// One matcher: a name, an operator, and a value that is quoted or runs to the next comma.
	oneMatcher = regexp.MustCompile(`(?s)^\s*("(?:[^"\\]|\\.)*"|[^\s=!~,"'{}]+)\s*(=~|!~|!=|==|=)\s*` +
		"(\"(?:[^\"\\\\]|\\\\.)*\"|'(?:[^'\\\\]|\\\\.)*'|`[^`]*`|“[^”]*”|‘[^’]*’|[^,\"'`=“‘]*?)" + `\s*(?:,|$)`)
	promParser = parser.NewParser(parser.Options{})
)

// ParseSelector reads `variant="yjit"`, `{track=canary, zone=~'a|b'}`,
// `target_info{service_version="2"}` or `yjit_enabled == 1`.
func ParseSelector(text string) (Selector, error) {
	text = strings.TrimSpace(text)
	var s Selector
	if m := withMetric.FindStringSubmatch(text); m != nil && m[2]+m[3] != "" {
		s.Metric, text = m[1], m[2]
		if value, err := strconv.ParseFloat(m[3], 64); err == nil {
			s.Equals = &value
		}
	}
	var err error
	s.Matchers, err = ParseMatchers(text)
	return s, err
}

// ParseMatchers reads label matchers, with or without braces and quotes.
func ParseMatchers(text string) (Matchers, error) {
	rest := strings.TrimSpace(text)
	if strings.HasPrefix(rest, "{") && strings.HasSuffix(rest, "}") {
		rest = rest[1 : len(rest)-1]
	}
	var all Matchers
	for strings.TrimSpace(rest) != "" {
		m := oneMatcher.FindStringSubmatch(rest)
		if m == nil || strings.HasSuffix(m[3], "}") && !strings.Contains(m[3], "{") {
			return nil, fmt.Errorf(`cannot read %q: write label="value", with commas between matchers`, strings.TrimSpace(rest))
		}
		name, operator := m[1], strings.Replace(m[2], "==", "=", 1)
		if !strings.HasPrefix(name, `"`) {
			name = strconv.Quote(name)
		}
		parsed, err := promParser.ParseMetricSelector("{" + name + operator + quoted(m[3]) + "}")
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %s", strings.Trim(m[0], ", "), reason(err))
		}
		if name := parsed[0].Name; name == "__name__" || name == "" {
			return nil, fmt.Errorf("cannot read %q: match on a label of the hosts", strings.Trim(m[0], ", "))
		}
		all, rest = append(all, parsed...), rest[len(m[0]):]
	}
	return all, nil
}

func quoted(value string) string {
	for _, curly := range []string{"“”", "‘’"} {
		if open := curly[:3]; strings.HasPrefix(value, open) {
			return strconv.Quote(strings.TrimSuffix(value[3:], curly[3:]))
		}
	}
	if value != "" && strings.ContainsAny(value[:1], "\"'`") {
		return value
	}
	return strconv.Quote(value)
}

// reason drops the position from a parser's error: it counts in our rewriting.
func reason(err error) string {
	_, after, found := strings.Cut(err.Error(), "parse error: ")
	if !found {
		return err.Error()
	}
	return after
}

// String returns the selector in a form that ParseSelector reads.
func (s Selector) String() string {
	text := s.Metric
	if len(s.Matchers) > 0 || s.Equals == nil {
		text += "{" + s.Matchers.String() + "}"
	}
	if s.Equals != nil {
		text += " == " + Number(*s.Equals)
	}
	return text
}

// Bare returns the selector without the braces that it can do without.
func (s Selector) Bare() string {
	if s.Metric == "" {
		return s.Matchers.String()
	}
	return s.String()
}

// String returns the matchers without braces.
func (m Matchers) String() string {
	var parts []string
	for _, matcher := range m {
		if text := matcher.String(); !slices.Contains(parts, text) {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ",")
}

// Match reports whether a label set satisfies every matcher.
func (m Matchers) Match(set map[string]string) bool {
	return !slices.ContainsFunc(m, func(matcher *labels.Matcher) bool { return !matcher.Matches(set[matcher.Name]) })
}

// Names returns the labels that the matchers mention.
func (m Matchers) Names() []string {
	names := make([]string, len(m))
	for i, matcher := range m {
		names[i] = matcher.Name
	}
	return names
}

// Mention reports whether any matcher is on the label.
func (m Matchers) Mention(label string) bool { return slices.Contains(m.Names(), label) }

// Keep returns the matchers whose label passes the test.
func (m Matchers) Keep(keep func(label string) bool) Matchers {
	return slices.DeleteFunc(slices.Clone(m), func(matcher *labels.Matcher) bool { return !keep(matcher.Name) })
}

// OrAbsent returns matchers that also accept a series without their labels. Those that say what to leave out stay.
func (m Matchers) OrAbsent() Matchers {
	lenient := slices.Clone(m)
	for i, matcher := range m {
		switch matcher.Type {
		case labels.MatchEqual:
			lenient[i] = OneOf(matcher.Name, matcher.Value, "")[0]
		case labels.MatchRegexp:
			lenient[i] = Matching(matcher.Name, "|"+matcher.Value)[0]
		}
	}
	return lenient
}

// Rename returns the matchers with each label's name passed through rename.
func (m Matchers) Rename(rename func(string) string) Matchers {
	renamed := make(Matchers, len(m))
	for i, matcher := range m {
		renamed[i] = labels.MustNewMatcher(matcher.Type, rename(matcher.Name), matcher.Value)
	}
	return renamed
}

// UnmarshalText lets a profile hold matchers.
func (m *Matchers) UnmarshalText(text []byte) (err error) {
	*m, err = ParseMatchers(string(text))
	return err
}

// UnmarshalText lets a profile hold a selector, which may be a bare metric name.
func (s *Selector) UnmarshalText(text []byte) (err error) {
	if plainName.Match(text) {
		*s = Selector{Metric: string(text)}
		return nil
	}
	*s, err = ParseSelector(string(text))
	return err
}
