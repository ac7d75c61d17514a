package tui

import (
	"math"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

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
func (p *picker) resolve(choices []feed.Choice) (given []answer, next question, pick feed.Pick) {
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
	choice := choices[pick.Choice]
	if choice.Deploy {
		pick.Candidate, ok = ask(optionQuestion("Compare before and after which deploy?", choice, -1))
	} else if pick.Candidate, ok = ask(candidateQuestion(choice)); ok {
		q := optionQuestion("Which group is the baseline?", choice, pick.Candidate)
		if pick.Candidate == feed.AllArms { // the options begin with the likeliest candidate, and then baseline
			q.answers[0], q.answers[1] = q.answers[1], q.answers[0]
		}
		pick.Baseline, ok = ask(q)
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

func choiceQuestion(choices []feed.Choice) question {
	q := question{text: "What separates the groups, and in which application?"}
	for i, c := range choices {
		a := answer{name: c.Label + " in " + c.Application, index: i, perSecond: math.NaN()}
		var names []string
		for _, option := range c.Options {
			names = append(names, option.Name)
			if !c.Deploy {
				a.hosts, a.perSecond = a.hosts+option.Hosts, sumKnown(a.perSecond, option.PerSecond)
			}
		}
		a.about = strings.Join(names, ", ")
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

func candidateQuestion(c feed.Choice) question {
	q := optionQuestion("Which group is the candidate, with the change?", c, -1)
	if c.Arms {
		q.answers = append(q.answers, answer{name: "each of them (--arms)", index: feed.AllArms, perSecond: math.NaN()})
	}
	return q
}

func optionQuestion(text string, c feed.Choice, taken int) question {
	q := question{text: text}
	for i, option := range c.Options {
		if i != taken {
			q.answers = append(q.answers, answer{name: option.Name, index: i, hosts: option.Hosts, perSecond: option.PerSecond})
		}
	}
	return q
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
