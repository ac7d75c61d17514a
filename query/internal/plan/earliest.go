package plan

import (
	"slices"
	"time"
)

// Earliest returns a time before which no query of a comparison reads. Until must be set.
func (o Options) Earliest() time.Time {
	start := o.Until.Add(-24 * time.Hour) // discovery looks back this far, even for a shorter window
	if o.FindDeploy {
		o.Deploy = start
	}
	reaches := []time.Time{start.Add(-MostHistory)}
	for _, given := range []time.Time{o.Since, o.Switched} {
		if !given.IsZero() {
			reaches = append(reaches, given.Add(-MostHistory))
		}
	}
	if !o.Deploy.IsZero() {
		reaches = append(reaches, o.Deploy.Add(-DeployHistory))
	}
	// A host's warm-up is judged from the steps before the first.
	lookback := o.Warmup + 4*MaxAbsence*max(o.Step, time.Minute)
	return slices.MinFunc(reaches, time.Time.Compare).Add(-lookback)
}
