package fleet

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// What the probe says of a split. The names are also keys of a profile's signals.
const (
	SplitSetting = "split_setting" // a fact: "yjit:25%" or "off"
	SplitProblem = "split_problem" // a fact: a code for why the split is not as it was set
	// FuseBlown is a fact whose value is the place of the crashes. Its series holds the seconds since the fuse blew.
	FuseBlown = "fuse"

	Switched Signal = "switched" // 1 for a worker that took another's place because the split changed
)

// BySwitch is the Evidence of a Start at which the split gave a half new workers.
const BySwitch = "switch"

// ShareAt returns how much of its host's workers a half has in a step. It is 1 for a whole host.
func (m *Member) ShareAt(step int64) float64 {
	if m.Share.Has(step) {
		return m.Share.At(step)
	}
	return 1
}

// shareOutWorkers gives each half of a split host its Share.
func shareOutWorkers(v *View) {
	for _, m := range v.Sides[Candidate].Members {
		twin := v.Twin(m, Candidate)
		if twin == nil || !v.ByWorker || !m.HasWorkers() && !twin.HasWorkers() {
			continue
		}
		m.leaveOutSucceeded(twin)
		twin.leaveOutSucceeded(m)
		m.Share, twin.Share = Blank(v.Data), Blank(v.Data)
		share := 0.5
		for step := v.Data.From; step < v.Data.To; step++ {
			// Without a setting, a half that lists no workers may have lost them, which is no smaller share.
			ours, theirs := m.workersAt(step), twin.workersAt(step)
			if min(ours, theirs) > 0 || ours+theirs > 0 && m.SettingAt(step)+twin.SettingAt(step) != "" {
				share = ours / (ours + theirs)
			}
			m.Share.Set(step, share)
			twin.Share.Set(step, 1-share)
		}
	}
}

// leaveOutSucceeded ends each worker as soon as its slot has gone to the other half. Its gauges linger.
func (m *Member) leaveOutSucceeded(twin *Member) {
	for i, p := range m.Workers {
		successor := twin.Processes[p.ID]
		if successor == nil {
			continue
		}
		left, switched := *p, successor.Signals[Switched]
		left.Signals = maps.Clone(p.Signals)
		for step := switched.Start(); step < switched.End(); step++ {
			if !switched.Has(step) || !(successor.Signals[Age].At(step) < p.Signals[Age].At(step)) {
				continue
			}
			for signal, series := range left.Signals {
				if series == p.Signals[signal] {
					left.Signals[signal] = series.Clone()
				}
				if signal != CPU {
					left.Signals[signal].Clear(step, step+1)
				}
			}
		}
		m.Workers[i] = &left
	}
}

// SettingAt returns the split's setting on a host in a step, or "". The last one lingers beside a new one.
func (m *Member) SettingAt(step int64) string {
	var setting string
	var earlier float64
	m.eachFact(SplitSetting, func(value string, holds *Series) {
		steps, _ := holds.Sum(Between(step-CurrentSteps, step))
		if holds.Has(step) && (setting == "" || cmp.Or(cmp.Compare(steps, earlier), cmp.Compare(value, setting)) < 0) {
			setting, earlier = value, steps
		}
	})
	return setting
}

// FactsAt returns the values that any of a host's workers gives a fact in a step.
func (m *Member) FactsAt(name string, step int64) (values []string) {
	m.eachFact(name, func(value string, holds *Series) {
		if holds.Has(step) {
			values = append(values, value)
		}
	})
	slices.Sort(values)
	return slices.Compact(values)
}

func (m *Member) eachFact(name string, visit func(value string, holds *Series)) {
	for _, p := range m.Workers {
		for fact, holds := range p.Facts {
			if fact.Name == name {
				visit(fact.Value, holds)
			}
		}
	}
}

// Fuse is a time at which the probe took the JIT from a host, because the workers that had it kept crashing.
type Fuse struct {
	Host     string
	Time     time.Time
	Location string // the Ruby file and line of the crashes, or ""
	Steps    Span   // in which the host said so
}

// findFuses lists those of both sides, oldest first. Every worker tells of one, and by then most are the baseline's.
func findFuses(v *View) (fuses []Fuse) {
	for _, m := range slices.Concat(v.Sides[Baseline].Members, v.Sides[Candidate].Members) {
		m.eachFact(FuseBlown, func(location string, ages *Series) {
			if location == "unknown" {
				location = ""
			}
			for step := max(v.From, ages.Start()); step < min(v.To, ages.End()); step++ {
				if ages.Has(step) {
					blew := v.Time(step + 1).Add(-time.Duration(min(ages.At(step), 1e9) * float64(time.Second)))
					fuses = addFuse(fuses, Fuse{m.Name, blew.Round(time.Second).UTC(), location, Between(step, step+1)})
				}
			}
		})
	}
	slices.SortFunc(fuses, func(a, b Fuse) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Host, b.Host)) })
	return fuses
}

func addFuse(fuses []Fuse, f Fuse) []Fuse {
	for i, known := range slices.Backward(fuses) {
		if known.Host == f.Host && known.Time.Sub(f.Time).Abs() <= 2*time.Second {
			fuses[i].Steps = Between(min(known.Steps.From, f.Steps.From), max(known.Steps.To, f.Steps.To))
			return fuses
		}
	}
	return append(fuses, f)
}
