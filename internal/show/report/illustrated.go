package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
	"jitdash/internal/show/chart"
	"jitdash/model"
)

// illustrate says what the HTML report holds after its opening. It goes by topic, with every result under each.
func illustrate(p *htmlPage, report model.Report) {
	all := report.All()
	topic := func(title string, write func(*section)) {
		for i, r := range all {
			if i == 0 {
				p.element("h2", "", title)
			}
			if len(all) > 1 {
				p.WriteString("<h3>" + escapeHTML(cmp.Or(r.Name(), r.Workload)) + " " +
					tag("span", string(r.Verdict.State), r.Verdict.State.Headline()) + "</h3>\n")
			}
			// The figures behind CANNOT TELL may be old, so none of them is green.
			p.within(fmt.Sprintf(`section class="verdict-%s"`, escapeHTML(string(r.Verdict.State))), func() {
				write(&section{out: p, result: r, source: report.Source})
			})
		}
	}
	topic("Speed", p.speed)
	topic("Routes", p.routes)
	topic("Memory and CPU", p.memory)
	topic("The JIT", p.jit)
	if arms := report.Arms(); len(arms) > 0 {
		p.element("h2", "", "The arms")
		p.arms(arms)
	}
	topic("Safety", p.safety)
	topic("Method", p.method)
	p.paragraph("The charts' times are in UTC.")
	closing(p, report)
}

func (p *htmlPage) speed(s *section) {
	defer p.facts(s.design())
	c := s.result.Deciding()
	if c == nil || !slices.ContainsFunc(slices.Concat(c.Trend.Levels[:]...), known) {
		p.paragraph("There are no timings to draw yet.")
		return
	}
	// The first intervals are wide, and would flatten the rest.
	t, late := c.Trend, len(c.Trend.Low)*3/4
	axis := chart.Changes(t.Change, t.Low[late:], t.High[late:])
	p.within(`div class="charts"`, func() {
		p.levels(s, c)
		p.figure(s, "The change so far, and its confidence interval", changeAndInterval(*c), axis,
			chart.Line{Class: "change", Values: t.Change, Low: t.Low, High: t.High})
	})
}

// levels draws a figure of both groups on one scale.
func (p *htmlPage) levels(s *section, c *model.Comparison) {
	if c != nil {
		p.pair(s, c.Label, c.Unit, c.Trend.Levels, value(c.Baseline, c.Unit), value(c.Candidate, c.Unit))
	}
}

func (p *htmlPage) pair(s *section, title string, unit figure.Unit, levels [2][]float64, values ...string) {
	var keys []string
	for side, name := range []string{s.result.Baseline.Title(), s.result.Candidate.Title()} {
		if side < len(values) {
			name += " " + values[side]
		}
		if slices.ContainsFunc(levels[side], known) {
			keys = append(keys, tag("span", "key "+result.Sides[side], name))
		}
	}
	p.figure(s, title, strings.Join(keys, ""), chart.Levels(unit, levels[:]...),
		chart.Line{Class: "baseline", Values: levels[0]}, chart.Line{Class: "candidate", Values: levels[1]})
}

// figure draws a chart under a title and a legend, which is HTML. A chart of nothing is left out.
func (p *htmlPage) figure(s *section, title, legend string, axis chart.Axis, lines ...chart.Line) {
	c := chart.Chart{Title: format.Plain(title), Start: s.result.Timeline.Start, Interval: s.result.Timeline.Interval}
	c.Axis, c.Lines = axis, lines
	for _, m := range s.result.Milestones() {
		if m.Time.After(c.Start) {
			c.Mark, legend = m.Time, legend+tag("span", "key deploy", m.Name)
		}
	}
	if svg, err := c.SVG(); svg != "" || err != nil {
		p.within("figure", func() {
			p.WriteString("<figcaption>" + tag("b", "", title) + legend + "</figcaption>\n")
			p.drawing(svg, err)
		})
	}
}

func changeAndInterval(c model.Comparison) string {
	change, interval := c.ChangeText(), c.IntervalText()
	if interval != format.Missing {
		change += " (" + interval + ")"
	}
	return tag("span", "", change)
}

func (p *htmlPage) routes(s *section) {
	routes, hidden := s.notableRoutes()
	if len(routes) == 0 {
		p.paragraph("The metrics name no routes.")
		return
	}
	var rows []bar
	for _, route := range routes {
		row := bar{name: route.Name, about: s.shareOf(route)}
		timings := s.timings(route.Name)
		if route.OnlyIn != "" {
			row.about += ", seen only in the " + route.OnlyIn
		} else if len(timings) > 0 {
			row.Comparison = &timings[0]
		}
		rows = append(rows, row)
	}
	p.bars(rows)
	s.omitted(hidden, "quieter route", "quieter routes")
}

func (p *htmlPage) memory(s *section) {
	memory, cpu := s.result.Mean(figure.Memory), s.result.Mean(figure.CPUPerRequest)
	p.within(`div class="charts"`, func() {
		p.levels(s, memory)
		p.levels(s, cpu)
	})
	var rows []fact
	for i, c := range []*model.Comparison{memory, cpu} {
		if c == nil {
			rows = append(rows, fact{[]string{"Memory", "CPU"}[i], "not exported"})
		} else {
			rows = append(rows, fact{c.Label, fmt.Sprintf("%s (%s), %s", c.ChangeText(), c.IntervalText(), standing(*c))})
		}
	}
	p.facts(append(rows, s.trade()...))
}

func (p *htmlPage) jit(s *section) {
	var code [2][]float64
	for side, g := range []model.JITGroup{s.result.JIT.Baseline, s.result.JIT.Candidate} {
		code[side] = slices.Repeat([]float64{math.NaN()}, s.result.Timeline.Points)
		if i := slices.IndexFunc(g.Stats, func(stat model.JITStat) bool { return stat.Name == "code" }); i >= 0 {
			copy(code[side], g.Stats[i].Trend)
		}
	}
	p.within(`div class="charts"`, func() {
		p.pair(s, "Compiled code of a typical worker", figure.Bytes, code)
	})
	s.jit()
}

func (p *htmlPage) safety(s *section) {
	s.reasons()
	p.facts([]fact{s.checks()})
	s.notes()
	s.hosts()
	s.events()
}

func (p *htmlPage) method(s *section) {
	p.facts(s.groups())
	s.measures()
	s.method()
}

func known(v float64) bool { return model.Number(v).Known() }
