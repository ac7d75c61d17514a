// Package lifecycle works out what happened to the hosts: starts, reforks, restarts
// and deploys. Each shows in several series, and is reported once.
package lifecycle

import (
	"cmp"
	"slices"
	"time"

	"jitdash/internal/compare/fleet"
)

// sameMoment is how far apart two signs of one event may lie, at the least.
const sameMoment = 30 * time.Second

// longestTurn is how long one worker may take to follow another through a switch.
const longestTurn = 2 * time.Minute

// Kind is what happened to a host's processes. A greater kind explains more.
type Kind int

// The kinds of change.
const (
	MissedScrapes  Kind = iota // and no counter shows that it ran on
	WorkerReplaced             // some of its workers
	CountedRestart             // by an orchestrator
	AllReplaced                // every worker at once
	Restarted
	Joined   // it started, and had not been seen before
	Upgraded // to another Ruby or JIT
	Reforked
	Switched // the probe replaced workers, because the split changed
)

// Change is one moment in a host's life.
type Change struct {
	Kind Kind
	Step int64
	Time time.Time
	Host *fleet.Member
	Detail
	// counted is set if an orchestrator counted a restart. It replaces a pod or an
	// allocation to deploy, and restarts one only when it has failed.
	counted bool
}

// Detail is what was seen of a change. Which fields are set depends on its kind.
type Detail struct {
	Evidence       string // of a start, as in fleet.Start
	Count, Workers int    // so many of so many workers were replaced; for a refork, Count is the generation
	Fact, Old, New string // a fleet.Fact changed; or fleet.JITEnabled did, to "on" or "off"
}

// mayBeDeploy reports whether the change could be the host's part in a deploy.
func (c Change) mayBeDeploy() bool {
	return c.Kind >= AllReplaced && c.Kind <= Upgraded && (!c.counted || c.Kind >= Joined)
}

// reader reads changes from all the steps of a snapshot.
type reader struct {
	*fleet.Snapshot
	steps fleet.Span
}

func newReader(s *fleet.Snapshot) reader { return reader{s, fleet.Between(s.From, s.To)} }

// near returns sameMoment in steps.
func (r reader) near() int64 { return max(r.Steps(sameMoment), fleet.CurrentSteps) }

// changes lists what happened to a host, with the signs of one event merged.
func (r reader) changes(m *fleet.Member) []Change {
	var signs, switches []Change
	for _, start := range m.Starts {
		c := Change{Joined, r.StepAt(start.Time), start.Time.UTC(), m, Detail{Evidence: start.Evidence}, false}
		if start.Restart {
			c.Kind = Restarted
		}
		if start.Evidence == fleet.BySwitch {
			c.Kind, c.New = Switched, m.SettingAt(start.Seen)
			if m.FactsAt(fleet.FuseBlown, start.Seen) != nil {
				c.Fact, c.New = fleet.FuseBlown, ""
			}
			switches = append(switches, c)
		} else if c.Step < r.To {
			signs = append(signs, c)
		}
	}
	found := func(kind Kind, step int64, detail Detail) {
		signs = append(signs, Change{kind, step, r.Time(step), m, detail, kind == CountedRestart})
	}
	m.Signals[fleet.Restarts].EachEvent(r.steps, func(step int64, _ int) { found(CountedRestart, step, Detail{}) })
	r.findMissedScrapes(m, found)
	r.findNewWorkers(m, found)
	r.findReforks(m, found)
	r.findUpgrades(m, found)
	r.findJITSwitches(m, found)
	slices.SortStableFunc(signs, func(x, y Change) int { return cmp.Compare(x.Step, y.Step) })
	return r.withSwitches(signs, switches)
}

// withSwitches merges the signs that no switch explains, and adds one change for each switch.
func (r reader) withSwitches(signs, switches []Change) []Change {
	signs = slices.DeleteFunc(signs, func(c Change) bool {
		ofWorkers := c.Kind == WorkerReplaced || c.Kind == AllReplaced || c.Kind == Upgraded && c.Fact != fleet.RubyVersion
		return ofWorkers && slices.ContainsFunc(switches, func(s Change) bool {
			return max(c.Step-s.Step, s.Step-c.Step) <= r.near()
		})
	})
	changes := r.merge(signs)
	for i, c := range switches {
		sameSwitch := i > 0 && c.New == switches[i-1].New && c.Time.Sub(switches[i-1].Time) <= longestTurn
		if c.Step < r.To && !sameSwitch {
			changes = append(changes, c)
		}
	}
	return changes
}

func (r reader) merge(signs []Change) (merged []Change) {
	for _, c := range signs {
		if len(merged) == 0 {
			merged = append(merged, c)
			continue
		}
		last := &merged[len(merged)-1]
		again := c.Kind == last.Kind && (c.Kind == Restarted || c.Kind == Reforked || c.counted)
		switch {
		case c.Step-last.Step > r.near() || again:
			merged = append(merged, c)
		case c.Kind == Upgraded && (last.Kind == Restarted || last.Kind == Joined):
			last.Kind, last.Detail = c.Kind, c.Detail // a start knows its time better
		case c.Kind > last.Kind:
			c.counted = c.counted || last.counted
			*last = c
		default:
			last.counted = last.counted || c.counted
		}
	}
	return merged
}

// unexplained returns the changes of a side's hosts, oldest first, less those
// that merely follow from a counted crash.
func (r reader) unexplained(g *fleet.Side) []Change {
	var changes []Change
	for _, m := range g.Members {
		for _, c := range r.changes(m) {
			if c.Kind >= Joined || !r.crashedNear(m, c.Step) {
				changes = append(changes, c)
			}
		}
	}
	slices.SortStableFunc(changes, func(x, y Change) int { return x.Time.Compare(y.Time) })
	return changes
}

func (r reader) crashedNear(m *fleet.Member, step int64) bool {
	for _, byCause := range []map[string]*fleet.Series{m.Crashes, m.UnlabelledCrashes} {
		for _, counts := range byCause {
			if sum, _ := counts.Sum(fleet.Between(step-r.near(), step+r.near()+1)); sum > 0 {
				return true
			}
		}
	}
	return false
}
