package result

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
)

// Prices are what a CPU core and a GiB of memory cost a month.
type Prices struct {
	Core, GiB float64
	Currency  string // a sign or a code, or ""
}

// Money is a Trade at the user's Prices. Low and High bound it, and a saving is negative.
type Money struct {
	PerMonth  float64     `json:"per_month"`
	Low       float64     `json:"low"`
	High      float64     `json:"high"`
	Currency  string      `json:"currency"`
	Omits     string      `json:"omits,omitempty"` // "cpu" or "memory", if that could not be priced
	Text      string      `json:"text"`            // as Describe gives it
	CorePrice float64     `json:"core_price"`
	GiBPrice  float64     `json:"gib_price"`
	Parts     []MoneyPart `json:"parts"` // they add up to PerMonth
}

// MoneyPart is what the change in one resource comes to.
type MoneyPart struct {
	Resource figure.Measure `json:"resource"` // "cpu" or "memory"
	Amount   float64        `json:"amount"`   // cores or GiB; negative if fewer are used
	Price    float64        `json:"price"`    // of one of those, a month
	PerMonth float64        `json:"per_month"`
}

// Name returns the resource's name for people.
func (p MoneyPart) Name() string {
	if p.Resource == figure.CPU {
		return "CPU"
	}
	return "Memory"
}

// plus adds the money of another split. It returns nil unless both count the same parts.
func (m *Money) plus(other *Money) *Money {
	if m == nil || other == nil || m.Omits != other.Omits || len(m.Parts) != len(other.Parts) {
		return nil
	}
	sum := *m
	sum.PerMonth, sum.Low, sum.High = m.PerMonth+other.PerMonth, m.Low+other.Low, m.High+other.High
	sum.Parts = slices.Clone(m.Parts)
	for i, part := range other.Parts {
		sum.Parts[i].Amount += part.Amount
		sum.Parts[i].PerMonth += part.PerMonth
	}
	sum.Text = sum.Describe()
	return &sum
}

// Precision returns the least amount that is worth showing: two digits of the interval's width.
func (m Money) Precision() float64 {
	return max(math.Pow(10, math.Floor(math.Log10(m.High-m.Low))-1), 0.01)
}

// Rounded returns the amounts as they are shown. The total is the sum of the rounded parts.
func (m Money) Rounded() Money {
	unit := m.Precision()
	round := func(v float64) float64 { return math.Round(v/unit) * unit }
	m.Parts = slices.Clone(m.Parts)
	sum := 0.0
	for i := range m.Parts {
		m.Parts[i].PerMonth = round(m.Parts[i].PerMonth)
		sum += m.Parts[i].PerMonth
	}
	m.Low, m.High = round(m.Low), round(m.High)
	m.PerMonth = min(max(round(sum), m.Low), m.High)
	return m
}

// Amount formats the size of a rounded amount.
func (m Money) Amount(v float64) string {
	return format.Money(math.Abs(v), m.Precision() < 1, m.Currency)
}

// Price formats a price with the cents that it has.
func (m Money) Price(v float64) string { return format.Money(v, v != math.Round(v), m.Currency) }

// Describe says what the money comes to: "a saving of $120 a month ($90 to $150)". It names no amount of zero.
func (m Money) Describe() string {
	r := m.Rounded()
	mean, low, high := m.Amount(r.PerMonth), m.Amount(r.Low), m.Amount(r.High)
	var text string
	switch {
	case r.Low == 0 && r.High == 0:
		text = "less than " + m.Amount(m.Precision()) + " a month either way"
	case r.High < 0:
		text = fmt.Sprintf("a saving of %s a month (%s to %s)", mean, high, low)
	case r.Low > 0:
		text = fmt.Sprintf("a cost of %s a month (%s to %s)", mean, low, high)
	case r.High == 0:
		text = "a saving of up to " + low + " a month"
	case r.Low == 0:
		text = "a cost of up to " + high + " a month"
	default:
		text = fmt.Sprintf("anything from a saving of %s to a cost of %s a month", low, high)
	}
	if m.Omits != "" {
		text += ", not counting " + strings.Replace(m.Omits, "cpu", "CPU", 1)
	}
	return text
}
