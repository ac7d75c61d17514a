package config

import (
	"math"
	"testing"
)

func TestPrices(t *testing.T) {
	for text, want := range map[string]price{
		"30": {30, ""}, " $30 ": {30, "$"}, "27.50 EUR": {27.5, "EUR"}, "CHF 12": {12, "CHF"}, "9€": {9, "€"},
		"R$ 5/month": {5, "R$"}, "¥4,500": {4500, "¥"}, "$0.04/h": {29.2, "$"}, ".01 USD per hour": {7.3, "USD"}, "0": {},
	} {
		got, err := parsePrice(text)
		if err != nil || got.currency != want.currency || math.Abs(got.monthly-want.monthly) > 1e-9 {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "$", "-3", "27,50", "0,045", "$3 EUR", "1e9", "NaN", "3/day", "30k", "<b>3"} {
		if got, err := parsePrice(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
	for _, p := range []Preferences{{CorePrice: "3"}, {GiBPrice: "3"}, {CorePrice: "$3", GiBPrice: "1 EUR"}} {
		if got, err := p.Prices(); err == nil {
			t.Errorf("%v gave %v", p, got)
		}
	}
}
