package watch

import (
	"math"
	"slices"
	"time"

	"jitdash/internal/feed"
	"jitdash/query"
)

// apply carries out a request, and reports whether it calls for a look even while paused.
func (l *Loop) apply(request feed.Request) bool {
	s := l.session
	l.state.Notice = ""
	beforeAfter := !s.plan.Deploy.IsZero()
	switch r := request.(type) {
	case feed.Pause:
		l.state.View.Paused = bool(r)
		return !bool(r)
	case feed.GoLive:
		s.pinned, l.state.View.Paused = time.Time{}, false
	case feed.SetLength:
		if beforeAfter {
			l.state.Notice = "a before/after window is fixed by its deploy"
			return false
		}
		s.length = time.Duration(r)
	case feed.Pan:
		s.pan(int(r))
	case feed.Swap:
		if beforeAfter {
			l.state.Notice = "before and after cannot be swapped"
			return false
		}
		s.swapped, s.report, s.verdicts = !s.swapped, nil, nil
	case feed.Pick:
		l.pick(r)
	}
	return true
}

// pan moves the window's end by quarters of its length, within the experiment.
func (s *Session) pan(quarters int) {
	if s.poller == nil {
		return
	}
	since, until := s.Window()
	first := s.plan.Since
	if !s.plan.Deploy.IsZero() {
		since, first = s.plan.Deploy, s.plan.Deploy
	}
	length := max(until.Sub(since), s.length)
	if s.length == 0 {
		length = s.naturalEnd().Sub(since)
	}
	until = until.Add(time.Duration(quarters) * max(length/4, s.plan.Step))
	if earliest := first.Add(max(s.length, length/4, s.plan.Step)); until.Before(earliest) {
		until = earliest
	}
	if s.pinned = until; until.Add(max(length/8, s.plan.Step/2)).After(s.naturalEnd()) {
		s.pinned = time.Time{}
	}
}

func (l *Loop) offer(choices []query.Choice) {
	l.choices, l.state.Choices = choices, make([]feed.Choice, len(choices))
	for i, c := range choices {
		shown := feed.Choice{Application: c.Application, Label: c.Label, Deploy: len(c.Groups) == 0}
		for _, g := range candidateFirst(c.Groups) {
			shown.Options = append(shown.Options, feed.Option{Name: g.Name, Hosts: g.Hosts, PerSecond: g.PerSecond})
		}
		for _, deploy := range c.Deploys {
			shown.Options = append(shown.Options, feed.Option{Name: deploy.Local().Format("Jan 2 15:04"), PerSecond: math.NaN()})
		}
		if len(shown.Options) == 0 {
			shown.Options = []feed.Option{{Name: "the latest", PerSecond: math.NaN()}}
		}
		l.state.Choices[i] = shown
	}
}

// candidateFirst puts groups in the order in which the picker asks for them.
func candidateFirst(groups []query.Group) []query.Group {
	if groups = slices.Clone(groups); len(groups) > 1 {
		groups[0], groups[1] = groups[1], groups[0]
	}
	return groups
}

func (l *Loop) pick(r feed.Pick) {
	within := func(i, n int) bool { return i >= 0 && i < n }
	if !within(r.Choice, len(l.choices)) {
		return
	}
	s, choice := l.session, l.choices[r.Choice]
	o := s.Options
	o.Filter, o.Baseline, o.Candidate, o.Deploy, o.FindDeploy = choice.Filter, "", "", time.Time{}, false
	switch groups := candidateFirst(choice.Groups); {
	case within(r.Baseline, len(groups)) && within(r.Candidate, len(groups)):
		o.Baseline, o.Candidate = groups[r.Baseline].Selector, groups[r.Candidate].Selector
	case within(r.Candidate, len(choice.Deploys)):
		o.Deploy = choice.Deploys[r.Candidate]
	case len(groups) == 0:
		o.FindDeploy = true
	default:
		return
	}
	s.Options, s.Notes = o, nil
	s.poller, s.plan, s.report, s.verdicts, s.swapped, s.pinned = nil, query.Plan{}, nil, nil, false, time.Time{}
	l.state.Report, l.state.Fault, l.state.MustChoose, l.failures = nil, nil, false, 0
	if !r.Save {
		return
	}
	if s.Save == nil {
		l.state.Notice = "not saved: choices are kept for servers only"
	} else if path, err := s.Save(o); err != nil {
		l.state.Notice = "not saved: " + err.Error()
	} else {
		l.state.Notice = "saved in " + path
	}
}
