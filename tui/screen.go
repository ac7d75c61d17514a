package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/choice"
	"jitdash/internal/compare/figure"
	"jitdash/internal/feed"
	"jitdash/model"
)

// screenData is all that a screen may read. Layout is a pure function of it and
// of the screen's own cursor.
type screenData struct {
	result                *model.Result   // empty until there are numbers
	arms                  []*model.Result // ranked; nil unless the result is one of them
	headline              string          // what the verdict's rows say
	source                model.Source
	fault                 *feed.Fault
	choices               []choice.Choice
	timeStat              figure.Key // the time and the statistic that the user chose to look at
	zone                  *time.Location
	withheld              bool // the verdict is, because the data is stale or still loading
	ascii, braille, tints bool // what the terminal draws
	width, height         int
}

// A screen fills the space between the verdict and the footer.
type screen interface {
	draw(s screenData) []line
	// press handles a key that the app has no use for.
	press(s screenData, k tea.KeyPressMsg) action
	// hints names the screen's own keys, for the footer.
	hints() []hint
}

// An action is what a screen asks of the app after a key.
type action struct {
	open  screen
	close bool
	send  feed.Request
	show  string // the name of the result to turn to
	jobs  bool   // turn to its jobs
	home  bool   // go to the overview
}

// A focuser is a screen on which one comparison is chosen.
type focuser interface {
	focus(s screenData) *model.Comparison
}

func (s screenData) wide() bool { return s.width >= 120 }

func (s screenData) warmingUp() bool { return s.result.Progress != nil && s.result.Progress.WarmingUp }

func (s screenData) group(side string) model.Group {
	if side == "candidate" {
		return s.result.Candidate
	}
	return s.result.Baseline
}

// groupName names a side, if there are two.
func (s screenData) groupName(side string) line {
	if side == "" || s.result.Alone() {
		return nil
	}
	return sideStyle(side).text(s.group(side).Title())
}

// routeNoun is what a workload calls a route.
func routeNoun(r *model.Result) (singular, plural string) {
	if r.Workload == "jobs" {
		return "job class", "jobs"
	}
	return "route", "routes"
}

// clock formats a moment, with its day if the window holds more than one.
func (s screenData) clock(t time.Time) string {
	layout := "15:04"
	if s.result.StepSeconds < 60 {
		layout = time.TimeOnly
	}
	t = t.In(s.zone)
	if t.YearDay() != s.result.Window.End.In(s.zone).YearDay() {
		layout = "Jan 2 " + layout
	}
	return t.Format(layout)
}

// timeOf returns when a point of the timeline begins.
func (s screenData) timeOf(point int) time.Time {
	return s.result.Timeline.Start.Add(time.Duration(point) * s.result.Timeline.Interval)
}

func deciding(r *model.Result) figure.Measure { return figure.Measure(r.Verdict.Measure) }

var (
	timeMeasures = []figure.Measure{figure.RubyTime, figure.TotalTime}
	percentiles  = []figure.Stat{figure.P50, figure.P90, figure.P99}
	stats        = append(slices.Clip(percentiles), figure.Mean)
)

// nearestOffered returns the nearest time and statistic for which a result has figures.
func nearestOffered(r *model.Result, wanted figure.Key) figure.Key {
	measure := firstOffered(wanted.Measure, offeredMeasures(r), deciding(r))
	return figure.Key{Measure: measure, Stat: firstOffered(wanted.Stat, offeredStats(r, measure), figure.P50)}
}

func firstOffered[T comparable](wanted T, offered []T, fallback T) T {
	for _, name := range slices.Concat([]T{wanted, fallback}, offered) {
		if slices.Contains(offered, name) {
			return name
		}
	}
	return fallback
}

func offeredMeasures(r *model.Result) []figure.Measure {
	return slices.DeleteFunc(slices.Clone(timeMeasures), func(measure figure.Measure) bool {
		return len(offeredStats(r, measure)) == 0
	})
}

func offeredStats(r *model.Result, measure figure.Measure) []figure.Stat {
	return slices.DeleteFunc(slices.Clone(stats), func(stat figure.Stat) bool {
		return !slices.ContainsFunc(r.Comparisons, func(c model.Comparison) bool {
			return c.Measure == measure && c.Stat == stat && (c.Baseline.Known() || c.Candidate.Known())
		})
	})
}

// nextIn returns the name that follows current in a ring, or current if there are none.
func nextIn[T comparable](current T, ring []T) T {
	if len(ring) == 0 {
		return current
	}
	return ring[(slices.Index(ring, current)+1)%len(ring)]
}

// A figureKey names a comparison in a way that outlives its result.
type figureKey struct {
	measure figure.Measure
	stat    figure.Stat
	route   string
}

func keyOf(c *model.Comparison) figureKey {
	return figureKey{c.Measure, c.Stat, c.RouteName()}
}

func (b figureKey) in(s screenData) *model.Comparison {
	return s.result.Figure(figure.Key{Measure: b.measure, Stat: b.stat}, b.route)
}

func (b figureKey) String() string {
	return strings.TrimSpace(fmt.Sprint(b.route, " ", b.measure, " ", b.stat))
}

func heading(c *model.Comparison) string {
	if c.Route == nil {
		return c.Label
	}
	return c.Label + " · " + *c.Route
}
