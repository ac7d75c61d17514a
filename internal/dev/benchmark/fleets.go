package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"jitdash/internal/format"
)

const (
	refreshEvery     = 15 * time.Second
	refreshesPerHour = float64(time.Hour / refreshEvery)
)

// work is what a server was made to do.
type work struct{ samples, bytes float64 }

// usual watches the usual fleet, and holds the server's work against a plain poller's.
func (b *bench) usual(ctx context.Context) error {
	return b.onFleet(ctx, usualFleet, b.prometheus, func(s *session) error { return b.watchUsual(ctx, s) })
}

func (b *bench) watchUsual(ctx context.Context, s *session) error {
	if err := s.awaitQuiet(); err != nil {
		return err
	}
	opening, _, err := s.workSince(ctx, s.samplesBefore)
	if err != nil {
		return err
	}
	if err := b.measureWatching(s); err != nil {
		return err
	}
	watching, calls, err := s.workSince(ctx, s.samplesBefore+opening.samples)
	if err != nil {
		return err
	}
	if err := b.addTotals(s, calls, 45*mib); err != nil {
		return err
	}
	b.add("Requests a minute, "+s.name, inCount, float64(len(calls))/b.watch.Minutes(), 25, "while watching")

	s.close()
	plain, err := s.pollPlainly(ctx, largestRefresh(calls), usualFleet.history)
	if err != nil {
		return fmt.Errorf("the plain poller: %w", err)
	}
	b.addShare("Samples read", inCount, opening.samples, watching.samples, plain.samples, 1.0/400)
	b.addShare("Reply bytes", inBytes, opening.bytes, watching.bytes, plain.bytes, noLimit)
	return nil
}

func (b *bench) measureWatching(s *session) error {
	before, err := s.usage()
	if err != nil {
		return err
	}
	written := s.bytes
	if err := s.idle(b.watch); err != nil {
		return err
	}
	after, err := s.usage()
	if err != nil {
		return err
	}
	over, cores := "over "+format.Duration(b.watch), float64(after.cpu-before.cpu)/float64(b.watch)
	b.add("CPU while watching, "+s.name, inPercent, cores, 0.005, "of a core, "+over)
	b.add("Terminal output a minute, "+s.name, inKB, float64(s.bytes-written)/b.watch.Minutes(), 15_000, over)
	return nil
}

func (b *bench) addShare(figure string, spell unit, opening, watching, plainRefresh, firstLimit float64) {
	hourly, plain := watching/b.watch.Hours(), plainRefresh*refreshesPerHour
	b.add(figure+" an hour, of a plain poller's", inFraction, hourly/plain, 0.001, spell(hourly)+" against "+spell(plain))
	first := opening + hourly
	b.add(figure+" in the first hour, with the history", inFraction, first/plain, firstLimit, spell(first))
}

// workSince returns the calls since they were last taken and their work, given the samples read before them.
func (s *session) workSince(ctx context.Context, samplesBefore float64) (work, []call, error) {
	samples, err := s.server.samplesRead(ctx)
	calls := s.proxy.take()
	return work{samples - samplesBefore, replyBytes(calls)}, calls, err
}

// pollPlainly sends each of a refresh's range queries once over the whole window,
// as a dashboard that keeps nothing would.
func (s *session) pollPlainly(ctx context.Context, refresh []call, window time.Duration) (work, error) {
	before, _, err := s.workSince(ctx, 0)
	if err != nil {
		return work{}, err
	}
	end := time.Now().Truncate(time.Minute) // whichever steps the refresh read
	sent := map[string]bool{}
	for _, c := range refresh {
		if !strings.HasSuffix(c.path, "query_range") || sent[c.form.Get("query")] {
			continue
		}
		if strings.Contains(c.form.Get("query"), "label_replace(sum(count_over_time(") {
			continue // it reads everything anyway, and so need not count samples to find late ones
		}
		sent[c.form.Get("query")] = true
		form := maps.Clone(c.form)
		form.Del("timeout")
		form.Set("start", strconv.FormatInt(end.Add(-window).Unix(), 10))
		form.Set("end", strconv.FormatInt(end.Unix(), 10))
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.proxy.URL+c.path+"?"+form.Encode(), nil)
		if err == nil {
			_, err = send(request)
		}
		if err != nil {
			return work{}, err
		}
	}
	if len(sent) == 0 {
		return work{}, errors.New("the refresh had no range query")
	}
	plain, _, err := s.workSince(ctx, before.samples)
	return plain, err
}

// tenfold shows how the cost of a day's window grows with the number of series.
func (b *bench) tenfold(ctx context.Context) error {
	peak := func(s *session) error {
		used, err := s.usage()
		b.add("Peak RSS, "+s.name, inBytes, used.peak, noLimit, "until the verdict")
		return err
	}
	if err := b.onFleet(ctx, tenfoldFleet, b.prometheus, peak); err != nil {
		return err
	}
	small, measured := b.loads[usualFleet.name]
	if !measured {
		return nil
	}
	big := b.loads[tenfoldFleet.name]
	series := inTimes(float64(big.series)/float64(small.series)) + " the series"
	b.add("Time to the whole window, tenfold over usual", inTimes, float64(big.elapsed)/float64(small.elapsed), 10, series)
	b.add("Own CPU for it, tenfold over usual", inTimes, float64(big.cpu)/float64(small.cpu), 10, series)
	b.add("Peak RSS for it, tenfold over usual", inTimes, big.peak/small.peak, 10, series)
	return nil
}

func (b *bench) victoria(ctx context.Context) error {
	f := largeFleet
	f.name += " on VictoriaMetrics"
	return b.onFleet(ctx, f, b.victoriaMetrics, func(s *session) error {
		calls, err := s.refreshOnce()
		if err != nil {
			return err
		}
		return b.addTotals(s, calls, 150*mib)
	})
}

// everyScreen visits every screen, moves, sorts and opens a detail. Each key changes the frame.
var everyScreen = strings.Split("2 j \r \x7f k S S p 3 j \r \x7f k 4 5 6 1 j \r \x7f k t", " ")

// large presses keys for a little over a minute, so that a new step arrives meanwhile.
func (b *bench) large(ctx context.Context) error {
	return b.onFleet(ctx, largeFleet, b.prometheus, b.pressKeys)
}

func (b *bench) pressKeys(s *session) error {
	if err := s.awaitQuiet(); err != nil {
		return err
	}
	s.proxy.take()

	var all, refreshing []float64
	for i, end := 0, time.Now().Add(65*time.Second); time.Now().Before(end); i++ {
		active, _ := s.proxy.inFlight()
		took, err := s.press(everyScreen[i%len(everyScreen)])
		if err != nil {
			return err
		}
		all = append(all, took.Seconds())
		if active > 0 {
			refreshing = append(refreshing, took.Seconds())
		}
		if err := s.idle(40 * time.Millisecond); err != nil { // a held key repeats about this fast
			return err
		}
	}
	if len(refreshing) == 0 {
		return errors.New("no key was pressed during a refresh")
	}
	b.addKeys("Key to frame, p99, large", all)
	b.addKeys("Key to frame during a refresh, p99, large", refreshing)
	return b.addTotals(s, s.proxy.take(), 150*mib)
}

func (b *bench) addKeys(figure string, seconds []float64) {
	slices.Sort(seconds)
	median, p99 := stat.Quantile(0.5, stat.Empirical, seconds, nil), stat.Quantile(0.99, stat.Empirical, seconds, nil)
	b.add(figure, inSeconds, p99, 0.016, fmt.Sprintf("median %s, %d keys", inSeconds(median), len(seconds)))
}
