// Package plan holds what discovery decided: which series to read, and on what grid of time.
package plan

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"jitdash/internal/choice"
	"jitdash/internal/compare/fleet"
	"jitdash/internal/compare/result"
	"jitdash/internal/read/promapi"
	"jitdash/query/internal/batch"
	"jitdash/query/internal/profile"
	"jitdash/query/internal/promql"
)

const (
	// MaxRoutes is the most routes that a group may have.
	MaxRoutes = 2000
	// MaxArms is the most candidates that can share a baseline.
	MaxArms = 8
	// MaxAbsence is how many steps a host must be gone before it counts as a new one.
	MaxAbsence = 15
	// MaxScrapeGap is the longest gap, in steps, across which errors are still counted.
	MaxScrapeGap = 5
	// SummaryWindow is how long a summary's quantiles go on reflecting old requests.
	SummaryWindow = 4 * time.Minute
	// DeployHistory is what a before/after comparison reads before its deploy.
	DeployHistory = 25 * time.Hour
)

// Plan is everything that polling needs to know.
type Plan struct {
	Options Options         // as the user gave them
	Choices []choice.Choice // what else could be compared; the last is a deploy

	*Family
	Application string // for people: "shop (yabeda)"
	HostLabel   string
	Targets     []Labels // of the last day
	Routes      int      // how many there are

	Sides       []Side          // the baseline and then each candidate, or the one group
	Scope       promql.Matchers // for every side
	Filter      promql.Matchers // the part of the scope that holds for other jobs' metrics too
	Fleet       promql.Matchers // the part of the filter that means the same to every exporter, as a region does
	InfoJoins   map[string]Join // how each info metric finds its targets
	Split       string          // the label whose values are compared apart, if any
	SplitValues []string        // one "" if there is no split
	Deploy      time.Time
	Switch      *Switch  // nil if none is known
	ByWorker    bool     // the sides are workers of the same hosts
	HalfLabels  []string // those that tell the sides apart within a host, if any host serves two

	// Past is set if the baseline went long ago, so that there is one group whatever became of it.
	// Moved is set if a side is gone, and all its hosts serve under other labels.
	Past, Moved bool

	Working   []Working
	Unseen    string     // for people: the application's targets whose requests cannot be read, and why
	Revisions []Revision // the labels that could show the candidate to run what the baseline does

	Copies       []string        // the labels in which the copies of a target that is stored twice differ
	BusiestRoute Labels          // shows which copy missed a scrape
	Junk         map[string]bool // the routes that are folded into fleet.OtherRoutes
	NeverFound   int             // how many of those a scanner made up

	// FirstCounts makes rates count the requests with which a series first appears. That takes a server
	// several times the work, so the poller sets it only where many routes are rare.
	FirstCounts bool

	Scrape, Step time.Duration

	Began, Newest time.Time // the start of the experiment, and the newest time with data
	BeganUnknown  bool      // the data reaches back further than discovery looked
	// The application's first sample lies between these two times.
	FirstSeenAfter, FirstSeenBy time.Time
	OlderSeries                 []promapi.Series // one, if the server had data before then

	Timings          map[fleet.Measure]Timing
	PercentileRoutes []Labels // nil for every route
	LeftOut          []Labels // the routes that do not decide, as far as discovery could tell
	Responses        Responses
	Signals          []Signal
	Notes            []result.Finding

	// The rest is for noticing that the server has come to hold more.
	UserFilter     promql.Matchers // Options.Filter, parsed
	FleetLabels    []string        // those that tell fleets and applications apart
	Settings       []Setting
	MissingMetrics []string // of the workload
	MissingSignals []Signal // not bound, and without the prefix that their metric may have
}

// Side is one group of the comparison.
type Side struct {
	promql.Selector
	Name      string
	ClaimsJIT bool
	Serving   bool // it had traffic at Newest

	AbsentFrom []string // the splits in which an arm has no hosts
}

