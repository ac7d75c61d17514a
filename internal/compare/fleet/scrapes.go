package fleet

// Scrapes is how the last round went, when jitdash scrapes metrics pages itself.
type Scrapes struct {
	NeverAnswered []string // instances
	Notes         []Note
	Err           error // set when no page answered
}

// Warn adds a note.
func (s *Scrapes) Warn(code, text string) {
	s.Notes = append(s.Notes, Note{Code: code, Text: text, Warning: true})
}
