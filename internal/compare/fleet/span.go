package fleet

// Span is the steps [From, To).
type Span struct{ From, To int64 }

// Between returns the steps [from, to).
func Between(from, to int64) Span { return Span{from, to} }

// Steps returns how many steps the span has.
func (s Span) Steps() int64 { return max(s.To-s.From, 0) }

// Holds reports whether a step is in the span.
func (s Span) Holds(step int64) bool { return s.From <= step && step < s.To }

// Within returns the part of the span that lies in another.
func (s Span) Within(outer Span) Span { return Span{max(s.From, outer.From), min(s.To, outer.To)} }

// Joined returns the shortest span that holds both.
func (s Span) Joined(other Span) Span {
	switch {
	case s.Steps() == 0:
		return other
	case other.Steps() == 0:
		return s
	}
	return Span{min(s.From, other.From), max(s.To, other.To)}
}

// Last returns the span's last so many steps.
func (s Span) Last(steps int64) Span { return Span{max(s.From, s.To-steps), s.To} }

// Earlier returns the span moved back by so many steps.
func (s Span) Earlier(steps int64) Span { return Span{s.From - steps, s.To - steps} }

// Part returns the i-th of n nearly equal parts.
func (s Span) Part(i, n int) Span {
	return Span{s.From + s.Steps()*int64(i)/int64(n), s.From + s.Steps()*int64(i+1)/int64(n)}
}
