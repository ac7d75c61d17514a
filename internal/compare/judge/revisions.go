package judge

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/jit"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// rollingDeploy is how long the candidate may run a new revision before the baseline does, in a deploy of both.
const rollingDeploy = 15 * time.Minute

// revisions withholds the verdict if most of the candidate runs what the baseline does, as when
// a label has outlived a rollout. Groups may share a revision if something else shows that they differ.
var revisions = &check{
	code: "revisions", title: "revisions", looksFor: "candidate hosts that run the baseline's revision",
	run: func(j *Judgement) result.Finding {
		all := slices.SortedFunc(maps.Keys(j.study.Candidate.Revisions), func(a, b fleet.Revision) int {
			return cmp.Or(cmp.Compare(a.Label, b.Label), cmp.Compare(a.Value, b.Value))
		})
		for _, first := range slices.CompactFunc(slices.Clone(all), sameLabel) {
			ofLabel := slices.DeleteFunc(slices.Clone(all), func(r fleet.Revision) bool { return !sameLabel(r, first) })
			f := j.sharedRevision(ofLabel)
			if f.Standing != result.OK && !jit.MostlyInCandidate(j.study.View, j.watched()) {
				return f
			}
		}
		return ok()
	},
}

func sameLabel(a, b fleet.Revision) bool { return a.Label == b.Label }

// sharedRevision judges the candidate's values of one label.
func (j *Judgement) sharedRevision(values []fleet.Revision) result.Finding {
	s, steps := j.study, j.timed()[candidate]
	share := func(side int, r fleet.Revision, in fleet.Span) float64 {
		requests, _ := s.Sides[side].Revisions[r].Sum(in)
		all, _ := s.Sides[side].Requests.Sum(in)
		return requests / max(all, 1)
	}
	var shared, own []string
	var alike float64 // the share of both groups' requests that ran the same
	settled := false  // one of its own is no mere start of a deploy
	for _, r := range values {
		switch ours, theirs := share(candidate, r, steps), share(baseline, r, j.watched()[baseline]); {
		case ours == 0:
		case theirs > 0:
			shared, alike = append(shared, format.Plain(r.Value)), alike+min(ours, theirs)
		default:
			lately := steps.Last(s.Steps(rollingDeploy))
			own = append(own, format.Plain(r.Value))
			settled = settled || share(candidate, r, lately) > 0 && s.Candidate.Revisions[r].Start() < lately.From
		}
	}
	if alike <= 0.5 || own == nil && !values[0].Whole || !settled && j.Latency.Outcome() == result.Better {
		return ok()
	}
	label := format.Plain(values[0].Label)
	f := cannotTell("Most of the candidate runs the baseline's revision: %s %s", label, format.Some(shared))
	if own == nil {
		return f.WithRemedy("Nothing shows that the groups differ. Check that the candidate is deployed; " +
			"if its JIT is turned on at run time, export that with the probe")
	}
	return f.WithRemedy("A label may have outlived a rollout. Only %s is the candidate's own: "+
		"choose it by %s with --candidate, or give a later --since", format.Some(own), label)
}
