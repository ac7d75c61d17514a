package report

import (
	"fmt"

	"jitdash/internal/compare/figure"
	"jitdash/internal/show/chart"
	"jitdash/model"
)

// A bar is a named change in time, or a name alone.
type bar struct {
	name, about string
	of          model.Result
	*model.Comparison
}

// arms ranks the arms, each with its cost in memory and with what holds it back.
func (p illustrated) arms() {
	arms := p.report.Arms()
	if len(arms) == 0 {
		return
	}
	var rows []bar
	for _, r := range arms {
		row := bar{name: r.Name() + ": " + placing(r), about: "Checks " + troubles(r), of: r}
		if !r.Verdict.State.Passes() {
			row.about = mainCause(r)
		} else if c := r.Mean(figure.Memory); c != nil && c.Change.Known() {
			row.about = "Memory " + c.ChangeText() + ". " + row.about
		}
		if r.Verdict.State != model.Unknown {
			row.Comparison = r.Deciding()
		}
		rows = append(rows, row)
	}
	p.element("h2", "", "The arms")
	p.paragraph(aboutArms(arms))
	p.bars(rows, rows)
}

// routes draws a result's routes on the scale of all results.
func (p illustrated) routes(s *section) {
	rows, hidden := routeBars(s)
	if len(rows) == 0 {
		p.paragraph("The metrics name no routes.")
		return
	}
	if s.result.Alone() {
		s.ownRoutes("")
		return
	}
	var all []bar
	for _, r := range p.report.All() {
		more, _ := routeBars(p.section(r))
		all = append(all, more...)
	}
	p.bars(rows, all)
	s.omitted(hidden, "quieter route", "quieter routes")
}

func routeBars(s *section) (rows []bar, hidden int) {
	routes, hidden := s.notableRoutes()
	for _, route := range routes {
		row := bar{name: route.Name, about: s.shareOf(route), of: s.result}
		timings := s.timings(route.Name)
		if route.OnlyIn != "" {
			row.about += ", seen only in the " + route.OnlyIn
		} else if len(timings) > 0 {
			row.Comparison = &timings[0]
		}
		rows = append(rows, row)
	}
	return rows, hidden
}

// bars draws changes as intervals around zero, on a scale that holds some others too.
func (p illustrated) bars(rows, others []bar) {
	var reach []float64
	for _, row := range others {
		if row.Comparison != nil {
			// One wild interval must not squeeze the others, so past +100% it is cut off.
			reach = append(reach, float64(row.Low), min(float64(row.Change), 1), min(float64(row.High), 1))
		}
	}
	axis, measure := chart.Changes(reach), ""
	if c := rows[0].of.Deciding(); c != nil {
		measure = p.section(rows[0].of).label(*c)
	}
	p.within(`div class="bar scale"`, func() {
		ends := fmt.Sprintf("<span>%.0f%% less</span><span>%.0f%% more</span>", -100*axis.Low, 100*axis.High)
		p.WriteString(tag("small", "name", measure) + `<div class="ends">` + ends + "</div>\n")
	})
	for _, row := range rows {
		p.within(`div class="bar"`, func() {
			p.WriteString(`<div class="name">` + escapeHTML(row.name) + tag("small", "", row.about) + "</div>\n")
			if c := row.Comparison; c != nil {
				row.of.Arm = "" // the row has its name
				svg := chart.Bar(c.ChangeText(), colour(row.of, *c), axis, float64(c.Change), float64(c.Low), float64(c.High))
				p.WriteString(svg + reading(row.of, *c) + "\n")
			}
		})
	}
}
