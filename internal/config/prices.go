package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"jitdash/model"
)

// Price is what something costs a month, or an hour if it says so: "$30", "27.50 EUR", "$0.04/h".
type Price string

type price struct {
	monthly  float64
	currency string
}

// hoursInMonth is a twelfth of a year, as cloud providers count it.
const hoursInMonth = 730

var priceForm = regexp.MustCompile(`^(\p{Lu}{0,2}\p{Sc}|\pL{1,3})?\s*` + // $, US$, EUR
	`(\d{1,9}(?:\.\d+)?|\.\d+|[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?)\s*(\p{Sc}|\pL{3}|kr|zł|円)?` +
	`\s*(?i:(?:/|per |an? )\s*(?:(h|hr|hour)|mo|month))?$`)

func parsePrice(text string) (price, error) {
	parts := priceForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil || parts[1] != "" && parts[3] != "" {
		return price{}, fmt.Errorf("%q is not a price: write 30, '$30' or '27.50 EUR' for a month, "+
			"or '$0.04/h', with a point before any decimals", text)
	}
	amount, err := strconv.ParseFloat(strings.ReplaceAll(parts[2], ",", ""), 64)
	if parts[4] != "" {
		amount *= hoursInMonth
	}
	return price{amount, parts[1] + parts[3]}, err
}

// UnmarshalText checks and keeps the text.
func (p *Price) UnmarshalText(text []byte) error { return keep(p, text, parsePrice) }

// Prices returns the prices, or nil if none was given.
func (p Preferences) Prices() (*model.Prices, error) {
	core, gib := valueOr(p.CorePrice, price{}, parsePrice), valueOr(p.GiBPrice, price{}, parsePrice)
	switch {
	case p.CorePrice == "" && p.GiBPrice == "":
		return nil, nil
	case p.CorePrice == "" || p.GiBPrice == "":
		return nil, errors.New("give both --core-price and --gib-price; write 0 for one that costs you nothing")
	case core.currency != "" && gib.currency != "" && !strings.EqualFold(core.currency, gib.currency):
		return nil, fmt.Errorf("--core-price is in %s and --gib-price in %s: use one currency", core.currency, gib.currency)
	}
	return &model.Prices{Core: core.monthly, GiB: gib.monthly, Currency: cmp.Or(core.currency, gib.currency)}, nil
}
