package model

import (
	"testing"

	"jitdash/internal/fleet"
)

func TestAGuardrailWhoseDataStopsWithholdsTheVerdict(t *testing.T) {
	for what, stop := range map[string]func(host *fleet.Host, minute int64){
		"error counts": func(host *fleet.Host, minute int64) { host.Signals[fleet.Responses].Clear(epoch+minute, epoch+60) },
		"crash counts": func(host *fleet.Host, minute int64) { host.Signals[fleet.Restarts] = seriesOf(0, minute, steady(0)) },
		"memory figures": func(host *fleet.Host, minute int64) {
			for _, p := range host.Processes {
				p.Signals[fleet.PSS].Clear(epoch+minute, epoch+60)
			}
		},
	} {
		s := faster()
		eachHost(s.Candidate, func(_ int64, host *fleet.Host) { stop(host, 58) })
		wantVerdict(t, judged(s), Better, "Ruby time")
		eachHost(s.Candidate, func(_ int64, host *fleet.Host) { stop(host, 40) })
		wantVerdict(t, judged(s), Unknown, "No "+what+" from "+s.Candidate.Name+" for 20m")
		if what != "crash counts" {
			eachHost(s.Candidate, func(_ int64, host *fleet.Host) { stop(host, 0) })
			wantVerdict(t, judged(s), Unknown, "No "+what)
		}
	}
}
