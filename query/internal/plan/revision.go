package plan

import (
	"regexp"

	"jitdash/internal/compare/fleet"
)

// PodName matches the name of a Deployment's pod: NAME-HASH-RANDOM, in an alphabet that has no vowels.
var PodName = regexp.MustCompile(`^([a-z0-9-]+)-([b-df-hj-np-tv-xz24-9]{6,10})-[b-df-hj-np-tv-xz24-9]{5}$`)

// Revision is a label that names what a host runs.
type Revision struct {
	Label string
	Whole bool // as in fleet.Revision
	OfPod bool // it holds the name of a pod, of which the revision is a part
}

// Of returns the revision of a series. Its Value is "" if the series names none.
func (r Revision) Of(labels Labels) fleet.Revision {
	found := fleet.Revision{Label: r.Label, Value: labels[r.Label], Whole: r.Whole}
	if m := PodName.FindStringSubmatch(found.Value); r.OfPod && m != nil {
		found.Value = m[1] + "-" + m[2] + "-*"
	} else if r.OfPod {
		found.Value = ""
	}
	return found
}
