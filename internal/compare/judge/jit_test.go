package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	. "jitdash/internal/dev/fleettest"
)

func jitOff(s *fleet.Snapshot) {
	s.Candidate.ClaimsJIT = true
	SetJIT(s.Baseline, 0)
	SetJIT(s.Candidate, 0)
}

func TestJIT(t *testing.T) {
	testRule(t, JIT, []example{
		{name: "off, against its label", change: jitOff, standing: CannotTell},
		{
			name:   "off, and no label says otherwise",
			change: func(s *fleet.Snapshot) { jitOff(s); s.Candidate.ClaimsJIT = false },
		},
		{name: "on", change: func(s *fleet.Snapshot) { jitOff(s); SetJIT(s.Candidate, 1) }},
		{name: "not exported", change: func(s *fleet.Snapshot) { s.Candidate.ClaimsJIT = true }},
	})
}
