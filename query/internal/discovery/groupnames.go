package discovery

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/prometheus/model/labels"

	"jitdash/internal/format"
	"jitdash/query/internal/promql"
)

// subject returns the label and the value that a selector is mostly about.
func subject(s promql.Selector) (label, value string) {
	if s.Equals != nil {
		return s.Metric, promql.Number(*s.Equals)
	}
	if len(s.Matchers) == 0 {
		return s.Metric, "1"
	}
	last := s.Matchers[len(s.Matchers)-1]
	value = strings.TrimSuffix(last.Value, anyPod)
	if last.Type == labels.MatchNotEqual || last.Type == labels.MatchNotRegexp {
		return last.Name, "not " + value
	}
	return last.Name, value
}

var (
	// namedByPattern finds what a pattern such as web-canary-.* or (a|b) says in words.
	namedByPattern = regexp.MustCompile(`^(?:\^|\.[*+]|[-_.(]|\\\.)*(\pL[\pL\d_|.-]*?)(?:\$|\.[*+]|[-_.:)]|\\\.)*$`)
	wholeNumber    = regexp.MustCompile(`^\d+$`)
)

// groupName names a selector's group as a person would, or returns "" if the selector gives no such name.
func groupName(s promql.Selector) string {
	if s.Metric == "" && len(s.Matchers) > 1 {
		var parts []string
		for _, matcher := range s.Matchers {
			parts = append(parts, groupName(promql.Selector{Matchers: promql.Matchers{matcher}}))
		}
		if slices.Contains(parts, "") {
			return ""
		}
		return strings.Join(parts, ",")
	}
	label, value := subject(s)
	if n := len(s.Matchers); s.Equals == nil && n > 0 && s.Matchers[n-1].Type >= labels.MatchRegexp {
		pattern, negated := strings.CutPrefix(value, "not ")
		m := namedByPattern.FindStringSubmatch(pattern)
		if m == nil {
			return ""
		}
		value = m[1]
		if negated {
			value = "not " + value
		}
	}
	number, _ := strconv.ParseFloat(value, 64)
	switch isSize := hasAny(words(label), sizeWords) && number >= 1<<20; {
	case s.Equals != nil && hasAny(words(label), jitWords) && (value == "0" || value == "1"):
		return map[string]string{"0": "jit-off", "1": "jit-on"}[value]
	case value == "":
		return "no-" + label
	case value == "not ":
		return "with-" + label
	case isSize:
		return format.Value(number, "bytes")
	case len(value) == 1 || wholeNumber.MatchString(value) || slices.Contains(affirmations, value) ||
		slices.Contains(negations, value):
		return label + "=" + value
	}
	return value
}

// sideNames names the baseline and the candidate: as the user did, by their selectors, or by their roles.
func (d *discovery) sideNames(pair pairing) []string {
	if len(pair.arms) > 0 {
		return armNames(pair, d.BaselineName)
	}
	names := [2]string{groupName(pair.baseline.Selector), groupName(pair.candidate.Selector)}
	if names[0] == names[1] || slices.Contains(names[:], "") {
		names = [2]string{"baseline", "candidate"}
	}
	return []string{cmp.Or(d.BaselineName, names[0]), cmp.Or(d.CandidateName, names[1])}
}

// armNames names the baseline and then the arms, each differently.
func armNames(pair pairing, baseline string) []string {
	all := []string{cmp.Or(baseline, groupName(pair.baseline.Selector), "baseline")}
	short := names(pair.arms)
	for i, arm := range pair.arms {
		if slices.Contains(slices.Concat(all[:1], short[:i], short[i+1:]), arm.name) {
			label, value := subject(arm.Selector)
			arm.name = label + "=" + strconv.Quote(value)
		}
		all = append(all, arm.name)
	}
	return all
}

func names(groups []group) (all []string) {
	for _, g := range groups {
		all = append(all, g.name)
	}
	return all
}

var digits = regexp.MustCompile(`\d+`)

// compareNaturally puts 48MiB before 128MiB.
func compareNaturally(a, b string) int {
	padded := func(text string) string {
		return digits.ReplaceAllStringFunc(text, func(n string) string { return strconv.Itoa(1000+len(n)) + n })
	}
	return cmp.Or(strings.Compare(padded(a), padded(b)), strings.Compare(a, b))
}
