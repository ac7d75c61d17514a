package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
)

func TestQueries(t *testing.T) {
	faults := []string{"partial reply"}
	testRule(t, Queries, []example{
		{name: "all answered"},
		{name: "a fault", change: func(s *fleet.Snapshot) { s.Faults = faults },
			standing: CannotTell, want: Evidence{Names: faults}},
	})
}
