package tune

import (
	"fmt"
	"math"
	"slices"

	"jitdash/internal/compare/race"
	"jitdash/internal/setting"
)

// defaults lists what runs first on a Ruby: its JITs as they come, and what the user asked to try.
// A try that names no JIT runs both with YJIT and without, which shows its effect apart from the JIT's.
func defaults(ruby *race.Entry, tries []setting.Setting) (settings []setting.Setting) {
	for _, jit := range ruby.Version.JITs() {
		settings = append(settings, setting.Setting{Ruby: ruby.Ruby, JIT: jit})
	}
	for _, try := range tries {
		try.Ruby = ruby.Ruby
		settings = append(settings, try)
		if try.JIT == setting.NoJIT && ruby.Version.JITs() != nil {
			try.JIT = setting.YJIT
			settings = append(settings, try)
		}
	}
	return settings
}

// variations lists a JIT's caps, in eighths of what it used without one, and its call thresholds.
// Those that tell most come first, in case there is no time for all.
func variations(jit *race.Outcome) (settings []setting.Setting) {
	entry := jit.Entry()
	usedMiB := jit.JITMemory(entry.Version.CapCountsMetadata()) / (1 << 20)
	caps := func(eighths ...float64) {
		for _, n := range eighths {
			if mib := math.Ceil(usedMiB * n / 8); mib >= 1 {
				settings = append(settings, entry.WithCap(entry.Version, int(mib)))
			}
		}
	}
	caps(4, 2, 6, 8)
	settings = append(settings, entry.WithThreshold(250))
	caps(3, 5, 1, 7)
	return append(settings, entry.WithThreshold(60), entry.WithThreshold(1000))
}

// nearTheLimit returns the cap halfway between the largest that fits and the next, which is too big, if there is one.
// The JIT is that of the leader.
func nearTheLimit(r race.Result) []setting.Setting {
	if r.Choice == nil {
		return nil
	}
	leader := r.Choice.Entry()
	plain := setting.Setting{Ruby: leader.Ruby, JIT: leader.JIT}
	var fits, tooBig []int
	for _, o := range r.Settings {
		switch e := o.Entry(); {
		case e.Ruby != plain.Ruby || e.Name() != plain.WithCap(e.Version, e.Cap()).Name() || o.Processes == 0:
		case o.Status == race.TooBig:
			tooBig = append(tooBig, e.Cap())
		default:
			fits = append(fits, e.Cap())
		}
	}
	if fits == nil || tooBig == nil || slices.Min(tooBig) <= slices.Max(fits)+1 {
		return nil
	}
	return []setting.Setting{plain.WithCap(leader.Version, (slices.Max(fits)+slices.Min(tooBig))/2)}
}

// enter adds a setting to the race, and returns nil if it is there already.
func (s *schedule) enter(added setting.Setting) *race.Entry {
	at := slices.IndexFunc(s.interpreters, func(e *race.Entry) bool { return e.Ruby == added.Ruby })
	entry := &race.Entry{Setting: added, Label: added.Name(), Version: s.interpreters[at].Version}
	if len(s.interpreters) > 1 {
		ruby := string(entry.Version)
		if slices.ContainsFunc(s.interpreters[:at], func(e *race.Entry) bool { return e.Version == entry.Version }) {
			ruby += fmt.Sprintf(" (ruby %d)", at+1)
		}
		entry.Label = ruby + " " + entry.Label
	}
	if slices.ContainsFunc(s.race.Entries, func(e *race.Entry) bool { return e.Label == entry.Label }) {
		return nil
	}
	s.race.Entries = append(s.race.Entries, entry)
	return entry
}

func (s *schedule) enterAll(settings []setting.Setting) (entries []*race.Entry) {
	for _, added := range settings {
		if entry := s.enter(added); entry != nil {
			entries = append(entries, entry)
		}
	}
	return entries
}
