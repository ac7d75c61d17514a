package result

import "testing"

func TestMoneyNamesNoAmountOfZero(t *testing.T) {
	for want, bounds := range map[string][3]float64{
		"a saving of $47 a month ($24 to $69)":                   {-47.1, -68.8, -24.3},
		"a saving of up to $2.90 a month":                        {-1.5, -2.91, 0.004},
		"a saving of up to $45 a month":                          {-20, -45, -0.2},
		"a cost of up to $45 a month":                            {20, -0.2, 45},
		"anything from a saving of $18 to a cost of $25 a month": {2, -18, 25},
		"less than $0.01 a month either way":                     {0.001, -0.002, 0.004},
	} {
		m := Money{PerMonth: bounds[0], Low: bounds[1], High: bounds[2], Currency: "$"}
		m.Parts = []MoneyPart{{PerMonth: m.PerMonth}}
		if got := m.Describe(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Alone, -60.4 + 20.6 would be rounded to -40, and its parts to -60 and 21.
func TestRoundedPartsAddUpAcrossSplits(t *testing.T) {
	half := Money{PerMonth: -19.9, Low: -30, High: -10, Parts: []MoneyPart{{PerMonth: -30.2}, {PerMonth: 10.3}}}
	split := Result{Trade: &Trade{Money: &half}}
	got := TotalTrade([]Result{split, split}).Money.Rounded()
	if got.Parts[0].PerMonth != -60 || got.Parts[1].PerMonth != 21 || got.PerMonth != -39 {
		t.Errorf("got %+v", got)
	}
	if half.Parts[0].PerMonth != -30.2 {
		t.Errorf("adding up changed a split: %+v", half)
	}
}
