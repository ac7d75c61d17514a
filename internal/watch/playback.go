package watch

import "time"

// playback moves the window's end through data that is all there already, as if it were arriving.
type playback struct {
	at    time.Time // the window's end; zero before the first poll, and once it has caught up
	moved time.Time // when that last moved, by the wall clock; zero while it is held
	held  bool
}

func (s *Session) playing() bool { return !s.playback.at.IsZero() }

// play moves the playback on. It begins once the deployed hosts have had time to
// report, and ends where the source does.
func (s *Session) play() {
	p, start := &s.playback, s.plan.Since
	if s.Speed == 0 {
		return
	}
	if !p.moved.IsZero() && !p.held {
		p.at = p.at.Add(time.Duration(float64(now().Sub(p.moved)) * s.Speed))
	}
	if !s.plan.Deploy.IsZero() {
		start = s.plan.Deploy
	}
	if first := start.Add(4 * s.plan.Step); p.at.Before(first) {
		p.at = first
	}
	if p.moved = now(); p.held {
		p.moved = time.Time{}
	}
	if !p.at.Before(s.sourceEnd()) {
		s.Speed, s.playback = 0, playback{}
	}
}

// hold stops the playback where it is, or lets it go on.
func (p *playback) hold(held bool) {
	if p.held = held; held {
		p.moved = time.Time{}
	}
}

// untilNextStep returns how long the playback takes to finish a step, but leaves time to draw.
func (s *Session) untilNextStep() time.Duration {
	left := s.plan.Step - time.Duration(s.playback.at.UnixNano())%s.plan.Step
	return max(time.Duration(float64(left)/s.Speed)-now().Sub(s.playback.moved), 100*time.Millisecond)
}
