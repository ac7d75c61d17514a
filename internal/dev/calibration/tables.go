package main

import (
	"jitdash/internal/compare/result"
	"jitdash/internal/dev/noisy"
)

// The targets, as percentages of the runs but for the minutes.
var (
	fewFalse, fewSlowerPassed = atMost(5), atMost(2.5)
	quietPassed, quietMinutes = atLeast(80), atMost(45)
	lateRolledBack            = atLeast(90)
	noRun                     = atMost(0)
)

// bySize gives the percentage for each size, of runs that took turns at them.
func bySize[T any](s setting, trials []T, holds func(T) bool) string {
	if !s.untidy || s.Hosts != (noisy.Size{}) || len(trials) < len(sizes) {
		return ""
	}
	parts := make([][]T, len(sizes))
	for i, t := range trials {
		parts[i%len(sizes)] = append(parts[i%len(sizes)], t)
	}
	return list(each(parts, func(part []T) string { return text(percent(part, holds), "") }))
}

func (p *printer) printFalseVerdicts() {
	p.heading("Nothing changed", "FASTER or ROLL BACK in 24 h", "1v1 / 3v3 / 10v10, %", "FASTER", "Interval ever misses")
	harsh := onRealHosts(noisy.History, sizes[1]).untidily()
	harsh.name, harsh.Hardware = "History, harsh hosts at 3v3", noisy.HarshHosts
	row := func(s setting, trials []alikeTrial) {
		p.row(s.name, p.judged(percent(trials, alikeTrial.wrong), "%", fewFalse), bySize(s, trials, alikeTrial.wrong),
			text(percent(trials, func(t alikeTrial) bool { return t.verdict == result.Better }), "%"),
			text(percent(trials, func(t alikeTrial) bool { return t.missed }), "%"))
	}
	var all []alikeTrial
	for _, s := range append(untidyFleets(designs...), harsh) {
		trials := repeat(p.sample, s, watchAlike(day, false))
		p.blame(faultOf(s, "FASTER or ROLL BACK for no change"), each(trials, func(t alikeTrial) string { return t.cause }))
		row(s, trials)
		all = append(all, trials...)
	}
	row(setting{name: "All of those"}, all)
	p.row("Target", fewFalse.text("%"), "", "", "")
}

// faultOf keeps the quiet host's faults apart from the others.
func faultOf(s setting, fault string) string {
	if s.ManyRoutes {
		return fault + ", on the quiet host"
	}
	return fault
}

func (p *printer) printSlower() {
	p.heading("A true +10%", "Passes at any look in 24 h", "1v1 / 3v3 / 10v10, %")
	var all []bool
	for _, s := range untidyFleets(designs...) {
		trials := repeat(p.sample, s, everPasses(noisy.JIT(1.1), day))
		all = append(all, trials...)
		p.row(s.name, p.judged(percent(trials, isTrue), "%", fewSlowerPassed), bySize(s, trials, isTrue))
	}
	p.row("All of those", p.judged(percent(all, isTrue), "%", fewSlowerPassed), "")
	p.row("Target", fewSlowerPassed.text("%"), "")
}

func (p *printer) printRolling() {
	p.heading("A true -17% at 1v1, in a rolling deploy", "ROLL BACK within an hour", "On memory", "By check")
	onMemory := func(code string) bool { return code == "memory" || code == "memory_limit" }
	for _, d := range []noisy.Design{noisy.Groups, noisy.History, noisy.Workers} {
		causes := repeat(p.sample, onRealHosts(d, sizes[0]), watchRollingDeploy)
		p.blame("ROLL BACK in a rolling deploy", causes)
		p.row(d.Name, text(percent(causes, func(code string) bool { return code != "" }), "%"),
			p.judged(percent(causes, onMemory), "%", noRun), byCheck(causes))
	}
	p.row("Target", "", "0%", "")
}

func (p *printer) printLateLoss() {
	p.heading("+30% after 12 good hours", "ROLL BACK within an hour", "1v1 / 3v3 / 10v10, %", "Median minutes",
		"Lapses within 6 h", "Passes after the first hour")
	soon := func(t lateTrial) bool { return t.rolledBack <= hour }
	for _, s := range untidyFleets(noisy.Groups, noisy.History, noisy.Workers) {
		trials, goal, stays := repeat(p.sample, s, watchLateLoss), lateRolledBack, noRun
		if s.Design == noisy.Groups {
			goal, stays = target{}, target{}
		}
		p.blame("A ROLL BACK lapses", each(trials, func(t lateTrial) string { return t.lapsedTo }))
		p.row(s.name, p.judged(percent(trials, soon), "%", goal), bySize(s, trials, soon),
			text(median(each(trials, func(t lateTrial) float64 { return t.rolledBack })), ""),
			p.judged(percent(trials, func(t lateTrial) bool { return t.lapsedTo != "" }), "%", stays),
			text(percent(trials, func(t lateTrial) bool { return t.passed }), "%"))
	}
	p.row("Target, but for groups", lateRolledBack.text("%"), "", "", "0%", "")
}

