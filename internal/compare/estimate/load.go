package estimate

import (
	"maps"
	"math"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/compare/stats"
)

// Tally counts one server's responses under load. It stays small however long the load lasts.
type Tally struct {
	Seconds float64 // for which the server was loaded

	worked, failed int
	times          map[int]int // responses by the logarithm of their time, in hundredths
}

// Add counts a response, and its time if it worked and is to be timed.
func (t *Tally) Add(worked bool, seconds float64, timed bool) {
	if !worked {
		t.failed++
		return
	}
	t.worked++
	if t.times == nil {
		t.times = map[int]int{}
	}
	if timed {
		t.times[int(math.Round(100*math.Log(seconds)))]++
	}
}

// UnderLoad compares groups of servers with the first. The spread is what is assumed between like servers.
func UnderLoad(inFlight int, names []string, groups [][]Tally, spread float64) *result.Load {
	load, levels := &result.Load{InFlight: inFlight}, make([][]stats.Host, len(groups))
	for g, tallies := range groups {
		group, times := result.LoadGroup{Name: names[g]}, map[int]int{}
		for _, t := range tallies {
			group.Requests, group.Failed = group.Requests+t.worked+t.failed, group.Failed+t.failed
			levels[g] = append(levels[g], stats.Host{Level: math.Log(float64(t.worked) / t.Seconds), Weight: 1})
			for time, count := range t.times {
				times[time] += count
			}
		}
		change, margin := math.NaN(), math.NaN()
		if g > 0 {
			alpha := 0.05 / float64(len(groups)-1)
			change = stats.MeanLevel(levels[g]) - stats.MeanLevel(levels[0])
			margin = stats.HostSpread(levels[0], levels[g]).Margin(stats.Assumed(spread), alpha, nil)
		}
		group.Throughput = result.NumberOf(math.Exp(stats.MeanLevel(levels[g])))
		group.Change = result.NumberOf(math.Expm1(change))
		group.Low, group.High = result.NumberOf(math.Expm1(change-margin)), result.NumberOf(math.Expm1(change+margin))
		group.Mean, group.P50, group.P99 = responseTimes(times)
		load.Groups = append(load.Groups, group)
	}
	return load
}

func responseTimes(times map[int]int) (mean, p50, p99 result.Number) {
	var count, sum, below float64
	for time, n := range times {
		count, sum = count+float64(n), sum+float64(n)*math.Exp(float64(time)/100)
	}
	p50, p99 = result.Missing, result.Missing
	for _, time := range slices.Sorted(maps.Keys(times)) {
		seconds := result.Number(math.Exp(float64(time) / 100))
		if below < 0.5*count {
			p50 = seconds
		}
		if below < 0.99*count && count >= 100 {
			p99 = seconds
		}
		below += float64(times[time])
	}
	return result.NumberOf(sum / count), p50, p99
}
