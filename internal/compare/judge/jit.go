package judge

import "jitdash/internal/compare/jit"

// JIT withholds the verdict if the candidate's label says that its JIT is on, and it is
// off on both sides: the experiment then compares nothing.
const JIT Code = "jit"

var jitRule = rule{code: JIT, check: func(m *moment) (Standing, Evidence) {
	if m.Candidate.ClaimsJIT && jit.OffOnBothSides(m.View, m.Design.Watched(m.to)) {
		return CannotTell, Evidence{}
	}
	return pass()
}}