// watchGains runs good candidates, and keeps what held them for printCauses.
func (p *printer) watchGains(s setting, planted noisy.Change, minutes int) []gainTrial {
	trials := repeat(p.sample, s, watchGain(planted, minutes))
	p.blame(faultOf(s, "A good candidate is held"), each(trials, func(t gainTrial) string { return t.heldBy }))
	p.blame(faultOf(s, "A good candidate is rolled back"),
		each(trials, func(t gainTrial) string { return t.rolledBackBy }))
	return trials
}

func (p *printer) printQuiet() {
	p.heading("One host, split workers, a true -15%", "Passed by one hour", "Median minutes to a pass", "To FASTER",
		"Held or rolled back")
	row := func(name string, s setting, passed, minutes target) {
		trials := p.watchGains(s, noisy.JIT(0.85), 5*hour)
		p.row(name, p.judged(percent(trials, passedBy(hour)), "%", passed), p.judged(medianPass(trials), "", minutes),
			text(medianFaster(trials), ""), text(percent(trials, gainTrial.held), "%"))
	}
	eventful := quiet(1)
	eventful.Recycle, eventful.Deploys = hour, []noisy.Deploy{{At: 25}}
	row("0.3 requests a second", quiet(0.3), target{}, target{})
	row("1 request a second", quiet(1), quietPassed, quietMinutes)
	row("The same, with hourly recycling and a deploy at minute 25", eventful, target{}, target{})
	row("2 requests a second", quiet(2), target{}, target{})
	p.row("Target, at 1 request a second", quietPassed.text("%"), quietMinutes.text(""), "", "")
}

// printTimes has a figure for each size in a cell.
func (p *printer) printTimes() {
	p.heading("A true -17%, at 1v1 / 3v3 / 10v10", "Median minutes to a pass", "To FASTER",
		"Passed within 2 h of warm-up, %", "Held or rolled back, %")
	for _, d := range designs {
		trials := each(sizes, func(hosts noisy.Size) []gainTrial {
			return p.watchGains(onRealHosts(d, hosts).untidily(), gain, warmup+patience)
		})
		cell := func(figure func([]gainTrial) float64) string {
			return list(each(trials, func(some []gainTrial) string { return text(figure(some), "") }))
		}
		p.row(d.Name, cell(medianPass), cell(medianFaster),
			cell(func(some []gainTrial) float64 { return percent(some, passedBy(warmup+patience)) }),
			cell(func(some []gainTrial) float64 { return percent(some, gainTrial.held) }))
	}
}

// printRivals sets the usual rules beside plain groups, and has the one canary among many hosts.
func (p *printer) printRivals() {
	p.heading("Groups, nothing changed", "False verdicts in 24 h", "By a "+rivals[0].name, "By "+rivals[1].name)
	for _, hosts := range []noisy.Size{{3, 3}, {19, 1}} {
		trials := repeat(p.sample, onRealHosts(noisy.Groups, hosts), watchAlike(day, true))
		cells := []string{hosts.String(), p.judged(percent(trials, alikeTrial.wrong), "%", fewFalse)}
		for i := range rivals {
			cells = append(cells, text(percent(trials, func(t alikeTrial) bool { return t.rivalsCalled[i] }), "%"))
		}
		p.row(cells...)
	}
}

func (p *printer) printBeforeAfter() {
	p.heading("Before/after on 3 hosts, in the hour after warm-up", "False verdicts",
		"-17% is FASTER", "+30% is ROLL BACK")
	for _, calm := range []bool{false, true} {
		s, name := onRealHosts(noisy.BeforeAfter, noisy.Size{3}), "Usual swings in load"
		s.Calm = calm
		if calm {
			name = "Swings 0.3 times as large"
		}
		found := func(planted noisy.Change, verdict result.Standing) string {
			return text(percent(repeat(p.sample, s, timeToVerdict(planted, verdict, warmup)), inTime), "%")
		}
		wrong := percent(repeat(p.sample, s, watchAlike(hour, false)), alikeTrial.wrong)
		p.row(name, p.judged(wrong, "%", fewFalse), found(gain, result.Better), found(loss, result.Worse))
	}
}
