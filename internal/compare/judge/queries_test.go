package judge

import (
	"testing"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
)

func TestQueries(t *testing.T) {
	testCheck(t, queries, []example{
		{name: "all answered"},
		{name: "a fault", change: partialReply,
			standing: result.CannotTell, says: "partial reply"},
	})
}

func TestUnreadRequests(t *testing.T) {
	// unread gives each side, from a minute on, so many more requests for each that was read.
	unread := func(from int64, shares ...float64) func(*fleet.Snapshot) {
		return func(s *fleet.Snapshot) {
			for i, g := range []*fleet.Group{s.Baseline, s.Candidate} {
				g.Unread = &fleet.Series{}
				for _, host := range g.Hosts {
					for step := s.From + from; step < s.To; step++ {
						g.Unread.Reserve(step, step+1)
						g.Unread.AddAt(step, shares[i]*host.Signals[fleet.Requests].At(step))
					}
				}
			}
		}
	}
	testCheck(t, queries, []example{
		{name: "the candidate's failures", change: unread(0, 0, 0.25), standing: result.CannotTell, says: "20"},
		{name: "a few of them", change: unread(0, 0, 0.003), standing: result.CannotTell, says: "could not be read"},
		{name: "only lately", minutes: 300, change: unread(295, 0, 0.01), standing: result.CannotTell},
		{name: "much on both sides", change: unread(0, 0.1, 0.1), standing: result.CannotTell},
		{name: "much of the baseline", change: unread(0, 0.1, 0), standing: result.CannotTell},
		{name: "a trace", change: unread(0, 0, 0.0003)},
		{name: "a little on both sides", change: unread(0, 0.01, 0.01)},
	})
}
