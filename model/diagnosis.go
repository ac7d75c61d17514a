package model

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"jitdash/internal/format"
	"jitdash/internal/stats"
)

const (
	leakBytes = 15 << 20 // an hour, at the least
	leakShare = 0.004    // of the host's memory an hour, at the least
	nearLimit = 0.85
	soonFull  = 6 * time.Hour
	slowHost  = 0.15 // above its group's median, at the least
)

// diagnose sets each host of a group against the others, and names what stands out.
func (a *analysis) diagnose(group []*hostReport) {
	var latencies, growths []float64
	for _, r := range group {
		if r.Status == "warm" && r.Latency.Known() {
			latencies = append(latencies, float64(r.Latency))
		}
		if r.Status == "warm" && r.Growth.Known() {
			growths = append(growths, float64(r.Growth))
		}
	}
	typicalLatency := stats.Median(latencies)
	slices.Sort(growths)
	for _, r := range group {
		r.VersusGroup = figureOf(float64(r.Latency)/typicalLatency - 1)
		if r.Crashes > 0 {
			r.flag(Alarm, format.Count(int(r.Crashes), "crash", "crashes"))
		}
		if r.Status != "gone" {
			r.diagnoseMemory(growths)
		}
		if r.Status == "warm" && r.requests >= leastRequests && float64(r.VersusGroup) > max(slowHost, 4*a.budget.HostSpread) {
			slower := wholePercent(float64(r.VersusGroup)) + " slower"
			r.flag(Warning, slower)
			r.notes = append(r.notes, Note{"slow_host", Warning, fmt.Sprintf("%s is %s than the median host of its group", r.Name, slower)})
		}
		if r.Restarts > 0 {
			r.flag(Warning, format.Count(r.Restarts, "restart", "restarts"))
		}
	}
}

// diagnoseMemory is given the sorted growths of the host's group.
func (r *hostReport) diagnoseMemory(growths []float64) {
	growth := float64(r.Growth)
	least := max(leakBytes, leakShare*float64(r.Memory))
	// Young processes all grow. A leak outgrows its peers, or goes on for too long.
	outgrows := len(growths) > 1 && growth > 2*growths[(len(growths)-1)/2]+least/2
	lasts := float64(r.Age) > plateauAge.Seconds() || r.watched >= growthLength && (len(growths) == 1 || !r.Age.Known())
	leaks := r.steady && growth >= least && (outgrows || lasts)
	fills := float64(r.UntilLimit) < soonFull.Seconds()
	if !leaks && !fills && !(r.used >= nearLimit) {
		return
	}
	var facts []string
	code, problem := "memory_limit", wholePercent(r.used)+" of limit"
	if !math.IsNaN(r.used) {
		facts = append(facts, "at "+wholePercent(r.used)+" of its memory limit")
	}
	if r.steady {
		facts = append(facts, "rising "+format.Bytes(growth)+"/h")
	}
	if leaks {
		code, problem = "memory_leak", "leaking "+format.Bytes(growth)+"/h"
	}
	text := r.Name + " is " + strings.Join(facts, " and ")
	if math.IsNaN(r.used) {
		text = r.Name + " may be leaking: its memory is " + facts[0]
	} else if float64(r.UntilLimit) < longestWait.Seconds() {
		text += ", full in about " + roughly(time.Duration(r.UntilLimit)*time.Second)
	}
	r.flag(Warning, problem)
	r.notes = append(r.notes, Note{code, Warning, text})
}

func (r *hostReport) flag(severity Severity, problem string) {
	if severity.rank() > r.Severity.rank() {
		r.Severity = severity
	}
	if r.Problem != "" {
		r.Problem += ", "
	}
	r.Problem += problem
}
