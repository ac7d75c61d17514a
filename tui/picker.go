package tui

import (
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"jitdash/internal/choice"
	"jitdash/internal/compare/figure"
	"jitdash/internal/feed"
	"jitdash/internal/format"
	"jitdash/model"
)

// picker asks in turn for the application and label, the candidate, the baseline
// and whether to save. It keeps answers by name, since an update may reorder the
// choices while it is open.
type picker struct {
	cursor[answer]
	answers []string
}

// An answer is one row of the picker.
type answer struct {
	name, about string
	index       int // in the feed's list
	hosts       int
	perSecond   float64
}

type question struct {
	text    string
	answers []answer
}

func newPicker() *picker {
	return &picker{cursor: cursor[answer]{identify: func(a answer) string { return a.name }}}
}

// resolve replays the answers against today's choices. It returns those that
// still stand and the next question, which has no text once the pick is complete.
func (p *picker) resolve(choices []choice.Choice) (given []answer, next question, pick feed.Pick) {
	ask := func(q question) (int, bool) {
		next = q
		for _, a := range q.answers {
			if len(given) < len(p.answers) && a.name == p.answers[len(given)] {
				given, next = append(given, a), question{}
				return a.index, true
			}
		}
		return 0, false
	}
	var ok bool
	if pick.Choice, ok = ask(choiceQuestion(choices)); !ok {
		return given, next, pick
	}
	c := choices[pick.Choice]
	switch {
	case c.Alone:
	case len(c.Groups) == 0:
		pick.Candidate, ok = ask(question{"Compare before and after which deploy?", options(c)})
	default:
		if pick.Candidate, ok = ask(candidateQuestion(c)); ok {
			pick.Baseline, ok = ask(baselineQuestion(c, pick.Candidate))
		}
	}
	if ok {
		save, _ := ask(question{"Remember this choice?", []answer{
			{name: "No", about: "this run only", perSecond: math.NaN()},
			{name: "Yes", about: "beside the config file", index: 1, perSecond: math.NaN()},
		}})
		pick.Save = save == 1
	}
	return given, next, pick
}

func choiceQuestion(choices []choice.Choice) question {
	q := question{text: "Which application, and what separates its groups?"}
	for i, c := range choices {
		a := answer{name: c.Label + " in " + c.Application, index: i, perSecond: math.NaN()}
		var names []string
		for _, option := range options(c) {
			names = append(names, option.name)
			a.hosts, a.perSecond = a.hosts+option.hosts, sumKnown(a.perSecond, option.perSecond)
		}
		a.about = strings.Join(names, ", ")
		if c.Alone {
			a.name, a.about = c.Application+" as one group", "compares nothing"
		}
		q.answers = append(q.answers, a)
	}
	return q
}

func sumKnown(a, b float64) float64 {
	if finite(a) && finite(b) {
		return a + b
	} else if finite(a) {
		return a
	}
	return b
}

func candidateQuestion(c choice.Choice) question {
	q := question{"Which group is the candidate, with the change?", options(c)}
	if c.Arms {
		q.answers = append(q.answers, answer{name: "each of them (--arms)", index: feed.AllArms, perSecond: math.NaN()})
	}
	return q
}

func baselineQuestion(c choice.Choice, candidate int) question {
	others := slices.DeleteFunc(options(c), func(a answer) bool { return a.index == candidate })
	slices.SortFunc(others, func(a, b answer) int { return a.index - b.index })
	return question{"Which group is the baseline?", others}
}

// options returns a choice's groups, with the likeliest candidate first, or else its deploys.
func options(c choice.Choice) (answers []answer) {
	for i, g := range c.Groups {
		answers = append(answers, answer{name: g.Name, index: i, hosts: g.Hosts, perSecond: g.PerSecond})
	}
	if len(answers) > 1 {
		answers[0], answers[1] = answers[1], answers[0]
	}
	for i, deploy := range c.Deploys {
		answers = append(answers, answer{name: deploy.Local().Format("Jan 2 15:04"), index: i, perSecond: math.NaN()})
	}
	if len(answers) == 0 {
		return []answer{{name: "the latest", perSecond: math.NaN()}}
	}
	return answers
}

func (p *picker) draw(s screenData) []line {
	given, q, _ := p.resolve(s.choices)
	width := min(s.width, 110)
	var rows []line
	for _, a := range given {
		rows = append(rows, concat(accent.text(" ✓ "), plain.text(a.name).elide(width-boxWidth-3)))
	}
	rows = append(rows, bold.text(" "+q.text))
	if len(q.answers) == 0 {
		rows = append(rows, muted.text(" The data offers nothing to choose from."))
	} else {
		t := newTable(answerColumns(q.answers, width), q.answers, width-boxWidth)
		t.choose = p.chooser(q.answers)
		height := min(len(q.answers), s.height-boxHeight-len(rows)-1)
		rows = append(append(rows, t.header()), t.rows(q.answers, p.position(q.answers), height)...)
	}
	if s.fault != nil && len(given) == 0 {
		why := indent(faultLines("", s.fault.Detail, width-boxWidth-2))
		rows = append(rows, why[:max(min(len(why), s.height-boxHeight-len(rows)), 0)]...)
	}
	frame := box{title: (accent | bold).text("Choose what to compare"), border: accent}
	return centered(frame.draw(rows, width, len(rows)+boxHeight), s.width, s.height)
}

func answerColumns(answers []answer, width int) []column[answer] {
	busiest := 0.0
	for _, a := range answers {
		if a.perSecond > busiest {
			busiest = a.perSecond
		}
	}
	columns := []column[answer]{
		{cell: func(a answer) line { return plain.text(a.name) }},
		{dropOrder: 2, cell: func(a answer) line {
			if a.hosts == 0 {
				return nil
			}
			return muted.text(format.Count(a.hosts, "host", "hosts"))
		}},
		{title: "traffic", dropOrder: 1, cell: func(a answer) line {
			return plain.value(model.Number(a.perSecond), figure.PerSecond)
		}},
	}
	if answers[0].about != "" {
		about := func(a answer) line { return muted.text(a.about).fit(width / 4) }
		return append(columns, column[answer]{left: true, cell: about})
	}
	return append(columns, column[answer]{least: 10, dropOrder: 3, stretch: func(a answer, width int) line {
		return accent.gauge(a.perSecond/busiest, width)
	}})
}

func (p *picker) press(s screenData, k tea.KeyPressMsg) action {
	given, q, _ := p.resolve(s.choices)
	p.answers = slices.Clip(p.answers[:len(given)])
	switch a, ok := p.chosen(q.answers); {
	case key.Matches(k, keyBack, keyLeft) && len(given) == 0:
		return action{close: key.Matches(k, keyBack)}
	case key.Matches(k, keyBack, keyLeft):
		p.answers, p.index = p.answers[:len(given)-1], 0
	case key.Matches(k, keyOpen, keyRight) && ok:
		p.answers, p.index = append(p.answers, a.name), 0
		if _, next, pick := p.resolve(s.choices); next.text == "" {
			return action{close: true, send: pick}
		}
	default:
		p.move(k, q.answers, s.height/2)
	}
	return action{}
}

func (p *picker) hints() []hint { return []hint{{"enter", "choose"}, {"↑↓", "move"}} }
