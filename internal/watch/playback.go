package watch

import (
	"context"
	"time"
)

// playback moves the window's end through data that is all there already, as if it were arriving.
type playback struct {
	at    time.Time // the window's end; zero before the first poll, and once it has caught up
	moved time.Time // when that last moved, by the wall clock; zero while it is held
	held  bool
}

func (s *Session) playing() bool { return !s.playback.at.IsZero() }

// play moves the playback on, until it reaches the source's end.
func (s *Session) play(ctx context.Context) (err error) {
	p := &s.playback
	switch {
	case s.Speed == 0:
		return nil
	case p.at.IsZero():
		err = s.cue(ctx)
	case !p.moved.IsZero():
		p.at = p.at.Add(time.Duration(float64(now().Sub(p.moved)) * s.Speed))
	}
	p.moved = now()
	if p.held {
		p.moved = time.Time{}
	}
	if err != nil {
		p.at = time.Time{}
	} else if !p.at.Before(s.sourceEnd()) {
		s.Speed, s.playback = 0, playback{}
	}
	return err
}

// cue puts the playback just after the deploy. Discovery knows only roughly when
// the candidate began, so cue reads on until it has hosts.
func (s *Session) cue(ctx context.Context) error {
	p, lead := &s.playback, 3*s.plan.Step
	if s.plan.BeforeAfter() {
		p.at = s.plan.Deploy.Add(lead)
		return nil
	}
	for ahead := 2 * lead; ; ahead *= 2 {
		p.at = s.plan.Since.Add(ahead)
		if !p.at.Before(s.sourceEnd()) {
			p.at = s.plan.Since.Add(lead)
			return nil
		}
		if _, err := s.read(ctx, nil); err != nil {
			return err
		}
		if r := s.compare(s.snapshots()).Results[0]; r.Candidate.Hosts > 0 {
			p.at = r.Window.Start.Add(lead)
			return nil
		}
	}
}

// hold stops the playback where it is, or lets it go on.
func (p *playback) hold(held bool) {
	p.held = held
	if held {
		p.moved = time.Time{}
	}
}

// untilNextStep returns how long the playback takes to finish a step, but leaves time to draw.
func (s *Session) untilNextStep() time.Duration {
	left := s.plan.Step - time.Duration(s.playback.at.UnixNano())%s.plan.Step
	return max(time.Duration(float64(left)/s.Speed)-now().Sub(s.playback.moved), 100*time.Millisecond)
}
