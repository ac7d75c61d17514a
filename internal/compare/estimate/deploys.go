package estimate

import (
	"slices"
	"time"

	"jitdash/internal/compare/lifecycle"
)

// Deploy is one that reached the candidate after the comparison had begun.
type Deploy struct {
	Time  time.Time
	Step  int64
	Alone bool // the baseline had none
}

// laterDeploys lists them, oldest first. A baseline that lies in the past has nothing to be deployed with.
func laterDeploys(s *Study) (deploys []Deploy) {
	for _, wave := range s.Past.Redeploys[candidate] {
		// The halves of a split run one release, whichever of them shows it.
		alone := !s.ByWorker && !slices.ContainsFunc(s.Past.Redeploys[baseline], func(other lifecycle.Wave) bool {
			return other.Adjoins(wave)
		})
		if s.Design.Running(baseline) {
			deploys = append(deploys, Deploy{wave.Start(), s.StepAt(wave.Start()), alone})
		}
	}
	return deploys
}

// LastDeploy returns the last that began before step to.
func (s *Study) LastDeploy(to int64) (last Deploy, found bool) {
	for _, d := range s.deploys {
		if d.Step < to {
			last, found = d, true
		}
	}
	return last, found
}

// newCandidates is a design whose timings start over at each deploy of the candidate alone. They are pooled
// across a deploy of both sides. Errors and crashes still count, since a restart must not wipe them out.
type newCandidates struct {
	Design
	deploys []Deploy
}

func (d newCandidates) Timed(to int64) Spans {
	sides := d.Design.Timed(to)
	for _, deploy := range d.deploys {
		if deploy.Alone && deploy.Step < to {
			sides = d.Latest(to, to-deploy.Step)
		}
	}
	return sides
}
