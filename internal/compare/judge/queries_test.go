package judge

import "testing"

func TestQueries(t *testing.T) {
	faults := []string{"partial reply"}
	testRule(t, Queries, []example{
		{name: "all answered"},
		{name: "a fault", change: partialReply,
			standing: CannotTell, want: Evidence{Names: faults}},
	})
}
