package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/model"
)

// inMoney says what the splits of one candidate come to, with all that this assumes. It is "" without prices.
func inMoney(results []model.Result) string {
	t := result.TotalTrade(results)
	m := t.Money
	if m == nil && t.Unpriced == nil {
		return ""
	}
	if m == nil {
		return "No sum of money can be given. " + strings.Join(t.Unpriced, ". ") + "."
	}
	bill := "changes"
	if m.High < 0 {
		bill = "falls"
	}
	return fmt.Sprintf("That is %s. It assumes %s a core and %s a GiB a month, and %s. "+
		"The bill %s only if the fleet is resized.",
		m.Describe(), m.Price(m.CorePrice), m.Price(m.GiBPrice), traffic(t, results[0]), bill)
}

// traffic gives the load that a trade assumes: "172 requests a second on 8 hosts".
func traffic(t model.Trade, of model.Result) string {
	rate := strings.TrimSuffix(value(t.RequestsPerSecond, figure.PerSecond), "/s")
	return rate + " " + workOf(of) + " a second on " + format.Count(t.Hosts, "host", "hosts")
}

// A bill is the trade of one candidate in all its splits, or that of its jobs.
type bill struct {
	model.Trade
	of model.Result // the first of those
}

// billsOf returns the trades that have a price, that of the opening first.
func billsOf(report model.Report) (bills []bill) {
	others := where(report.All(), func(r model.Result) bool { return r.Arm == "" || r.Beside })
	results := slices.Concat(report.Arms(), others)
	results = where(results, func(r model.Result) bool { return r.Verdict.State != model.Unknown })
	for _, same := range grouped(results, func(a, b model.Result) bool { return a.Arm == b.Arm && a.Beside == b.Beside }) {
		if total := result.TotalTrade(same); total.Money != nil {
			bills = append(bills, bill{total, same[0]})
		}
	}
	return bills
}

// money shows how each sum comes about.
func money(l layout, bills []bill) {
	for _, b := range bills {
		m, shown := b.Money, b.Money.Rounded()
		signed := func(v float64) string {
			if v == 0 {
				return "under " + m.Amount(m.Precision())
			}
			return sign(v) + m.Amount(v)
		}
		var rows [][]string
		for _, part := range shown.Parts {
			unit := map[figure.Measure]string{figure.CPU: " cores", figure.Memory: " GiB"}[part.Resource]
			amount := sign(part.Amount) + value(model.Number(math.Abs(part.Amount)), figure.Cores) + unit
			rows = append(rows, []string{part.Name(), amount, m.Price(part.Price), signed(part.PerMonth)})
		}
		rows = append(rows, []string{"Total", "", "", signed(shown.PerMonth)})
		lead := "With"
		if b.of.Beside {
			lead = "Besides, for the background jobs, with"
		}
		l.paragraph(fmt.Sprintf("%s %s everywhere, at %s:", lead, b.of.Wording().Subject, traffic(b.Trade, b.of)))
		l.table([]column{{name: "Part"}, number("Change"), number("Price"), leading("A month")}, rows)
		remarks := slices.Concat([]string{
			"The total's confidence interval is " + signed(shown.Low) + " to " + signed(shown.High),
			"Amounts are rounded to " + m.Amount(m.Precision()),
		}, b.Unpriced)
		l.paragraph(strings.Join(remarks, ". ") + ".")
	}
}

func sign(v float64) string {
	if v < 0 {
		return "-"
	}
	return "+"
}
