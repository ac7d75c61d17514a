package judge

import (
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

// justNow blocks the rollout for what has happened to the candidate since the
// last whole step, which the other checks see only minutes later.
var justNow = &check{
	code: "just_now", title: "last scrapes", looksFor: "a crash, restart or outage since the last step",
	run: func(j *Judgement) result.Finding {
		s := j.study
		if j.to < s.To {
			return ok() // in a replay, that step has since become whole
		}
		ours, theirs := latestOf(s.Sides[candidate], j.to), latestHosts{all: 1}
		if s.Design.Running(baseline) {
			theirs = latestOf(s.Sides[baseline], j.to)
		}
		// A page that has never answered may be a candidate that cannot start.
		ours.down = append(ours.down, s.NeverAnswered...)
		ours.all += float64(len(s.NeverAnswered))
		ours.downTwice = ours.downTwice || len(s.NeverAnswered) > 0

		expected := j.Crashes.Expected() + theirs.crashes*ours.all/max(theirs.all, 1)
		allowed := crashSlack*expected + float64(j.budget.MaxCrashes)
		tooManyCrashes := ours.crashes > 0 && j.Crashes.Count[candidate]+ours.crashes > allowed
		oneLostScrape := len(ours.down) == 1 && !ours.downTwice && ours.all > 2
		switch {
		case tooManyCrashes:
			f := suspect("%s, %s, just crashed", format.Some(ours.crashed), j.words.In[candidate])
			if ours.halfUnknown > 0 {
				f = suspect("%s just crashed. %s", format.Some(ours.crashed), HalfUnknown)
			}
			f.Repeats = j.Of(figure.Crashes).Standing == result.Breached
			return f.About(ours.crashed)
		case !oneLostScrape && ours.share(ours.down)-theirs.share(theirs.down) >= downShare:
			return suspect("Hosts are down, and fail their scrapes: %s", format.Some(ours.down)).About(ours.down)
		case ours.share(ours.restarted) >= downShare:
			return suspect("%s, %s, just restarted", format.Some(ours.restarted), j.words.In[candidate]).About(ours.restarted)
		}
		return ok()
	},
}

// HalfUnknown explains a crash on a host with split workers that may have been in either half.
const HalfUnknown = "Where nothing shows which half of the workers crashed, it counts against the candidate"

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
