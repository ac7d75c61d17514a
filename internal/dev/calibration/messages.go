package main

import (
	"math/rand/v2"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/dev/fixture"
	"jitdash/internal/dev/noisy"
	"jitdash/internal/show/alert"
	"jitdash/model"
)

// A day on a healthy rollout is to give at most fewMessages, in quietPercent of runs.
const fewMessages, quietPercent = 3, 95

// countMessages returns how many messages jitdash watch would post, from the snapshot's first step to its last.
func countMessages(s setting, snapshot *fleet.Snapshot, crashes []model.Event) (messages float64) {
	var tracker alert.Tracker
	var batcher alert.Batcher
	for minute, j := range s.looks(snapshot, everyMinute) {
		now := fixture.At(int64(minute))
		r := model.Result{StepSeconds: snapshot.Step.Seconds(), Verdict: model.Verdict{State: j.Verdict}, Checks: j.Checks}
		for _, crash := range crashes {
			if !crash.Time.After(now) {
				r.Events = append(r.Events, crash)
			}
		}
		events := tracker.See(alert.Look{Time: now, Report: model.Report{Results: []model.Result{r}}})
		if batcher.Add(now, events) != nil {
			messages++
		}
	}
	return messages
}

// watchDay counts the messages of a day.
func watchDay(planted noisy.Change) func(*rand.Rand, setting) float64 {
	return func(r *rand.Rand, s setting) float64 {
		snapshot := s.simulate(r, planted, warmup+day)
		var crashes []model.Event
		if !s.Healthy {
			crashes = model.Compare(snapshot, model.DefaultExperiment()).Events
		}
		return countMessages(s, snapshot, crashes)
	}
}

func (p *printer) printMessages() {
	p.heading("Messages of `jitdash watch` in 24 h, real hosts at 3v3", noisy.Groups.Name, noisy.History.Name, "Target")
	row := func(figure string, goal target, cell func(setting) string) {
		of := func(d noisy.Design) string { return cell(onRealHosts(d, sizes[1])) }
		p.row(figure, of(noisy.Groups), of(noisy.History), goal.text("%"))
	}
	few := func(planted noisy.Change) func(setting) string {
		return func(s setting) string {
			s.Healthy = true
			counts := repeat(p.sample, s, watchDay(planted))
			return p.judged(percent(counts, func(n float64) bool { return n <= fewMessages }), "%", atLeast(quietPercent))
		}
	}
	row("A healthy rollout at -17% gives at most three", atLeast(quietPercent), few(gain))
	row("The same, with no change", atLeast(quietPercent), few(noisy.NoChange))
	row("Median at -17%, with crashes and outages", target{}, func(s setting) string {
		return text(median(repeat(p.times(0.5), s, watchDay(gain))), "")
	})
}
