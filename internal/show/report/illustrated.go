package report

import (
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
	var results []illustrated
	for _, r := range report.Results {
		results = append(results, illustrated{&section{out: p, result: r, source: report.Source}, r, p})
	}
	topic := func(title string, write func(illustrated)) {
		for i, r := range results {
			if i == 0 {
				p.element("h2", "", title)
			}
			if len(results) > 1 {
				p.WriteString("<h3>" + escapeHTML(r.result.Name()) + " " +
					tag("span", string(r.result.Verdict.State), r.result.Verdict.State.Headline()) + "</h3>\n")
			}
			// The figures behind CANNOT TELL may be old, so none of them is green.
			p.within(fmt.Sprintf(`section class="verdict-%s"`, escapeHTML(string(r.result.Verdict.State))), func() { write(r) })
		}
	}
	topic("Speed", illustrated.speed)
	topic("Routes", illustrated.routes)
	topic("Memory and CPU", illustrated.memory)
	topic("The JIT", illustrated.jit)
	if arms := report.Arms(); len(arms) > 0 {
		p.element("h2", "", "The arms")
		p.arms(arms)
	}
	topic("Safety", illustrated.safety)
	topic("Method", illustrated.method)
	p.paragraph("The charts' times are in UTC.")
	closing(p, report)
}

// illustrated is a section with charts.
type illustrated struct {
	section *section
	result  model.Result
	page    *htmlPage
}

func (s illustrated) speed() {
	defer s.page.facts(s.section.design())
	c := s.result.Deciding()
	if c == nil || !slices.ContainsFunc(slices.Concat(c.Trend.Levels[:]...), known) {
		s.page.paragraph("There are no timings to draw yet.")
		return
	}
	// The first intervals are wide, and would flatten the rest.
	t, late := c.Trend, len(c.Trend.Low)*3/4
	axis := chart.Changes(t.Change, t.Low[late:], t.High[late:])
	s.page.within(`div class="charts"`, func() {
		s.levels(c)
		s.figure("The change so far, and its confidence interval", changeAndInterval(*c), axis,
			chart.Line{Class: "change", Values: t.Change, Low: t.Low, High: t.High})
	})
}

// levels draws a figure of both groups on one scale.
func (s illustrated) levels(c *model.Comparison) {
	if c != nil {
		s.pair(c.Label, c.Unit, c.Trend.Levels, value(c.Baseline, c.Unit), value(c.Candidate, c.Unit))
	}
}

func (s illustrated) pair(title string, unit figure.Unit, levels [2][]float64, values ...string) {
	var keys []string
	for side, name := range []string{s.result.Baseline.Title(), s.result.Candidate.Title()} {
		if side < len(values) {
			name += " " + values[side]
		}
		if slices.ContainsFunc(levels[side], known) {
			keys = append(keys, tag("span", "key "+result.Sides[side], name))
		}
	}
	s.figure(title, strings.Join(keys, ""), chart.Levels(unit, levels[:]...),
		chart.Line{Class: "baseline", Values: levels[0]}, chart.Line{Class: "candidate", Values: levels[1]})
}

// figure draws a chart under a title and a legend, which is HTML. A chart of nothing is left out.
func (s illustrated) figure(title, legend string, axis chart.Axis, lines ...chart.Line) {
	c := chart.Chart{Title: format.Plain(title), Start: s.result.Timeline.Start, Interval: s.result.Timeline.Interval}
	c.Axis, c.Lines = axis, lines
	for _, m := range s.result.Milestones() {
		if m.Time.After(c.Start) {
			c.Mark, legend = m.Time, legend+tag("span", "key deploy", m.Name)
		}
	}
	if svg, err := c.SVG(); svg != "" || err != nil {
		s.page.within("figure", func() {
			s.page.WriteString("<figcaption>" + tag("b", "", title) + legend + "</figcaption>\n")
			s.page.drawing(svg, err)
		})
	}
}

func changeAndInterval(c model.Comparison) string {
	change, interval := changeText(c)
	if interval != format.Missing {
		change += " (" + interval + ")"
	}
	return tag("span", "", change)
}

func (s illustrated) routes() {
	routes, hidden := s.section.notableRoutes()
	if len(routes) == 0 {
		s.page.paragraph("The metrics name no routes.")
		return
	}
	var rows []bar
	for _, route := range routes {
		row := bar{name: route.Name, about: s.section.shareOf(route)}
		timings := s.section.timings(route.Name)
		if route.OnlyIn != "" {
			row.about += ", seen only in the " + route.OnlyIn
		} else if len(timings) > 0 {
			row.Comparison = &timings[0]
		}
		rows = append(rows, row)
	}
	s.page.bars(rows)
	s.section.omitted(hidden, "quieter route", "quieter routes")
}

func (s illustrated) memory() {
	memory, cpu := s.result.Mean(figure.Memory), s.result.Mean(figure.CPUPerRequest)
	s.page.within(`div class="charts"`, func() {
		s.levels(memory)
		s.levels(cpu)
	})
	var rows []fact
	for i, c := range []*model.Comparison{memory, cpu} {
		if c == nil {
			rows = append(rows, fact{[]string{"Memory", "CPU"}[i], "not exported"})
		} else {
			change, interval := changeText(*c)
			rows = append(rows, fact{c.Label, fmt.Sprintf("%s (%s), %s", change, interval, standing(*c))})
		}
	}
	s.page.facts(append(rows, s.section.trade()...))
}

func (s illustrated) jit() {
	var code [2][]float64
	for side, g := range []model.JITGroup{s.result.JIT.Baseline, s.result.JIT.Candidate} {
		code[side] = slices.Repeat([]float64{math.NaN()}, s.result.Timeline.Points)
		if i := slices.IndexFunc(g.Stats, func(stat model.JITStat) bool { return stat.Name == "code" }); i >= 0 {
			copy(code[side], g.Stats[i].Trend)
		}
	}
	s.page.within(`div class="charts"`, func() {
		s.pair("Compiled code of a typical worker", figure.Bytes, code)
	})
	s.section.jit()
}

func (s illustrated) safety() {
	s.page.list(s.result.Verdict.Reasons)
	s.page.facts([]fact{s.section.checks()})
	s.section.notes()
	s.section.hosts()
	s.section.events()
}

func (s illustrated) method() {
	s.page.facts(s.section.groups())
	s.section.measures()
	s.section.method()
}

func known(v float64) bool { return model.Number(v).Known() }
