package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"jitdash/internal/feed"
	"jitdash/model"
)

// A scene is all that a screen may look at. Layout is a pure function of it and
// of the screen's own cursor.
type scene struct {
	*model.Result // empty until there are numbers
	source        model.Source
	fault         *feed.Fault
	choices       []feed.Choice
	lens          lens
	zone          *time.Location
	ascii         bool
	width, height int
}

// A screen fills the space between the verdict and the footer.
type screen interface {
	draw(s scene) []line
	// press handles a key that the app has no use for.
	press(s scene, k tea.KeyPressMsg) action
	// hints names the screen's own keys, for the footer.
	hints() []hint
}

// An action is what a screen asks of the app after a key.
type action struct {
	open  screen
	close bool
	send  feed.Request
}

// A focuser is a screen on which one comparison is chosen.
type focuser interface {
	focus(s scene) *model.Comparison
}

func (s scene) wide() bool { return s.width >= 120 }

func (s scene) group(side string) model.Group {
	if side == "candidate" {
		return s.Candidate
	}
	return s.Baseline
}

// routeNoun is what this workload calls a route.
func (s scene) routeNoun() (singular, plural string) {
	if s.source.Workload == "jobs" {
		return "job class", "jobs"
	}
	return "route", "routes"
}

// clock spells a moment, with its day if the window holds more than one.
func (s scene) clock(t time.Time) string {
	layout := "15:04"
	if s.StepSeconds < 60 {
		layout = time.TimeOnly
	}
	if t = t.In(s.zone); t.YearDay() != s.Window.End.In(s.zone).YearDay() {
		layout = "Jan 2 " + layout
	}
	return t.Format(layout)
}

// A lens is the time and the statistic that the user chose to look at.
type lens struct{ measure, stat string }

var (
	timeMeasures = []string{"ruby_time", "total_time"}
	stats        = []string{"p50", "p90", "p99", "mean"}
)

// within returns the nearest lens through which a result shows something.
func (l lens) within(r *model.Result) lens {
	l.measure = firstOffered(l.measure, offeredMeasures(r), r.Verdict.Measure)
	l.stat = firstOffered(l.stat, offeredStats(r, l.measure), "p50")
	return l
}

func firstOffered(wanted string, offered []string, fallback string) string {
	for _, name := range slices.Concat([]string{wanted, fallback}, offered) {
		if slices.Contains(offered, name) {
			return name
		}
	}
	return fallback
}

func offeredMeasures(r *model.Result) []string {
	return slices.DeleteFunc(slices.Clone(timeMeasures), func(measure string) bool {
		return len(offeredStats(r, measure)) == 0
	})
}

func offeredStats(r *model.Result, measure string) []string {
	return slices.DeleteFunc(slices.Clone(stats), func(stat string) bool {
		return !slices.ContainsFunc(r.Comparisons, func(c model.Comparison) bool {
			return c.Measure == measure && c.Stat == stat && (c.Baseline.Known() || c.Candidate.Known())
		})
	})
}

// after returns the name that follows current in a ring, or current if there are none.
func after(current string, ring []string) string {
	if len(ring) == 0 {
		return current
	}
	return ring[(slices.Index(ring, current)+1)%len(ring)]
}

// A subject names a comparison in a way that outlives its result.
type subject struct{ measure, stat, route string }

func subjectOf(c *model.Comparison) subject {
	if c.Route == nil {
		return subject{c.Measure, c.Stat, ""}
	}
	return subject{c.Measure, c.Stat, *c.Route}
}

func (b subject) in(s scene) *model.Comparison { return s.Find(b.measure, b.stat, b.route) }

func heading(c *model.Comparison) string {
	if c.Route == nil {
		return c.Label
	}
	return c.Label + " · " + *c.Route
}
