package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"jitdash/internal/fleet"
	"jitdash/query/internal/promapi"
)

const (
	// slicePoints is the size of reply to aim for. It bounds the memory of loading history.
	slicePoints = 50_000
	// maxSpells is how many warm-ups one query leaves out before its text grows too long.
	maxSpells = 8
)

// cost is what the heaviest query of a fetch took.
type cost struct {
	pointsPerStep float64
	elapsed       time.Duration
}

// fetch reads the early series over one stretch, and then the others over another,
// since these need to know the hosts and when each was warming up.
func (p *Poller) fetch(ctx context.Context, depth depth, hosts, routes stretch) error {
	p.fetches++
	wanted := func(terms []term) []term {
		return slices.DeleteFunc(terms, func(t term) bool { return depth == essentials && t.batch.optional })
	}
	var heaviest cost
	doubts, err := p.run(ctx, wanted(p.earlyTerms(hosts)), true, hosts, &heaviest)
	if err == nil {
		p.settleErrors(hosts)
		p.findStarts()
	}
	for pending := []stretch{routes}; err == nil && depth > hostsOnly && len(pending) > 0; {
		next, more := pending[0], []doubt(nil)
		if middle := (next.from + next.to) / 2; next.to-next.from > 2*reread && p.spells(next) > maxSpells {
			pending = append(pending[1:], stretch{next.from, middle}, stretch{middle, next.to})
			continue
		}
		more, err = p.run(ctx, wanted(p.lateTerms(next, next)), false, next, &heaviest)
		pending, doubts = pending[1:], append(doubts, more...)
	}
	if promapi.Is(err, promapi.Timeout) {
		p.slice = max(p.slice/4, reread+1)
	}
	if err != nil {
		return err
	}
	p.replaceDoubts(hosts, doubts) // any routes of this stretch were read too
	if routes.to-routes.from >= p.slice {
		bySize := max(slicePoints/max(heaviest.pointsPerStep, 1), p.plan.leastSlice())
		byTime := float64(p.slice) * p.plan.client.api.Timeout().Seconds() / 2 / max(heaviest.elapsed.Seconds(), 1e-3)
		p.slice = max(int64(min(bySize, byTime, 8*float64(p.slice), 1440)), firstSlice/2)
	}
	return p.checkRoutes()
}

func (p *Poller) checkRoutes() (err error) {
	p.eachGroup(func(g *fleet.Group) {
		if len(g.Routes) > maxRoutes {
			err = p.plan.app.tooManyRoutes(len(g.Routes))
		}
	})
	return err
}

func (p *Poller) spells(when stretch) int {
	most := 0
	for side := range p.plan.sides {
		most = max(most, len(p.warmingHosts(side, when, summaryWindow)))
	}
	return most
}

func (p *Poller) earlyTerms(when stretch) []term {
	var terms []term
	for side := range p.plan.sides {
		terms = append(terms, p.hostTerms(side)...)
	}
	return append(terms, p.signalTerms(true, when)...)
}

// lateTerms returns the terms for a stretch, which leave out the warm-ups within masked.
func (p *Poller) lateTerms(when, masked stretch) []term {
	var terms []term
	for side := range p.plan.sides {
		terms = slices.Concat(terms, p.routeTerms(side, masked), p.extraTerms(side))
	}
	return append(terms, p.signalTerms(false, when)...)
}

// run sends the terms, a query to a batch, and stores their answers in place of
// what the stretch held. If a needed query fails it stores nothing.
func (p *Poller) run(ctx context.Context, terms []term, early bool, when stretch, heaviest *cost) ([]doubt, error) {
	if when.empty() {
		return nil, nil
	}
	var batches []batch
	members := map[batch][]int{}
	for i, t := range terms {
		if members[t.batch] == nil {
			batches = append(batches, t.batch)
		}
		members[t.batch] = append(members[t.batch], i)
	}
	var doubts []doubt
	var mu sync.Mutex
	replies := make([][]promapi.Series, len(terms))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlight)
	for _, b := range batches {
		group.Go(func() error {
			exprs := make([]string, len(members[b]))
			for i, member := range members[b] {
				exprs[i] = terms[member].expr
			}
			began := time.Now()
			a, err := p.plan.client.union(ctx, exprs, p.plan.evaluations(when))
			if err != nil && (!b.optional || isFault(err)) {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			heaviest.elapsed = max(heaviest.elapsed, time.Since(began))
			if err != nil {
				summary, _, _ := strings.Cut(err.Error(), "\n")
				doubts = append(doubts, doubt{when, fmt.Sprintf("The %s are incomplete: %s", b.name, summary), true})
				return nil
			}
			if a.partial != "" {
				doubts = append(doubts, doubt{when, partialError(a.partial).Error(), b.optional})
			}
			for i, member := range members[b] {
				replies[member] = a.series[i]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	p.clear(early, when)
	points := 0
	for i, t := range terms {
		for _, series := range replies[i] {
			points += p.admit(&series, when)
			t.store(series)
		}
	}
	p.alignNative()
	heaviest.pointsPerStep = max(heaviest.pointsPerStep, float64(points)/float64(when.to-when.from))
	return doubts, nil
}

// admit drops the points that were not asked for and those that are no number.
// It returns how many are left.
func (p *Poller) admit(series *promapi.Series, when stretch) int {
	outside := func(ms int64) bool { return p.stepOf(ms) < when.from || p.stepOf(ms) >= when.to }
	series.Points = slices.DeleteFunc(series.Points, func(point promapi.Point) bool {
		return outside(point.Time) || math.IsNaN(point.Value) || math.IsInf(point.Value, 0)
	})
	series.Histograms = slices.DeleteFunc(series.Histograms, func(h promapi.Histogram) bool { return outside(h.Time) })
	points := len(series.Points)
	for _, h := range series.Histograms {
		points += len(h.Buckets)
	}
	return points
}

// isFault reports whether an error says that the server is in trouble, and not just one query.
func isFault(err error) bool {
	return !promapi.Is(err, promapi.Failed) && !promapi.Is(err, promapi.Invalid) && !promapi.Is(err, promapi.TooLarge) && !promapi.Is(err, promapi.Timeout)
}
