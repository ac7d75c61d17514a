package notes

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/estimate"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/judge"
	"jitdash/internal/compare/result"
	"jitdash/internal/format"
)

const (
	leakBytes = 15 << 20 // an hour, at the least
	leakShare = 0.004    // of the host's memory an hour, at the least
	slowHost  = 0.15     // above its group's median, at the least
)

// hostWarning declares one way in which a host can stand out from its group.
type hostWarning struct {
	code    string
	applies func(h result.Host, g group) bool
	briefly func(h result.Host) string // for a table of hosts
	fully   func(h result.Host) string // for a note
	worse   func(a, b result.Host) int // orders the hosts that it applies to

	aboutMemory bool
}

// group is what a host is compared with.
type group struct {
	growths []float64 // of its warm hosts' memory, sorted
	slow    float64   // how far above the median latency a host stands out
}

var hostWarnings = []hostWarning{
	{
		code: "memory_leak", applies: leaks, fully: describeMemory, worse: soonerFull, aboutMemory: true,
		briefly: func(h result.Host) string { return "leaking " + format.Bytes(float64(h.Growth)) + "/h" },
	},
	{
		code: "memory_limit", fully: describeMemory, worse: soonerFull, aboutMemory: true,
		applies: func(h result.Host, g group) bool {
			near := h.Headroom != nil && (h.Headroom.OnCourse || h.Headroom.Share >= estimate.FullShare)
			return near && h.Status != result.HostGone && !leaks(h, g)
		},
		briefly: func(h result.Host) string { return format.Percent(h.Headroom.Share) + " of limit" },
	},
	{
		code: "slow_host",
		applies: func(h result.Host, g group) bool {
			return h.Status == result.HostWarm && h.Requests >= estimate.MinRequests && float64(h.VersusGroup) > g.slow
		},
		briefly: func(h result.Host) string { return format.Percent(float64(h.VersusGroup)) + " slower" },
		fully: func(h result.Host) string {
			return h.Name + " is " + format.Percent(float64(h.VersusGroup)) + " slower than the median host of its group"
		},
		worse: func(a, b result.Host) int { return cmp.Compare(b.VersusGroup, a.VersusGroup) },
	},
}

// diagnoseHosts gives each host of the result its problems, puts the worst first, and returns the notes on them.
func diagnoseHosts(c comparison, e judge.Experiment) (notes []result.Finding) {
	hosts := c.result.Hosts
	groups := map[string]group{}
	for _, side := range result.Sides {
		groups[side] = groupOf(hosts, side, e)
	}
	warningsOf := func(h result.Host) []hostWarning {
		fine := func(w hostWarning) bool { return !w.applies(h, groups[h.Side]) }
		return slices.DeleteFunc(slices.Clone(hostWarnings), fine)
	}
	for i, h := range hosts {
		hosts[i].Severity, hosts[i].Problem = problems(h, warningsOf(h))
	}
	slices.SortStableFunc(hosts, func(a, b result.Host) int {
		return cmp.Or(b.Severity.Urgency()-a.Severity.Urgency(), len(warningsOf(b))-len(warningsOf(a)),
			crashCount(b)-crashCount(a), cmp.Compare(b.VersusGroup, a.VersusGroup))
	})
	for _, side := range candidateFirst {
		for _, w := range hostWarnings {
			affected := slices.DeleteFunc(slices.Clone(hosts), func(h result.Host) bool {
				return h.Side != result.Sides[side] || !w.applies(h, groups[h.Side])
			})
			if len(affected) > 0 && c.study.Design.Running(side) {
				f := w.note(affected)
				f.Repeats = w.aboutMemory && repeatsMemoryLimit(c, affected)
				notes = append(notes, f)
			}
		}
	}
	return notes
}

