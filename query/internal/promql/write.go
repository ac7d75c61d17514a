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

// Counter holds the expressions for a counter's value at the end of a step, at its start, and at its highest.
type Counter struct{ now, before, peak string }

// NewCounter bridges gaps that are shorter than memory. Read makes a number of a sample.
func NewCounter(series string, read func(string) string, step, memory time.Duration) Counter {
	earlier := fmt.Sprintf("last_over_time(%s[%s] offset %s)", series, model.Duration(memory), model.Duration(step))
	return Counter{read(Last(series, memory)), read(earlier), read(Over("max_over_time", series, step))}
}

// Increase writes the exact rise in a step. Unlike increase(), it counts whole events, and
// with withFirstValue also those with which a series first appears.
func (c Counter) Increase(withFirstValue bool) string {
	otherwise := c.now
	if !withFirstValue {
		otherwise += " and " + c.before
	}
	return fmt.Sprintf("(%s - %s >= 0 or %s)", c.now, c.before, otherwise)
}

// FirstValues writes the value with which each series first appears.
func (c Counter) FirstValues() string { return fmt.Sprintf("(%s unless %s)", c.now, c.before) }

// AcrossReset writes the rise in a step in which the counter rose and was then reset, which Increase misses.
func (c Counter) AcrossReset() string {
	return fmt.Sprintf("(%s - %s > 0) + (%s < %s)", c.peak, c.before, c.now, c.peak)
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
	if len(values) > 0 && slices.Min(values) == slices.Max(values) {
		return Matchers{labels.MustNewMatcher(labels.MatchEqual, name, values[0])}
	}
	return Matching(name, Alternatives(values...))
}

// NoneOf matches all but the given values of a label.
func NoneOf(name string, values ...string) Matchers {
	inverse, _ := OneOf(name, values...)[0].Inverse() // its pattern has compiled once
	return Matchers{inverse}
}

// Around matches the given values, with or without a port, and perhaps more: a
// long list shrinks to its common prefix so that the query stays short.
func Around(name string, values []string) Matchers {
	pattern := "(" + Alternatives(values...) + ")(:[0-9]+)?"
	if len(pattern) > 600 {
		first, last := slices.Min(values), slices.Max(values)
		n := 0
		for n < len(first) && n < len(last) && first[n] == last[n] {
			n++
		}
		pattern = Alternatives(first[:n]) + ".*"
	}
	return Matching(name, pattern)
}

// Alternatives writes a pattern that matches exactly the given values.
func Alternatives(values ...string) string {
	var parts []string
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		parts = append(parts, regexp.QuoteMeta(strings.ToValidUTF8(value, "")))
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
