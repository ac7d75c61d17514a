package judge

import (
	"testing"

	"jitdash/internal/compare/result"
)

func TestQueries(t *testing.T) {
	testCheck(t, queries, []example{
		{name: "all answered"},
		{name: "a fault", change: partialReply,
			standing: result.CannotTell, says: "partial reply"},
	})
}
