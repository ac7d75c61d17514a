package acceptance

import (
	"testing"
	"time"

	"jitdash/internal/dev/fixture"
)

func TestJobsBesideWebAreComparedOnlyWhenAskedFor(t *testing.T) {
	all := exporters(t)
	file := fixture.File(t, fixture.New(time.Unix(1798200000, 0)).Store(all["yabeda"], all["yabeda_jobs"]))
	givesKnownAnswer(t, all["yabeda"], report(t, file))
	givesKnownAnswer(t, all["yabeda_jobs"], report(t, file, "--workload", "jobs"))
}
