package tune

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jitdash/internal/compare/race"
	"jitdash/internal/read/lab"
	"jitdash/internal/setting"
)

// A track runs servers: the lab's, or simulated ones in the tests.
type track interface {
	// start starts a server for each run, and gives it its first reading, or an error at its index.
	start(ctx context.Context, runs []*race.Run) []error
	// round sends the same requests to the runs until a time, and adds a reading to each that still works.
	// The first run is the baseline.
	round(ctx context.Context, runs []*race.Run, until time.Time) error
	stop(runs []*race.Run)
}

const (
	largestHeat = 12 // besides its interpreter
	finalists   = 4

	// Time is reserved for plannedFinals. If they end early, more follow until each finalist has enoughRuns.
	plannedFinals = 2
	enoughRuns    = 4

	// A heat is divided into about roundsPerHeat rounds, each between shortestRound and longestRound.
	roundsPerHeat               = 60
	shortestRound, longestRound = 250 * time.Millisecond, 3 * time.Second

	// A setting is skipped if there is no time to send it this many requests.
	leastRequests = 300
)

type schedule struct {
	track  track
	room   int // for servers at once
	end    time.Time
	update func(stage string, r race.Result)

	interpreters []*race.Entry // of each Ruby
	race         race.Race
	notes        []string

	// What one server cost in the last heat.
	bootTime, requestTime time.Duration
}

// run runs all the heats. It returns an error only if the race cannot go on.
func (s *schedule) run(ctx context.Context, interpreters []*race.Entry, tries []setting.Setting) error {
	s.interpreters = interpreters
	var first []setting.Setting
	for _, ruby := range interpreters {
		first = slices.Concat(first, []setting.Setting{ruby.Setting}, defaults(ruby, tries))
	}
	// A JIT's default compiles longest, and the caps depend on it. It gives back the time that it does not need.
	entries := s.enterAll(first)[1:]
	share := min(0.6, 0.25+0.025*float64(len(entries)))
	if err := s.heats(ctx, "defaults", entries, s.left(share)); err != nil || ctx.Err() != nil {
		return err
	}

	var tuned []*race.Entry
	for _, jit := range s.race.Standings().WorthTuning() {
		own := s.enterAll(variations(jit))
		tuned = interleave(tuned, own)
	}
	share = float64(len(tuned)+1) / float64(len(tuned)+1+plannedFinals*(finalists+1))
	affordable := int(s.left(share)/max(s.costOf(leastRequests), 1)) - 1
	tuned = tuned[:min(len(tuned), max(affordable, 1))]
	if err := s.heats(ctx, "caps and thresholds", tuned, s.left(share)); err != nil {
		return err
	}
	return s.finals(ctx)
}

func interleave[T any](a, b []T) (both []T) {
	for i := range max(len(a), len(b)) {
		both = slices.Concat(both, a[min(i, len(a)):min(i+1, len(a))], b[min(i, len(b)):min(i+1, len(b))])
	}
	return both
}

// left returns a share of the time that is left.
func (s *schedule) left(share float64) time.Duration {
	return time.Duration(share * float64(time.Until(s.end)))
}

// heats runs some settings within a time, in as few heats as the machine's memory allows.
func (s *schedule) heats(ctx context.Context, stage string, entries []*race.Entry, length time.Duration) error {
	end, most := time.Now().Add(length), min(s.room-1, largestHeat)
	for len(entries) > 0 && ctx.Err() == nil {
		heats := (len(entries) + most - 1) / most
		size := (len(entries) + heats - 1) / heats
		if err := s.heat(ctx, stage, entries[:size], time.Until(end)/time.Duration(heats)); err != nil {
			return err
		}
		entries = entries[size:]
	}
	return nil
}

