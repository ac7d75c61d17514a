package present

import (
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
)

var resources = map[figure.Measure]string{figure.CPU: "CPU", figure.Memory: "memory"}

// Money says what a trade comes to: "a saving of $120 a month ($90 to $150)".
func Money(m estimate.Money, currency string) string {
	// Two digits of the interval's width are all that it supports.
	unit := max(math.Pow(10, math.Floor(math.Log10(m.High-m.Low))-1), 0.01)
	spell := func(v float64) string { return amountOf(math.Round(math.Abs(v)/unit)*unit, unit < 1, currency) }
	var text string
	switch {
	case m.High < 0:
		text = fmt.Sprintf("a saving of %s a month (%s to %s)", spell(m.Amount), spell(m.High), spell(m.Low))
	case m.Low > 0:
		text = fmt.Sprintf("a cost of %s a month (%s to %s)", spell(m.Amount), spell(m.Low), spell(m.High))
	default:
		text = fmt.Sprintf("anything from a saving of %s to a cost of %s a month", spell(m.Low), spell(m.High))
	}
	if m.Omits != "" {
		text += ", with " + resources[m.Omits] + " left out"
	}
	return text
}

// amountOf puts a currency's sign before an amount, and its code after.
func amountOf(v float64, cents bool, currency string) string {
	digits, fraction := strconv.FormatFloat(v, 'f', 0, 64), ""
	if cents {
		digits = strconv.FormatFloat(v, 'f', 2, 64)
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
