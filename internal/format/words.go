package format

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"jitdash/internal/compare/figure"
)

// Percent formats the size of a share as a whole percentage, without its sign: "17%".
func Percent(share float64) string { return Value(math.Abs(share)*100, figure.Count) + "%" }

// Rate formats a share to three significant digits: "0.25%".
func Rate(share float64) string { return Value(share, figure.Ratio) }

// Setting formats a share that the user chose, with all its digits: "2.5%".
func Setting(share float64) string { return fmt.Sprintf("%.4g%%", share*100) }

// Clock formats a time of day in a zone, or in UTC if that is nil: "14:05 UTC".
func Clock(t time.Time, zone *time.Location) string {
	return t.In(cmp.Or(zone, time.UTC)).Format("15:04 MST")
}

// Roughly formats a forecast with no more precision than it has.
func Roughly(d time.Duration) string {
	switch {
	case d >= 90*time.Minute:
		d = d.Round(time.Hour)
	case d >= 15*time.Minute:
		d = d.Round(5 * time.Minute)
	case d >= time.Minute:
		d = d.Round(time.Minute)
	}
	return Duration(d)
}

// Some lists the first few hosts or routes: "a, b, c and 2 more".
func Some(names []string) string {
	const most = 3
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// List joins phrases as prose does: "a, b and c".
func List(phrases []string) string {
	if last := len(phrases) - 1; last > 0 {
		return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
	}
	return strings.Join(phrases, "")
}

// Bucket says where the requests of a histogram bucket lie: "between 100ms and 250ms".
func Bucket(lower, upper float64) string {
	switch {
	case lower <= 0:
		return "under " + Value(upper, figure.Seconds)
	case math.IsInf(upper, 0):
		return "over " + Value(lower, figure.Seconds)
	}
	return "between " + Value(lower, figure.Seconds) + " and " + Value(upper, figure.Seconds)
}

// Money formats an amount with a currency's sign before it, or its code after: "$1,200", "9.50 EUR".
func Money(amount float64, cents bool, currency string) string {
	digits, fraction := strconv.FormatFloat(amount, 'f', 0, 64), ""
	if cents {
		digits = strconv.FormatFloat(amount, 'f', 2, 64)
		digits, fraction = digits[:len(digits)-3], digits[len(digits)-3:]
	}
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if last, _ := utf8.DecodeLastRuneInString(currency); unicode.IsLetter(last) {
		return digits + fraction + " " + currency
	}
	return currency + digits + fraction
}

// PercentCovered formats a share of the traffic, rounded down so that a part never reads as 100%.
func PercentCovered(share float64) string { return Percent(math.Floor(share*100+1e-6) / 100) }
