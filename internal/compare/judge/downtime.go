package judge

import (
	"cmp"
	"math"
	"slices"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const downShare = 0.10 // of the time, beyond the baseline's

// These checks block the rollout if the candidate has not been serving, since only what it did serve is timed.
var (
	hostsDown = &check{
		code: "hosts_down", title: "hosts down", looksFor: "failing scrapes",
		run: func(j *Judgement) result.Finding {
			return j.downtime(estimate.Down, "failed scrapes", "Find why: what a host does while it is down is unknown")
		},
	}
	starved = &check{
		code: "starved", title: "traffic", looksFor: "hosts that hang or get no traffic", shows: figure.Throughput.Mean(),
		run: func(j *Judgement) result.Finding {
			return j.downtime(estimate.Stalled, "served almost nothing",
				"Look for a hang, or a load balancer that dropped it. If that was meant, start over with "+j.words.StartOver)
		},
	}
	hostErrors = &check{
		code: "host_errors", title: "host errors", looksFor: "one host that fails more", shows: figure.ErrorRate.Mean(),
		run: func(j *Judgement) result.Finding {
			if j.Of(figure.ErrorRate).Standing == result.NotExported {
				return notExported("a status on the requests")
			}
			f := j.downtime(estimate.Failing, "had many errors", "Find what is different there")
			f.Repeats = f.Standing.Blocks() && j.Of(figure.ErrorRate).Standing.NeedsAttention()
			return f
		},
	}
	holes = &check{
		code: "holes", title: "data gaps", looksFor: "long gaps in the candidate's data", shows: figure.Throughput.Mean(),
		run: func(j *Judgement) result.Finding {
			if j.activity[baseline].Lost() || j.activity[candidate].Lost() {
				return ok() // a side that is silent now has a check of its own
			}
			f := j.downtime(estimate.Unseen, "had no data",
				"What it did then is unknown: find the cause, and start over with "+j.words.StartOver)
			if f.Standing == result.OK {
				return justBack(j)
			}
			return f
		},
	}
)

// downtime finds whether the candidate, or one of its hosts, lost more time to an outage than the baseline did.
func (j *Judgement) downtime(kind estimate.Outage, did, remedy string) result.Finding {
	allowed := downShare
	if kind == estimate.Failing {
		allowed *= 2 // any host has a burst of errors now and then
	}
	exceeds := func(lost, usual estimate.Downtime) bool {
		return math.Round(lost.Steps) >= estimate.MinSteps && lost.Share-usual.Share >= allowed
	}
	for _, sides := range []estimate.Spans{j.watched(), j.latest(time.Hour), j.latest(recentLength)} {
		group, hosts := j.study.Uptime.Lost(kind, candidate, sides[candidate])
		if group.Steps == 0 {
			continue
		}
		usual, theirHosts := j.study.Uptime.Lost(kind, baseline, sides[baseline])
		slices.SortStableFunc(hosts, func(a, b estimate.Downtime) int { return byShare(b, a) })
		who, lost := j.words.Hosts[candidate], group
		// Hosts that run jobs need not be equally busy.
		if !exceeds(group, usual) && len(hosts) > 0 && !j.study.Jobs {
			who, lost = hosts[0].Host, hosts[0]
			hosts, usual = hosts[:1], slices.MaxFunc(append(theirHosts, estimate.Downtime{}), byShare)
		}
		if !exceeds(lost, usual) {
			continue
		}
		f := suspect("%s %s for %s of the last %s", who, did, format.Percent(lost.Share), j.length(sides[candidate].Steps()))
		for _, host := range hosts {
			f.Subjects = append(f.Subjects, host.Host)
		}
		if lost.Host == "" && hosts != nil {
			f.Text += ": " + format.Some(f.Subjects)
		}
		return f.WithRemedy("%s", remedy)
	}
	return ok()
}

func byShare(a, b estimate.Downtime) int { return cmp.Compare(a.Share, b.Share) }

// justBack waits, after a gap that both sides share, until some data is recent.
func justBack(j *Judgement) result.Finding {
	s := j.study
	latest := s.Design.Latest(j.to, fleet.CurrentSteps*estimate.MinSteps)[candidate]
	seen := int64(math.Round(s.Sides[candidate].SeenShare(latest) * float64(latest.Steps())))
	if latest.Steps() == fleet.CurrentSteps*estimate.MinSteps && seen < estimate.MinSteps {
		wait := s.Duration(estimate.MinSteps - seen)
		return waiting("The data has only just come back: needs %s more", format.Duration(wait)).SettlesIn(wait)
	}
	return ok()
}
