package promql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"
)

var plainName = regexp.MustCompile(`^[a-zA-Z_:][\w:]*$`)

// Series writes a metric with matchers. A dotted name goes inside the braces.
func Series(metric string, matchers ...Matchers) string {
	var parts []string
	if !plainName.MatchString(metric) {
		parts, metric = []string{strconv.Quote(metric)}, ""
	}
	if text := slices.Concat(matchers...).String(); text != "" {
		parts = append(parts, text)
	}
	if len(parts) == 0 {
		return metric
	}
	return metric + "{" + strings.Join(parts, ",") + "}"
}

// Over applies a range function: rate(series[1m15s]).
func Over(function, series string, window time.Duration) string {
	return fmt.Sprintf("%s(%s[%s])", function, series, model.Duration(window))
}

// Last reads the newest sample within a window, which ends a series sooner than
// Prometheus's own five-minute lookback.
func Last(series string, window time.Duration) string { return Over("last_over_time", series, window) }

// Resets counts the falls of a counter in so many scrapes. Thanos would iron them out of a series that resets() read
// directly, as it does for rate().
func Resets(series string, scrape time.Duration, scrapes int) string {
	window := time.Duration(scrapes) * scrape
	return fmt.Sprintf("resets((%s + 0)[%s:%s])", series, model.Duration(window), model.Duration(scrape))
}

// By aggregates: sum by (a,b) (expr).
func By(operator string, names []string, expr string) string {
	return fmt.Sprintf("%s by (%s) (%s)", operator, Labels(names), expr)
}

// Without aggregates over the named labels.
func Without(operator string, names []string, expr string) string {
	return fmt.Sprintf("%s without (%s) (%s)", operator, Labels(names), expr)
}

// On writes a binary operation that matches on the named labels.
func On(left, operator string, names []string, right string) string {
	return fmt.Sprintf("%s %s on (%s) (%s)", left, operator, Labels(names), right)
}

// Increase writes the exact rise of a counter in a step. Unlike increase(), it
// counts whole events, and with withFirstValue also those with which a series first
// appears. Gaps shorter than memory are bridged. Read makes a number of a sample.
func Increase(series string, read func(string) string, step, memory time.Duration, withFirstValue bool) string {
	now, before := readings(series, read, step, memory)
	otherwise := now
	if !withFirstValue {
		otherwise += " and " + before
	}
	return fmt.Sprintf("(%s - %s >= 0 or %s)", now, before, otherwise)
}

// readings writes a counter's value at the end of a step and at its start.
func readings(series string, read func(string) string, step, memory time.Duration) (now, before string) {
	earlier := fmt.Sprintf("last_over_time(%s[%s] offset %s)", series, model.Duration(memory), model.Duration(step))
	return read(Last(series, memory)), read(earlier)
}

// FirstValues writes the value with which each series of a counter first appears.
func FirstValues(series string, read func(string) string, step, memory time.Duration) string {
	now, before := readings(series, read, step, memory)
	return fmt.Sprintf("(%s unless %s)", now, before)
}

// AcrossReset writes the rise of a counter in a step in which it rose and was then reset, which Increase misses.
func AcrossReset(series string, read func(string) string, step, memory time.Duration) string {
	now, before := readings(series, read, step, memory)
	peak := read(Over("max_over_time", series, step))
	return fmt.Sprintf("(%s - %s > 0) + (%s < %s)", peak, before, now, peak)
}

// Between writes a vector that exists only at evaluation times from first to last.
func Between(first, last time.Time) string {
	return fmt.Sprintf("vector(time()) >= %d <= %d", first.Unix(), last.Unix())
}

// TagLabel is the label by which Union tells its expressions apart.
const TagLabel = "jitdash_term"

// Union writes one query that answers several expressions. Each series of the
// reply has the index of its expression in TagLabel.
func Union(exprs []string) string {
	parts := make([]string, len(exprs))
	for i, expr := range exprs {
		parts[i] = fmt.Sprintf(`label_replace(%s, %q, "%d", "", "")`, expr, TagLabel, i)
	}
	return strings.Join(parts, " or ")
}

// Labels writes a list of label names, leaving out empty and repeated ones.
func Labels(names []string) string {
	var parts []string
	for _, name := range names {
		if name != "" && (!plainName.MatchString(name) || strings.Contains(name, ":")) {
			name = strconv.Quote(name)
		}
		if name != "" && !slices.Contains(parts, name) {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, ",")
}

// Number writes a float without an exponent.
func Number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// Present matches series that have all the labels.
func Present(names ...string) Matchers {
	var all Matchers
	for _, name := range names {
		all = append(all, labels.MustNewMatcher(labels.MatchNotEqual, name, ""))
	}
	return all
}

// Matching matches the values of a label that fit a regular expression, which must be valid.
func Matching(name, pattern string) Matchers {
	return Matchers{labels.MustNewMatcher(labels.MatchRegexp, name, pattern)}
}

// NotMatching is the opposite of Matching.
func NotMatching(name, pattern string) Matchers {
	return Matchers{labels.MustNewMatcher(labels.MatchNotRegexp, name, pattern)}
}

// OneOf matches exactly the given values of a label.
func OneOf(name string, values ...string) Matchers {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	if len(values) == 1 {
		return Matchers{labels.MustNewMatcher(labels.MatchEqual, name, values[0])}
	}
	return Matchers{labels.MustNewMatcher(labels.MatchRegexp, name, alternatives(values))}
}

// NoneOf matches all but the given values of a label.
func NoneOf(name string, values ...string) Matchers {
	inverse, _ := OneOf(name, values...)[0].Inverse() // its pattern has compiled once
	return Matchers{inverse}
}

// Around matches the given values, with or without a port, and perhaps more: a
// long list shrinks to its common prefix so that the query stays short.
func Around(name string, values []string) Matchers {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	pattern := "(" + alternatives(values) + ")(:[0-9]+)?"
	if len(pattern) > 600 {
		first, last := values[0], values[len(values)-1]
		n := 0
		for n < len(first) && n < len(last) && first[n] == last[n] {
			n++
		}
		pattern = alternatives([]string{first[:n]}) + ".*"
	}
	return Matchers{labels.MustNewMatcher(labels.MatchRegexp, name, pattern)}
}

func alternatives(values []string) string {
	parts := make([]string, len(values))
	for i, value := range values {
		parts[i] = regexp.QuoteMeta(strings.ToValidUTF8(value, ""))
	}
	return strings.Join(parts, "|")
}

// Check reports why an expression cannot be compared as a series.
func Check(expr string) error {
	parsed, err := promParser.ParseExpr(expr)
	if err != nil {
		return err
	}
	if parsed.Type() != parser.ValueTypeVector {
		return fmt.Errorf("it gives a %s, and must give an instant vector", parser.DocumentedType(parsed.Type()))
	}
	return nil
}

// Reads returns the selectors through which an expression reads stored series.
func Reads(expr string) ([]string, error) {
	parsed, err := promParser.ParseExpr(expr)
	if err != nil {
		return nil, err
	}
	var selectors []string
	for _, matchers := range parser.ExtractSelectors(parsed) {
		selectors = append(selectors, "{"+Matchers(matchers).String()+"}")
	}
	return selectors, nil
}