// Working is a gauge that is 0 while an exporter is broken, with what to do then.
type Working struct{ Metric, Advice string }

// Broken says that it is 0 on some hosts.
func (w Working) Broken(hosts string) string {
	return "The exporter of " + hosts + " is not working: " + w.Metric + " is 0"
}

// Setting is a label of an info metric that can tell arms apart or, without a label, a gauge that can.
type Setting struct{ Metric, Label string }

// GroupPlaceholder stands for each group's matchers in the query of an extra measure.
const GroupPlaceholder = "$group"

// BeforeAfter reports whether one group is compared with its own past.
func (p *Plan) BeforeAfter() bool { return p.OneSided() && p.Options.BeforeAfter() }

// Alone reports whether there is one group, and nothing to compare it with.
func (p *Plan) Alone() bool { return p.OneSided() && !p.Options.BeforeAfter() }

// OneSided reports whether the whole application is read as one group.
func (p *Plan) OneSided() bool { return len(p.Sides) == 1 }

// RateWindow is the range over which rates are taken. With one scrape more than a
// step, neighbouring steps meet without overlapping.
func (p *Plan) RateWindow() time.Duration { return p.Step + p.Scrape }

// GaugeWindow is how long a gauge's sample counts: a series ends after two missed
// scrapes. An external exporter's interval is not known, and is taken as a minute at least.
func (p *Plan) GaugeWindow(external bool) time.Duration {
	if external {
		return max(p.Scrape, time.Minute) * 5 / 2
	}
	return p.Scrape * 5 / 2
}

// Lookback is how many steps of the hosts' series precede the routes': enough to
// see every start whose warm-up reaches into them.
func (p *Plan) Lookback() int64 {
	return int64((p.Options.Warmup+SummaryWindow)/p.Step) + MaxAbsence + 2
}

// Times returns the times at which some steps end.
func (p *Plan) Times(steps fleet.Span) batch.Times {
	end := func(step int64) time.Time { return time.Unix(0, (step+1)*int64(p.Step)) }
	return batch.Times{First: end(steps.From), Last: end(steps.To - 1), Step: p.Step}
}

// StepOf returns the step that ends at an evaluation time in milliseconds.
func (p *Plan) StepOf(ms int64) int64 {
	step := p.Step.Milliseconds()
	return (ms+step/2)/step - 1
}

// Route names the route under which a series is stored.
func (p *Plan) Route(labels Labels) string {
	name := p.Family.Route(labels)
	if p.Junk[name] {
		return fleet.OtherRoutes
	}
	return name
}

// ErrTooManyRoutes is in the error of CheckRoutes.
var ErrTooManyRoutes = fmt.Errorf("the limit is %d", MaxRoutes)

// Advice returns the profile's advice for the workload.
func (p *Plan) Advice() map[string]string {
	advice := map[string]string{}
	maps.Copy(advice, p.Profile.Advice)
	maps.Copy(advice, p.Workload.Advice)
	return advice
}

// Probe says whether the hosts have the probe.
func (p *Plan) Probe() fleet.Probe {
	compared := p.Profile.Name == profile.Probe
	some := slices.ContainsFunc(p.Signals, func(s Signal) bool { return s.Profile.Name == profile.Probe })
	return fleet.Probe{Installed: compared || some, Compared: compared, Advice: p.Advice()[profile.Probe]}
}

// CheckRoutes refuses more than MaxRoutes.
func (p *Plan) CheckRoutes(n int) error {
	if n <= MaxRoutes {
		return nil
	}
	return fmt.Errorf("%s has %d routes, and %w\n"+
		`Its route label probably holds ids or slugs. Leave those out with --filter '%s!~"..."'`,
		p.Application, n, ErrTooManyRoutes, p.RouteLabels()[0])
}

// Note adds a finding to every snapshot. docs/checks.md explains the codes.
func (p *Plan) Note(code string, standing result.Standing, format string, args ...any) {
	p.Notes = append(p.Notes, result.Newf(code, standing, format, args...))
}
