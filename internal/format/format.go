// Package format turns numbers and label values into text for people, the same way in
// verdicts, on screen and in reports. All of its output is ASCII, label values apart.
package format

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"jitdash/internal/compare/figure"
)

// Missing stands for a figure that is not known.
const Missing = "-"

// Value formats a figure to three significant digits in one of the report's units.
func Value(v float64, unit figure.Unit) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Missing
	}
	switch unit {
	case figure.Seconds:
		if size := math.Abs(v); size >= 0.9995 {
			return scaled(v) + "s"
		} else if size >= 0.0009995 || v == 0 {
			return digits(v*1e3) + "ms"
		}
		return digits(v*1e6) + "us"
	case figure.Bytes:
		return Bytes(v)
	case figure.Ratio:
		return digits(v*100) + "%"
	case figure.PerSecond:
		return scaled(v) + "/s"
	case figure.Count:
		if math.Abs(v) < 1e5 {
			return strconv.FormatFloat(math.Round(v), 'f', 0, 64)
		}
	}
	return scaled(v)
}

// Bytes formats a size in binary units.
func Bytes(v float64) string {
	if math.IsNaN(v) || math.IsInf(v, 0) {
		return Missing
	}
	if math.Abs(v) < 999.5 {
		return fmt.Sprintf("%.0fB", v)
	}
	for _, unit := range []string{"KiB", "MiB", "GiB", "TiB"} {
		v /= 1024
		if math.Abs(v) < 999.5 {
			return digits(v) + unit
		}
	}
	return scaled(v/1024) + "PiB"
}

// Change formats a relative change with its sign. It has a decimal only if the
// interval [low, high] is narrow enough to support one.
func Change(change, low, high float64) string {
	if math.IsNaN(change) || math.IsInf(change, 0) {
		return Missing
	}
	if change >= 9.995 {
		return "x" + scaled(change+1)
	}
	decimals := 0
	if high-low <= 0.2 {
		decimals = 1
	}
	text := strconv.FormatFloat(math.Abs(change)*100, 'f', decimals, 64)
	switch {
	case strings.Trim(text, "0.") == "":
		return text + "%"
	case change < 0:
		return "-" + text + "%"
	}
	return "+" + text + "%"
}

// Interval formats the bounds of a change: "-21.0% to -13.2%".
func Interval(low, high float64) string {
	from, to := Change(low, low, high), Change(high, low, high)
	if from == Missing || to == Missing {
		return Missing
	}
	return from + " to " + to
}

// Duration formats a length of time in its two largest units: "45s", "2m10s", "3h12m".
func Duration(d time.Duration) string {
	seconds := int64(d.Abs().Round(time.Second) / time.Second)
	pair := func(large, small int64, largeUnit, smallUnit string) string {
		if small == 0 {
			return fmt.Sprint(large, largeUnit)
		}
		return fmt.Sprintf("%d%s%d%s", large, largeUnit, small, smallUnit)
	}
	switch {
	case seconds < 60:
		return pair(seconds, 0, "s", "")
	case seconds < 3600:
		return pair(seconds/60, seconds%60, "m", "s")
	case seconds < 48*3600:
		return pair(seconds/3600, seconds%3600/60, "h", "m")
	}
	return pair(seconds/86400, seconds%86400/3600, "d", "h")
}

// Count formats a number of things: "1 host", "3 hosts".
func Count(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return strconv.Itoa(n) + " " + plural
}

// Split formats a result's split: "cluster=free", or "" without one.
func Split(split map[string]string) string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(split)) {
		pairs = append(pairs, label+"="+split[label])
	}
	return strings.Join(pairs, ",")
}

// Plain makes text from a server safe for a terminal: control characters, line
// breaks, direction overrides and invalid UTF-8 each become a question mark.
func Plain(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == unicode.ReplacementChar {
			return '?'
		}
		return r
	}, text)
}

func scaled(v float64) string {
	for _, suffix := range []string{"", "k", "M", "G", "T"} {
		if math.Abs(v) < 999.5 {
			return digits(v) + suffix
		}
		v /= 1000
	}
	return fmt.Sprintf("%.1e", v*1e15)
}

func digits(v float64) string {
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 99.95:
		return fmt.Sprintf("%.0f", v)
	case size >= 9.995:
		return fmt.Sprintf("%.1f", v)
	case size >= 0.09995:
		return fmt.Sprintf("%.2f", v)
	case size >= 0.0005:
		return fmt.Sprintf("%.3f", v)
	}
	return fmt.Sprintf("%.0e", v)
}
