package judge

import "jitdash/internal/compare/fleet"

// Design holds a pass back if the user insists on a design that the data does not allow, or not yet.
const Design Code = "design"

var designRule = rule{code: Design, check: func(m *moment) (Standing, Evidence) {
	switch m.Insisted {
	case "", m.Design.Name():
		return pass()
	case fleet.Crossover:
		return Waiting, Evidence{}
	}
	return CannotTell, Evidence{}
}}
