package main

import (
	"slices"

	"jitdash/internal/compare/result"
)

// The targets for any design with every check on.
var fewFalse, fewHeld, soonPassed = atMost(5), atMost(5), atMost(warmup + 10)

// designTargets gives each design's limits on false verdicts, and on the minutes to pass at each size.
var designTargets = []struct {
	design
	falseVerdicts float64
	minutes       [3]float64
}{
	{groups, 5, [3]float64{0, warmup + 10, 0}},
	{history, 1, [3]float64{warmup + 16, warmup + 8, warmup + 6}},
	{oneSwap, 1, [3]float64{period + warmup + 10, period + warmup + 10, period + warmup + 10}},
	{manySwaps, 1, [3]float64{period + warmup + 10, period + warmup + 10, period + warmup + 10}},
	{workers, 1, [3]float64{warmup + 12, warmup + 7, warmup + 6}},
	{threeArms, 5, [3]float64{}},
}

func onLatency(t alikeTrial) bool { return t.falseVerdict == "latency" }

// printFalseVerdicts has a figure for each size in a cell.
func (p *printer) printFalseVerdicts() {
	p.heading("1v1 / 3v3 / 10v10", "False verdicts in 24 h, %", "All sizes", "Of those, on latency", "Target",
		"Interval ever misses", "Harsh, 3v3")
	for _, d := range designTargets {
		var all []alikeTrial
		var bySize []string
		for _, hosts := range sizes {
			trials := p.watchAlike(p.sample, setting{design: d.design, hosts: hosts, hardware: realHosts}, false)
			all, bySize = append(all, trials...), append(bySize, text(percent(trials, alikeTrial.wrong), ""))
		}
		harsh := p.watchAlike(p.sample, setting{design: d.design, hosts: size{3, 3}, hardware: harshHosts}, false)
		goal := atMost(d.falseVerdicts)
		p.row(d.name, list(bySize), p.judged(percent(all, alikeTrial.wrong), "%", goal), text(percent(all, onLatency), "%"),
			goal.text("%"), text(percent(all, func(t alikeTrial) bool { return t.missed }), "%"),
			p.judged(percent(harsh, alikeTrial.wrong), "%", fewFalse))
	}
}

func (p *printer) printTimes() {
	p.heading("1v1 / 3v3 / 10v10", "Minutes to FASTER, log-normal", "Target", "Cached and uncached",
		"FASTER within 2 h of warm-up, %", "Held over 30 min, %")
	for _, d := range designTargets {
		var plain, goals, twoPeaks, passed, held []string
		for i, hosts := range sizes {
			s := setting{design: d.design, hosts: hosts, hardware: realHosts, shape: logNormal}
			first := p.watchGains(s)
			s.shape = cached
			second := p.watchGains(s)
			both, goal := slices.Concat(first, second), atMost(d.minutes[i])
			goals = append(goals, "–")
			if goal.bound > 0 {
				goals[i] = text(goal.bound, "")
			}
			plain = append(plain, p.judged(medianPass(first), "", goal))
			twoPeaks = append(twoPeaks, text(medianPass(second), ""))
			passed = append(passed, text(percent(both, func(t gainTrial) bool { return inTime(t.passed) }), ""))
			held = append(held, p.judged(percent(both, gainTrial.held), "", fewHeld))
		}
		p.row(d.name, list(plain), list(goals), list(twoPeaks), list(passed), list(held))
	}
}

// printThreeAgainstThree has a figure for each shape in a cell.
func (p *printer) printThreeAgainstThree() {
	p.heading("3v3, log-normal / cached and uncached", "False verdicts in 24 h, %", "Minutes to FASTER",
		"Held over 30 min, %", "Ten times the errors, and passes, %")
	for _, s := range []setting{
		{design: groups, hardware: tidyHosts}, {design: groups, hardware: tidyHosts, hostSpread: 0.025},
		{design: groups, hardware: realHosts}, {design: groups, hardware: realHosts, hostSpread: 0.025},
		{design: history, hardware: realHosts},
	} {
		name, fewBad := s.design.name+", "+s.hardware.name, atMost(1)
		s.hosts = size{3, 3}
		if s.hostSpread > 0 {
			name += ", `--host-spread " + text(100*s.hostSpread, "%`")
		}
		var wrong, minutes, held, bad []string
		for _, s.shape = range shapes {
			gains := p.watchGains(s)
			wrong = append(wrong, p.judged(percent(p.watchAlike(p.sample, s, false), alikeTrial.wrong), "", fewFalse))
			minutes = append(minutes, p.judged(medianPass(gains), "", soonPassed))
			held = append(held, p.judged(percent(gains, gainTrial.held), "", fewHeld))
			bad = append(bad, p.judged(percent(repeat(p.sample, s, badGainPasses), func(b bool) bool { return b }), "", fewBad))
		}
		p.row(name, list(wrong), list(minutes), list(held), list(bad))
	}
	p.row("Target", fewFalse.text(""), soonPassed.text(""), fewHeld.text(""), atMost(1).text(""))
}

// printRivals sets the usual rules beside plain groups, and has the one canary among many hosts.
func (p *printer) printRivals() {
	p.heading("Groups, real hosts", "False verdicts in 24 h", "By a "+rivals[0].name, "By "+rivals[1].name,
		"Minutes to ROLL BACK, for +30% after 12 good hours")
	for _, hosts := range []size{{3, 3}, {19, 1}} {
		s := setting{design: groups, hosts: hosts, hardware: realHosts}
		trials := repeat(p.sample, s, watchAlike(day, true))
		cells := []string{hosts.String(), p.judged(percent(trials, alikeTrial.wrong), "%", fewFalse)}
		for i := range rivals {
			cells = append(cells, text(percent(trials, func(t alikeTrial) bool { return t.rivalsCalled[i] }), "%"))
		}
		late := repeat(p.times(0.3), s, timeToVerdict(lateLoss, result.Worse, lateLoss.regressesAt, patience))
		p.row(append(cells, text(median(late), ""))...)
	}
}

func (p *printer) printDeploys() {
	p.heading("Before/after on 3 hosts, in the hour after warm-up", "False verdicts", "-17% found", "+30% found")
	for _, s := range []setting{
		{hardware: realHosts}, {hardware: realHosts, calm: true}, {hardware: harshHosts, calm: true},
	} {
		name := "Usual swings in load, "
		s.design, s.hosts = beforeAfter, size{3}
		if s.calm {
			name = "Swings 0.3 times as large, "
		}
		found := func(planted change, verdict result.Standing) string {
			return text(percent(repeat(p.sample, s, timeToVerdict(planted, verdict, warmup, hour)), inTime), "%")
		}
		wrong := percent(repeat(p.sample, s, watchAlike(hour, false)), alikeTrial.wrong)
		p.row(name+s.hardware.name, p.judged(wrong, "%", fewFalse), found(gain, result.Better), found(loss, result.Worse))
	}
}
