package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"jitdash/internal/compare/figure"
	"jitdash/internal/format"
	"jitdash/model"
)

// illustrated is the HTML report after its opening. It goes by topic, with every result under each.
type illustrated struct {
	*htmlPage
	report model.Report
}

// illustrate puts whatever blocks the rollout first, and what only an engineer needs last.
func illustrate(out *htmlPage, report model.Report) {
	p := illustrated{out, report}
	p.why()
	if report.Load != nil {
		p.element("h2", "", loadTitle)
		underLoad(p, report.Load)
	}
	p.arms()
	p.bySplit("Speed", p.speed)
	p.bySplit("Memory, CPU and errors", p.resources)
	if bills := billsOf(report); len(bills) > 0 {
		p.element("h2", "", "Money")
		money(p, bills)
	}
	p.byResult("Routes", p.routes)
	p.byResult("Checks and events", func(s *section) {
		if s.result.Beside {
			s.reasons()
		}
		p.facts([]fact{s.checks()})
		s.notes()
		s.hosts()
		s.events()
	})
	p.byResult("The JIT", p.jit)
	p.byResult("All figures, and the method", func(s *section) {
		p.facts(slices.Concat(s.groups(), s.design()))
		s.measures()
		s.method()
	})
	p.lastResult()
	closing(p, report)
}

func (p illustrated) section(r model.Result) *section {
	return &section{out: p, result: r, source: p.report.Source, plain: true}
}

// byResult writes a topic for each result in turn.
func (p illustrated) byResult(title string, write func(*section)) {
	never := func(_, _ model.Result) bool { return false }
	p.topic(title, grouped(p.report.All(), never), func(one []model.Result) { write(p.section(one[0])) })
}

// bySplit writes a topic for all the arms of a split together.
func (p illustrated) bySplit(title string, write func(arms []model.Result)) {
	p.topic(title, grouped(p.report.All(), sameSplit), write)
}

func sameSplit(a, b model.Result) bool { return maps.Equal(a.Split, b.Split) && a.Beside == b.Beside }

func (p illustrated) topic(title string, parts [][]model.Result, write func([]model.Result)) {
	for i, part := range parts {
		if i == 0 {
			p.element("h2", "", title)
		}
		r := part[0]
		if len(part) > 1 {
			r.Arm = ""
		}
		if name := partName(p.report, r); name != "" {
			p.element("h3", "", name)
		}
		p.within("section", func() { write(part) })
	}
}

// why gives each cause of a verdict that does not pass, with when it began and the chart that shows it.
// The jobs' objection is among the causes of the web's result.
func (p illustrated) why() {
	blocked := where(p.report.Results, func(r model.Result) bool { return len(r.Causes()) > 0 })
	slices.SortStableFunc(blocked, func(a, b model.Result) int {
		return b.Verdict.State.Urgency() - a.Verdict.State.Urgency()
	})
	title := "What blocks the rollout"
	if isOneGroup(p.report) {
		title = "What needs attention"
	}
	for i, r := range blocked {
		if i == 0 {
			p.element("h2", "", title)
		}
		if name := r.Name(); name != "" {
			p.WriteString("<h3>" + escapeHTML(name) + " " +
				tag("span", string(r.Verdict.State), r.Verdict.State.Headline()) + "</h3>\n")
		}
		for _, c := range r.Causes() {
			p.within(fmt.Sprintf(`div class="cause %s"`, escapeHTML(string(c.Standing))), func() {
				p.within("div", func() {
					p.element("p", "finding", c.Text)
					if c.Detail != "" {
						p.element("p", "detail", c.Detail)
					}
					for _, text := range p.section(r).about(c) {
						p.paragraph(text)
					}
				})
				p.evidence(r, c)
			})
		}
	}
}

// lastResult shows how a comparison stood when it ended.
func (p illustrated) lastResult() {
	last, title := p.report.LastComparison()
	if title == "" {
		return
	}
	p.report = last
	p.within(`section class="past"`, func() {
		p.element("h2", "", title)
		for _, text := range history(last) {
			p.paragraph(text)
		}
		for _, arms := range grouped(last.Results, sameSplit) {
			if split := format.Split(arms[0].Split); split != "" {
				p.element("h3", "", split)
			}
			p.speed(arms)
		}
		for _, r := range last.All() {
			p.section(r).lastFigures(partName(last, r))
		}
	})
}

var (
	percentiles = []figure.Stat{figure.Mean, figure.P50, figure.P90, figure.P99}
	statNames   = map[figure.Stat]string{
		figure.Mean: "Average", figure.P50: "Median (p50)", figure.P90: "Slowest 10% (p90)", figure.P99: "Slowest 1% (p99)",
	}
)

func (p illustrated) speed(arms []model.Result) {
	r := arms[0]
	about := map[figure.Measure]string{
		figure.TotalTime: "Response time: how long users wait",
		figure.RubyTime:  "Ruby time: the part that a JIT can speed up",
	}
	if r.Workload == "jobs" {
		about[figure.TotalTime] = "Run time: how long a job takes"
	}
	for _, r := range arms {
		if c := r.Deciding(); c != nil && c.Adjusted() {
			p.paragraph(fmt.Sprintf("The hosts of %s differ from the others, so the figures and the lines here are corrected "+
				"for that. The change in %s is %s; uncorrected it would read %s.",
				r.Wording().Subject, p.section(r).label(*c), c.ChangeText(), c.RawChangeText()))
		}
	}
	drawn := false
	for _, measure := range []figure.Measure{figure.TotalTime, figure.RubyTime} {
		var panels []string
		if measure == figure.TotalTime && waited(r) != r.Mean(measure) {
			panels = append(panels, p.panel(arms, figure.ResponseTime.Mean(), "Average, with the queue"))
		}
		for _, stat := range percentiles {
			panels = append(panels, p.panel(arms, figure.Key{Measure: measure, Stat: stat}, statNames[stat]))
		}
		drawn = p.row(about[measure], arms, panels) || drawn
	}
	if !drawn {
		p.paragraph("There are no timings to draw yet.")
	}
	p.settling(arms)
}

func (p illustrated) resources(arms []model.Result) {
	var panels []string
	var rows []fact
	for i, measure := range []figure.Measure{figure.Memory, figure.CPUPerRequest, figure.ErrorRate} {
		panel := p.panel(arms, measure.Mean(), "")
		if panel == "" {
			rows = append(rows, fact{[]string{"Memory", "CPU", "Errors"}[i], "no figures"})
		}
		panels = append(panels, panel)
	}
	p.row("", arms, panels)
	for _, r := range arms {
		for _, trade := range p.section(r).trade(p.report) {
			rows = append(rows, fact{cmp.Or(r.Arm, trade.name), trade.value})
		}
	}
	p.facts(rows)
}

func (p illustrated) jit(s *section) {
	p.compiledCode(s.result)
	s.jit()
}