// repeatsMemoryLimit reports whether the check of the memory limit names all of some hosts.
// It then gets the first one's figures.
func repeatsMemoryLimit(c comparison, hosts []result.Host) bool {
	const code = "memory_limit"
	check := c.result.Checks[slices.IndexFunc(c.result.Checks, func(f result.Finding) bool { return f.Code == code })]
	unnamed := func(h result.Host) bool {
		return h.Side != check.Side || h.Headroom == nil || !slices.Contains(check.Subjects, h.Name)
	}
	if slices.ContainsFunc(hosts, unnamed) {
		return false
	}
	first := hosts[0]
	detail := "the limit is " + format.Bytes(first.Headroom.Limit) + inContainer(first)
	if first.SteadyGrowth {
		detail = rising(first) + " to a limit of " + format.Bytes(first.Headroom.Limit) + inContainer(first)
	}
	if len(check.Subjects) > 1 {
		detail = "on " + first.Name + ", " + detail
	}
	return c.addToCheck(code, detail)
}

func groupOf(hosts []result.Host, side string, e judge.Experiment) group {
	g := group{slow: slowHost}
	if e.HostSpread != nil {
		g.slow = max(slowHost, 4**e.HostSpread)
	}
	for _, h := range hosts {
		if h.Side == side && h.Status == result.HostWarm && h.Growth.Known() {
			g.growths = append(g.growths, float64(h.Growth))
		}
	}
	slices.Sort(g.growths)
	return g
}

func crashCount(h result.Host) int {
	if !h.Crashes.Known() {
		return 0
	}
	return int(h.Crashes)
}

// problems says what stands out about a host, in a few words, and how urgent that is.
func problems(h result.Host, warnings []hostWarning) (result.Standing, string) {
	var parts []string
	for _, w := range warnings {
		parts = append(parts, w.briefly(h))
	}
	if h.Restarts > 0 {
		parts = append(parts, format.Count(h.Restarts, "restart", "restarts"))
	}
	if n := crashCount(h); n > 0 {
		return result.Alarm, strings.Join(slices.Insert(parts, 0, format.Count(n, "crash", "crashes")), ", ")
	}
	return result.WarningIf(parts != nil), strings.Join(parts, ", ")
}

// note describes the worst of some hosts, and names the others.
func (w hostWarning) note(hosts []result.Host) result.Finding {
	slices.SortStableFunc(hosts, w.worse)
	f := result.Finding{Code: w.code, Standing: result.Warning, Text: w.fully(hosts[0])}
	for _, h := range hosts {
		f.Subjects = append(f.Subjects, h.Name)
	}
	if len(hosts) > 1 {
		f.Text += "; also " + format.Some(f.Subjects[1:])
	}
	return f
}

// leaks allows that young processes all grow. A leak outgrows the other hosts, or goes on for too long.
func leaks(h result.Host, g group) bool {
	growth, least := float64(h.Growth), max(leakBytes, leakShare*float64(h.Memory))
	outgrows := len(g.growths) > 1 && growth > 2*g.growths[(len(g.growths)-1)/2]+least/2
	noGuide := len(g.growths) == 1 || !h.Age.Known()
	lasts := float64(h.Age) > fleet.PlateauAge.Seconds() || h.WarmFor >= estimate.GrowthLength && noGuide
	return h.Status != result.HostGone && h.SteadyGrowth && growth >= least && (outgrows || lasts)
}

// soonerFull puts first the host that will run out of memory first. An unknown figure comes last.
func soonerFull(a, b result.Host) int {
	share := func(h result.Host) float64 { return cmp.Or(h.Headroom, &result.Headroom{}).Share }
	return cmp.Or(cmp.Compare(-b.UntilLimit, -a.UntilLimit),
		cmp.Compare(share(b), share(a)), cmp.Compare(b.Growth, a.Growth))
}

// describeMemory begins with the time that is left, which matters most.
func describeMemory(h result.Host) string {
	if h.Headroom == nil {
		return h.Name + " may be leaking: its memory is " + rising(h)
	}
	text := h.Name + " is "
	if float64(h.UntilLimit) < estimate.LongestWait.Seconds() {
		text += "full in about " + format.Roughly(time.Duration(h.UntilLimit)*time.Second) + ": it is "
	}
	text += "at " + format.Percent(h.Headroom.Share) + " of its memory limit" + inContainer(h)
	if h.SteadyGrowth {
		text += " and " + rising(h)
	}
	return text
}

func rising(h result.Host) string { return "rising " + format.Bytes(float64(h.Growth)) + "/h" }

func inContainer(h result.Host) string {
	if h.Headroom.Container == "" {
		return ""
	}
	return " (container " + h.Headroom.Container + ")"
}
