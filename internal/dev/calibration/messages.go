package main

import (
	"io"
	"math/rand/v2"

	"jitdash/internal/alert"
	"jitdash/internal/fleet"
	"jitdash/internal/stats"
	"jitdash/model"
)

// A day on a healthy rollout is to give at most fewMessages, in quietPercent of runs.
const fewMessages, quietPercent = 3, 95

// countMessages returns how many messages jitdash watch would post, from the snapshot's first step to its last.
func countMessages(s *fleet.Snapshot, crashes []model.Event) (messages float64) {
	var tracker alert.Tracker
	var batcher alert.Batcher
	for look := range model.Replay(s, model.DefaultExperiment()) {
		r := model.Result{StepSeconds: s.Step.Seconds(), Verdict: model.Verdict{State: look.State}}
		g := look.Guardrails
		r.Checks = []model.Check{{Standing: g.Errors}, {Standing: g.Crashes}, {Standing: g.Memory}, {Standing: g.Recent}}
		for _, crash := range crashes {
			if !crash.Time.After(look.Time) {
				r.Events = append(r.Events, crash)
			}
		}
		events := tracker.See(alert.Look{Time: look.Time, Report: model.Report{Results: []model.Result{r}}})
		if batcher.Add(look.Time, events) != nil {
			messages++
		}
	}
	return messages
}

// watchDay counts the messages of a day on which the candidate takes so much of the baseline's time.
func watchDay(speed float64) func(*rand.Rand, setting) float64 {
	return func(r *rand.Rand, s setting) float64 {
		snapshot := simulate(r, s, warmup+day).sideBySide(warmup+day, change{speed: becomes(speed, 0, speed)})
		var crashes []model.Event
		if !s.healthy {
			crashes = model.Compare(snapshot, model.DefaultExperiment()).Events
		}
		return countMessages(snapshot, crashes)
	}
}

// printMessages prints a column for each fleet, and returns the targets that were missed.
func printMessages(w io.Writer, seed uint64, runs int, columns []column) (missed []string) {
	heading := []string{"Messages of `jitdash watch` in 24 h"}
	for _, c := range columns {
		heading = append(heading, c.name)
	}
	printHeading(w, append(heading, "Target")...)
	for _, healthy := range []struct {
		name  string
		speed float64
	}{{"A healthy rollout at -17% gives at most three", faster}, {"The same, with no change", 1}} {
		cells := []string{healthy.name}
		for _, c := range columns {
			c.healthy = true
			counts := repeat(seed, runs, c.setting, watchDay(healthy.speed))
			quiet := percent(counts, func(messages float64) bool { return messages <= fewMessages })
			if cells = append(cells, spell(quiet, "%")); quiet < quietPercent {
				missed = append(missed, healthy.name+" at "+c.name)
			}
		}
		printRow(w, append(cells, spell(quietPercent, "%"))...)
	}
	cells := []string{"Median at -17%, with the crashes and outages of the other tables"}
	for _, c := range columns {
		// A median needs fewer runs than a share does.
		cells = append(cells, spell(stats.Median(repeat(seed, runs/10+1, c.setting, watchDay(faster))), ""))
	}
	printRow(w, append(cells, "")...)
	return missed
}
