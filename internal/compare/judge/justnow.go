package judge

import "jitdash/internal/compare/fleet"

// JustNow holds a pass back for what has happened to the candidate since the last whole
// step, which the other rules see only minutes later. Names are the hosts.
const (
	JustNow Code = "just_now"

	JustCrashed   Cause = "crashed"
	JustDown      Cause = "down"
	JustRestarted Cause = "restarted"
)

var justNowRule = rule{code: JustNow, check: func(m *moment) (Standing, Evidence) {
	if m.to < m.To {
		return pass() // in a replay, that step has since become whole
	}
	ours, theirs := latestOf(m.Sides[candidate], m.to), latestHosts{all: 1}
	if m.Design.Running(baseline) {
		theirs = latestOf(m.Sides[baseline], m.to)
	}
	// A page that has never answered may be a candidate that cannot start.
	ours.down, ours.all = append(ours.down, m.NeverAnswered...), ours.all+float64(len(m.NeverAnswered))
	ours.downTwice = ours.downTwice || len(m.NeverAnswered) > 0

	expected := m.CrashCounts.Expected() + theirs.crashes*ours.all/max(theirs.all, 1)
	oneLostScrape := len(ours.down) == 1 && !ours.downTwice && ours.all > 2
	switch {
	case ours.crashes > 0 && m.CrashCounts.Count[candidate]+ours.crashes > crashSlack*expected+m.budget.Crashes:
		return Suspect, Evidence{Cause: JustCrashed, Names: ours.crashed, Amount: ours.halfUnknown}
	case !oneLostScrape && ours.share(ours.down)-theirs.share(theirs.down) >= downShare:
		return Suspect, Evidence{Cause: JustDown, Names: ours.down}
	case ours.share(ours.restarted) >= downShare:
		return Suspect, Evidence{Cause: JustRestarted, Names: ours.restarted}
	}
	return pass()
}}

// latestHosts sorts a side's hosts by what has just become of them.
type latestHosts struct {
	all, crashes             float64
	halfUnknown              float64 // of the crashes
	crashed, down, restarted []string
	downTwice                bool
}

func (h latestHosts) share(names []string) float64 { return float64(len(names)) / max(h.all, 1) }

func latestOf(side *fleet.Side, to int64) (h latestHosts) {
	for _, host := range side.Members {
		latest := host.Latest
		if host.PresentAt(to) || latest != (fleet.Latest{}) {
			h.all++
		}
		if latest.Crashes > 0 {
			h.crashed, h.crashes = append(h.crashed, host.Name), h.crashes+latest.Crashes
			h.halfUnknown += latest.UnlabelledCrashes
		}
		if latest.FailedScrapes > 0 {
			h.down, h.downTwice = append(h.down, host.Name), h.downTwice || latest.FailedScrapes > 1
		}
		if latest.Restarted {
			h.restarted = append(h.restarted, host.Name)
		}
	}
	return h
}
