package fleet

import "testing"

func TestSameCounters(t *testing.T) {
	// host serves 100 requests a step, having served some before.
	host := func(before, seconds float64) *Host {
		h := &Host{Signals: map[Signal]*Series{Lifetime: {}, TotalSeconds: {}}}
		for step := range int64(10) {
			h.Signals[Lifetime].Set(step, before+100*float64(step))
			h.Signals[TotalSeconds].Set(step, seconds)
		}
		return h
	}
	for name, c := range map[string]struct {
		other          *Host
		byWorker, same bool
	}{
		"scraped at the same moment":     {host(1000, 5), false, true},
		"scraped most of a step later":   {host(1090, 5.01), false, true},
		"scraped most of a step earlier": {host(910, 5.01), false, true},
		"over a step ahead":              {host(1110, 5), false, false},
		"over a step behind":             {host(890, 5), false, false},
		"as many requests, and quicker":  {host(1000, 4.5), false, false},
		"workers that are close":         {host(1010, 5), true, false},
		"workers that are equal":         {host(1000, 5), true, true},
	} {
		s := &Snapshot{ByWorker: c.byWorker}
		if got := s.SameCounters(host(1000, 5), c.other, Between(7, 10)); got != c.same {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
