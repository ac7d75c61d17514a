package watch

import (
	"context"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/feed"
	"jitdash/query"
)

// Send queues a request and cuts short the poll under way, so that a hanging query delays nothing.
func (m *Monitor) Send(r feed.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, r)
	m.interrupt()
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// takeRequests empties the queue. The next request to arrive calls interrupt.
func (m *Monitor) takeRequests(interrupt context.CancelFunc) []feed.Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	requests := m.requests
	m.requests, m.interrupt = nil, interrupt
	select {
	case <-m.wake:
	default:
	}
	return requests
}

// applyAll carries out the requests, and reports whether a poll should follow.
func (m *Monitor) applyAll(requests []feed.Request) bool {
	s, view := m.session, &m.state.View
	m.state.Notice = ""
	needsPoll := len(requests) == 0
	for _, r := range requests {
		needsPoll = m.apply(r) || needsPoll
	}
	view.Live, view.Length, view.Back = s.live(), s.length, 0
	s.playback.hold(view.Paused || !s.pinned.IsZero())
	if !s.pinned.IsZero() {
		view.Back = s.naturalEnd().Sub(s.pinned)
	}
	if m.state.Fault != nil && needsPoll {
		m.state.Fault = new(*m.state.Fault)
		m.state.Fault.RetryAt = time.Time{}
	}
	if len(requests) > 0 || m.state.Fault != nil {
		m.OnChange(m.state)
	}
	return needsPoll || !view.Paused
}

// apply carries out a request, and reports whether it calls for a poll even while paused.
func (m *Monitor) apply(request feed.Request) bool {
	s := m.session
	m.state.Notice = ""
	beforeAfter := s.plan.BeforeAfter()
	switch r := request.(type) {
	case feed.Pause:
		m.state.View.Paused = bool(r)
		return !bool(r)
	case feed.GoLive:
		s.pinned, m.state.View.Paused = time.Time{}, false
	case feed.SetLength:
		if beforeAfter {
			m.state.Notice = "a before/after window is fixed by its deploy"
			return false
		}
		s.length = time.Duration(r)
	case feed.Pan:
		s.pan(int(r))
	case feed.Swap:
		if s.report != nil && s.report.Results[0].Alone() {
			m.state.Notice = "there is only one group"
			return false
		} else if beforeAfter {
			m.state.Notice = "before and after cannot be swapped"
			return false
		} else if s.plan.Arms != "" {
			m.state.Notice = "arms cannot be swapped; choose another baseline in the picker"
			return false
		}
		s.swapped, s.report, s.verdicts = !s.swapped, nil, nil
	case feed.Retry:
		if m.state.Fault == nil { // after a fault, carrying on is quicker
			s.poller = nil
		}
	case feed.Pick:
		m.pick(r)
	}
	return true
}

// pan moves the window's end by quarters of its length, within the experiment.
func (s *Session) pan(quarters int) {
	if s.poller == nil {
		return
	}
	since, until := s.window()
	first := s.plan.Since
	if s.plan.BeforeAfter() {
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
	s.pinned = until
	if until.Add(max(length/8, s.plan.Step/2)).After(s.naturalEnd()) {
		s.pinned = time.Time{}
	}
}

func (m *Monitor) pick(r feed.Pick) {
	within := func(i, n int) bool { return i >= 0 && i < n }
	if !within(r.Choice, len(m.state.Choices)) {
		return
	}
	s, choice := m.session, m.state.Choices[r.Choice]
	o := s.Options
	o.Filter, o.Baseline, o.Candidate, o.Deploy, o.FindDeploy = choice.Filter, "", "", time.Time{}, false
	o.BaselineName, o.CandidateName = "", "" // they were other groups'
	o.Arms, o.Design, o.Switched = "", "", time.Time{}
	switch groups := choice.Groups; {
	case within(r.Baseline, len(groups)) && r.Candidate == feed.AllArms && choice.Arms:
		o.Baseline, o.Arms = groups[r.Baseline].Selector, choice.Label
	case within(r.Baseline, len(groups)) && within(r.Candidate, len(groups)):
		o.Baseline, o.Candidate = groups[r.Baseline].Selector, groups[r.Candidate].Selector
	case within(r.Candidate, len(choice.Deploys)):
		o.Deploy = choice.Deploys[r.Candidate]
	case choice.Alone && choice.Insist:
		o.Design = string(fleet.OneGroup)
	case choice.Alone:
	case len(groups) == 0:
		o.FindDeploy = true
	default:
		return
	}
	s.Options, s.Notes, s.playback.at = o, nil, time.Time{}
	s.poller, s.plan, s.report, s.verdicts, s.swapped, s.pinned = nil, query.Plan{}, nil, nil, false, time.Time{}
	m.state.Report, m.state.Polled, m.state.Fault, m.state.MustChoose, m.failures = nil, time.Time{}, nil, false, 0
	if !r.Save {
		return
	}
	if s.Save == nil {
		m.state.Notice = "not saved: choices are kept for servers only"
	} else if path, err := s.Save(o); err != nil {
		m.state.Notice = "not saved: " + err.Error()
	} else {
		m.state.Notice = "saved in " + path
	}
}
