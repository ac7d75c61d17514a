package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
)

// start measures the first frame against servers in trouble, and the demo's first numbers.
func (b *bench) start(ctx context.Context) error {
	released := make(chan struct{})
	hanging := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-released }))
	defer hanging.Close()
	defer close(released)
	stopped := httptest.NewServer(http.NotFoundHandler())
	stopped.Close()

	for _, c := range []struct {
		figure, source string
		until          milestone
		limit          float64
	}{
		{"First frame, server hangs", hanging.URL, firstFrame, 0.3},
		{"First frame, server down", stopped.URL, firstFrame, 0.3},
		{"First numbers, demo", "demo", firstNumbers, 1},
	} {
		const runs = 5
		var loads []load
		for range runs {
			l, err := b.timeOpening(ctx, c.source, c.until)
			if err != nil {
				return err
			}
			loads = append(loads, l)
		}
		slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.elapsed, b.elapsed) })
		median := loads[runs/2]
		b.add(c.figure, inSeconds, median.elapsed.Seconds(), c.limit,
			fmt.Sprintf("%s; median of %d, slowest %s", cpuDetail(median.cpu), runs, inSeconds(loads[runs-1].elapsed.Seconds())))
	}
	return nil
}

// timeOpening runs the dashboard on a source until it shows something.
func (b *bench) timeOpening(ctx context.Context, source string, until milestone) (l load, err error) {
	t, err := b.open(ctx, b.binary, source)
	if err != nil {
		return l, err
	}
	defer t.close()
	l.elapsed, l.usage, err = t.measure(until)
	return l, err
}
