package fleet

import "jitdash/internal/compare/result"

// Scrapes is how the last round went, when jitdash scrapes metrics pages itself.
type Scrapes struct {
	NeverAnswered []string // instances
	Notes         []result.Finding
	Err           error // set when no page answered
	// WithoutProbe says what to set if no requests are found. It is "" if some page is the probe's.
	WithoutProbe string
}

// Warn adds a note.
func (s *Scrapes) Warn(code, text string) {
	s.Notes = append(s.Notes, result.Finding{Code: code, Standing: result.Warning, Text: text})
}
