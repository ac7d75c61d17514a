package present

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/notes"
	"jitdash/internal/format"
)

// A note on several hosts speaks of the worst, which is the first, and names the others.

func (w Words) crashNote(n notes.Note) string {
	causes := strings.Join(n.Names, ", ")
	who, more := n.Hosts[0].Name+", "+w.roles[n.Side]+",", ""
	if len(n.Hosts) > 1 {
		who = fmt.Sprintf("%d hosts %s", len(n.Hosts), w.roles[n.Side])
	}
	if slices.ContainsFunc(n.Hosts, hasCrashInUnknownHalf) {
		who, more = n.Hosts[0].Name, ". "+halfUnknown
		if len(n.Hosts) > 1 {
			who = fmt.Sprintf("%d hosts", len(n.Hosts))
		}
	}
	if len(n.Hosts) > 1 {
		return fmt.Sprintf("%s crashed %d times, last at %s (%s): %s%s",
			who, n.Count, w.clock(n.Time), causes, hostNames(n.Hosts), more)
	}
	when := "at"
	if n.Count > 1 {
		when = fmt.Sprintf("%d times, last at", n.Count)
	}
	return fmt.Sprintf("%s crashed %s %s: %s%s", who, when, w.clock(n.Time), causes, more)
}

const halfUnknown = "Where nothing shows which half of the workers crashed, it counts against the candidate"

func hasCrashInUnknownHalf(h *estimate.Host) bool {
	return slices.ContainsFunc(h.Crashes, func(c fleet.Crash) bool { return c.HalfUnknown })
}

func slowHostNote(hosts []*estimate.Host) string {
	return fmt.Sprintf("%s is %s slower than the median host of its group%s",
		hosts[0].Name, wholePercent(hosts[0].VersusGroup), likewise(hosts))
}

// memoryNote begins with the time that is left, which is its point.
func memoryNote(hosts []*estimate.Host) string {
	h := hosts[0]
	rising := "rising " + format.Bytes(h.Growth) + "/h"
	if math.IsNaN(h.LimitUsed) {
		return h.Name + " may be leaking: its memory is " + rising + likewise(hosts)
	}
	text := h.Name + " is "
	if h.UntilLimit < estimate.LongestWait.Seconds() {
		text += "full in about " + roughly(duration(h.UntilLimit)) + ": it is "
	}
	text += "at " + wholePercent(h.LimitUsed) + " of its memory limit"
	if h.Container != "" {
		text += " (container " + h.Container + ")"
	}
	if h.Steady {
		text += " and " + rising
	}
	return text + likewise(hosts)
}

func likewise(hosts []*estimate.Host) string {
	if len(hosts) == 1 {
		return ""
	}
	return "; likewise " + hostNames(hosts[1:])
}

func hostNames(hosts []*estimate.Host) string {
	var names []string
	for _, h := range hosts {
		names = append(names, h.Name)
	}
	return someNames(names)
}
