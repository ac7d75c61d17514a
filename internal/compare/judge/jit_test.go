package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	. "jitdash/internal/dev/fleettest"
)

func turnJITOff(s *fleet.Snapshot) {
	s.Candidate.ClaimsJIT = true
	SetJIT(s.Baseline, 0)
	SetJIT(s.Candidate, 0)
}

func TestJIT(t *testing.T) {
	testCheck(t, jitOff, []example{
		{name: "off, against its label", change: turnJITOff, standing: result.CannotTell},
		{
			name:   "off, and no label says otherwise",
			change: func(s *fleet.Snapshot) { turnJITOff(s); s.Candidate.ClaimsJIT = false },
		},
		{name: "on", change: func(s *fleet.Snapshot) { turnJITOff(s); SetJIT(s.Candidate, 1) }},
		{name: "not exported", change: func(s *fleet.Snapshot) { s.Candidate.ClaimsJIT = true }},
	})
}
