package report

import (
	"fmt"

	"jitdash/internal/format"
	"jitdash/internal/show/chart"
	"jitdash/model"
)

func (p *htmlPage) arms(arms []model.Result) {
	var rows []bar
	for _, r := range arms {
		row := bar{name: r.Name(), about: placing(r)}
		if r.Verdict.State != model.Unknown {
			row.Comparison = r.Deciding()
		}
		rows = append(rows, row)
	}
	p.bars(rows)
	ranking(p, arms)
}

// A bar is a named change in time, or a name alone.
type bar struct {
	name, about string
	*model.Comparison
}

// bars draws changes as intervals around zero, on one scale.
func (p *htmlPage) bars(rows []bar) {
	var reach []float64
	for _, row := range rows {
		if row.Comparison != nil {
			// One wild interval must not squeeze the others, so past +100% it is cut off.
			reach = append(reach, float64(row.Low), min(float64(row.Change), 1), min(float64(row.High), 1))
		}
	}
	axis := chart.Changes(reach)
	p.within(`div class="bar scale"`, func() {
		ends := fmt.Sprintf("<span>%.0f%% less time</span><span>%.0f%% more</span>", -100*axis.Low, 100*axis.High)
		p.WriteString(`<div class="ends">` + ends + "</div>\n")
	})
	for _, row := range rows {
		p.within(`div class="bar"`, func() {
			p.WriteString(`<div class="name">` + escapeHTML(row.name) + tag("small", "", row.about) + "</div>\n")
			if c := row.Comparison; c != nil {
				change, interval := c.ChangeText(), c.IntervalText()
				if interval == format.Missing {
					interval = "no interval"
				}
				_, shown := c.Word()
				p.drawing(chart.Bar(change, string(shown), axis, float64(c.Change), float64(c.Low), float64(c.High)))
				p.WriteString(`<div class="result">` + tag("span", string(shown), change+" "+standing(*c)) +
					tag("small", "", interval) + "</div>\n")
			}
		})
	}
}