// finals runs the contenders again in fresh processes, since one process may be lucky.
// A cap that comes nearer to the limit joins them.
func (s *schedule) finals(ctx context.Context) error {
	for final := 1; final <= enoughRuns && ctx.Err() == nil; final++ {
		standings := s.race.Standings()
		newcomers, contenders := nearTheLimit(standings.Result()), standings.Contenders()
		contenders = contenders[:min(len(contenders), finalists-len(newcomers))]
		// A lone contender needs one more run, in case it fails or grows.
		wanted := min(2*len(contenders), enoughRuns)
		var entries []*race.Entry
		requests, open := float64(leastRequests), len(newcomers) > 0
		for _, o := range contenders {
			entries, requests = append(entries, o.Entry()), max(requests, o.RequestsNeeded())
			open = open || o.Processes < wanted
		}
		// One long final is worth more than two that end in their warm-up.
		needed := time.Duration(1+len(entries)+len(newcomers)) * s.costOf(requests)
		if !open || final > 1 && needed > s.left(1) {
			break
		}
		entries = append(entries, s.enterAll(newcomers)...)
		length := max(s.left(1/float64(max(plannedFinals+1-final, 1))), needed)
		if s.left(1)-length < needed {
			length = s.left(1)
		}
		if err := s.heats(ctx, fmt.Sprint("final ", final), entries, length); err != nil {
			return err
		}
	}
	return nil
}

// costOf returns how long it takes to start one server and send it some requests.
func (s *schedule) costOf(requests float64) time.Duration {
	return s.bootTime + time.Duration(requests*float64(s.requestTime))
}

// heat runs some settings beside the baseline, until they have settled or the time is up.
func (s *schedule) heat(ctx context.Context, stage string, entries []*race.Entry, length time.Duration) error {
	began := time.Now()
	baseline := &race.Run{Entry: s.race.Entries[0]}
	runs := []*race.Run{baseline}
	for _, entry := range entries {
		runs = append(runs, &race.Run{Entry: entry})
	}
	for _, run := range runs {
		run.Baseline, run.Live = baseline, true
	}
	s.race.Runs = append(s.race.Runs, runs...)
	s.update(stage, s.race.Standings().Result())
	defer func() { s.retire(runs, func(*race.Run) bool { return true }) }()
	if err := s.start(ctx, runs); err != nil || ctx.Err() != nil {
		return err
	}
	s.bootTime = time.Since(began) / time.Duration(len(runs))

	end, round := began.Add(length), min(max(length/roundsPerHeat, shortestRound), longestRound)
	if time.Until(end) < length/2 { // slow boots are not to be wasted
		end = time.Now().Add(min(length, s.left(1)))
	}
	isOpen := func(run *race.Run) bool { return !run.Settled() }
	for {
		standings := s.race.Standings()
		runs = s.retire(runs, func(run *race.Run) bool { return run != baseline && standings.HasLost(run) })
		s.update(stage, standings.Result())
		if !slices.ContainsFunc(runs[1:], isOpen) || time.Until(end) < round/2 {
			return nil
		}
		roundBegan, before := time.Now(), baseline.Last().Requests
		if err := s.track.round(ctx, runs, roundBegan.Add(round)); err != nil || ctx.Err() != nil {
			return err
		}
		if baseline.Broken != "" {
			s.notes = append(s.notes, fmt.Sprintf("The stage %q ended early: the interpreter %s.", stage, baseline.Broken))
			return nil
		}
		s.requestTime = time.Since(roundBegan) / time.Duration(len(runs)*max(int(baseline.Last().Requests-before), 1))
	}
}

// start starts a heat's servers. A setting that does not start has failed, unless the Ruby lacks its JIT.
func (s *schedule) start(ctx context.Context, runs []*race.Run) error {
	faults := s.track.start(ctx, runs)
	if ctx.Err() != nil {
		return nil //nolint:nilerr // the race ends with its result so far
	}
	for i, err := range faults {
		switch entry := runs[i].Entry; {
		case err == nil:
		case i == 0:
			return err
		case errors.Is(err, lab.ErrNoJIT):
			runs[i].Broken = "has no JIT"
			s.race.Entries = slices.DeleteFunc(s.race.Entries, func(e *race.Entry) bool { return e == entry })
			s.notes = append(s.notes, fmt.Sprintf("Ruby %s has no %s, so %s did not run.",
				entry.Version, strings.ToUpper(entry.JIT), entry.Label))
		default:
			runs[i].Broken = "does not start: " + lab.Cause(err)
		}
	}
	return nil
}

// retire stops some of the runs, and returns the others.
func (s *schedule) retire(runs []*race.Run, ends func(*race.Run) bool) (others []*race.Run) {
	var ending []*race.Run
	for _, run := range runs {
		if ends(run) {
			run.Live, ending = false, append(ending, run)
		} else {
			others = append(others, run)
		}
	}
	s.track.stop(ending)
	return others
}
