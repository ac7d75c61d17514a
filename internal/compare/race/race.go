package race

import (
	"cmp"
	"math"
	"slices"

	"jitdash/internal/compare/result"
	"jitdash/internal/setting"
)

// Race is the settings, and every server that has run one.
type Race struct {
	Entries []*Entry // the baseline first
	Runs    []*Run
	Limit   *Limit // nil for none
}

// Limit is the most memory that one process may use: a size, or if that is 0, a share more than the baseline.
type Limit struct{ Bytes, Increase float64 }

// Standings is the race's figures at one moment.
type Standings struct {
	race     *Race
	outcomes []*Outcome
	times    [2]*estimate // by Time
	limit    float64      // in bytes; NaN for none

	eligible     []*Outcome // those that could be chosen, the fastest first
	best, choice *Outcome   // nil if none is eligible
}

// Standings works out each setting's figures, and chooses.
func (r *Race) Standings() *Standings {
	s := &Standings{race: r, limit: math.NaN()}
	var measured []*Run
	for i, entry := range r.Entries {
		o := r.outcomeOf(entry)
		o.Number = i
		s.outcomes, measured = append(s.outcomes, o), append(measured, o.runs...)
	}
	for time := range s.times {
		s.times[time] = estimateOf(r.Entries[0], measured, Time(time))
	}
	if r.Limit != nil {
		s.limit = cmp.Or(r.Limit.Bytes, (1+r.Limit.Increase)*float64(s.baseline().Memory))
	}
	for _, o := range s.outcomes {
		s.addTime(o)
		s.addOutlook(o)
	}
	for _, o := range s.outcomes {
		s.addRepayment(o)
	}
	s.choose()
	return s
}

func (s *Standings) baseline() *Outcome { return s.outcomes[0] }

// outcomeOf gathers an entry's runs. If any has finished compiling, those that have not are left out.
func (r *Race) outcomeOf(entry *Entry) *Outcome {
	o := &Outcome{
		Name: entry.Label, Ruby: entry.Version, entry: entry, Memory: result.Missing, RepaidAfter: result.Missing,
		Change: result.Missing, Low: result.Missing, High: result.Missing,
	}
	for _, run := range r.Runs {
		if run.Entry != entry {
			continue
		}
		o.Failure, o.Live = cmp.Or(o.Failure, run.Failure()), o.Live || run.Live
		if memory := r.memoryOf(run); !(memory <= float64(o.Memory)) && !math.IsNaN(memory) {
			o.Memory = result.Number(memory)
		}
		if level, noise := run.level(RubyTime); result.Number(level + noise).Known() {
			o.runs = append(o.runs, run)
		}
	}
	if o.Failure != "" {
		o.runs = nil // a request that fails may take no time
	}
	if slices.ContainsFunc(o.runs, (*Run).Levelled) {
		o.runs = slices.DeleteFunc(o.runs, func(r *Run) bool { return !r.Levelled() })
	}
	o.Processes, o.StillCompiling = len(o.runs), len(o.runs) > 0 && !o.runs[0].Levelled()
	return o
}

// memoryOf returns the most that a run held, or NaN. Any Ruby grows as it serves, so a short run would look small:
// what the longest-running interpreter grew after as many requests is added.
func (r *Race) memoryOf(run *Run) float64 {
	if len(run.Readings) < 2 {
		return math.NaN()
	}
	longest := run.Baseline
	for _, other := range r.Runs {
		if other == other.Baseline && len(other.Readings) > 0 && other.Last().Requests > longest.Last().Requests {
			longest = other
		}
	}
	held := func(r Reading) float64 { return r.Memory }
	asLong := slices.IndexFunc(longest.Readings, func(r Reading) bool { return r.Requests >= run.Last().Requests })
	if asLong < 0 {
		return peak(run.Readings, held)
	}
	return peak(run.Readings, held) + peak(longest.Readings, held) - peak(longest.Readings[:asLong+1], held)
}

func (s *Standings) addTime(o *Outcome) {
	if o.Processes > 0 {
		level, margin := s.times[RubyTime].difference(o.entry, s.baseline().entry)
		o.Change = result.NumberOf(math.Expm1(level))
		o.Low, o.High = result.NumberOf(math.Expm1(level-margin)), result.NumberOf(math.Expm1(level+margin))
	}
}

// addOutlook expects a setting that is still compiling to add as much again as in the second half of its run, or to end
// with as much as its JIT's default, until it meets its cap. A high call threshold only delays most of the code.
func (s *Standings) addOutlook(o *Outcome) {
	o.outlook = float64(o.Memory)
	held := o.JITMemory(true)
	if !o.StillCompiling || math.IsNaN(held) {
		return
	}
	more := 0.0
	for _, run := range o.runs {
		more = max(more, run.Last().jitMemory(true)-run.Readings[len(run.Readings)/2].jitMemory(true))
	}
	if usual := s.find(o.entry.Ruby, o.entry.JIT); usual != nil && usual.JITMemory(true)-held > more {
		more = usual.JITMemory(true) - held
	}
	if mib := o.entry.Cap(); mib > 0 {
		used := o.JITMemory(!o.entry.CapsCodeAlone()) / float64(mib<<20)
		more = min(more, max(held/used-held, 0))
	}
	o.outlook += more
}

// find returns the measured setting with a Ruby, a JIT and nothing more, or nil.
func (s *Standings) find(ruby, jit string) *Outcome {
	for _, o := range s.outcomes {
		if o.entry.Ruby == ruby && o.entry.JIT == jit && o.entry.IsDefault() && o.Processes > 0 {
			return o
		}
	}
	return nil
}

// JITMemory returns the most bytes that the setting's JIT held in one process, or NaN.
func (o *Outcome) JITMemory(withMetadata bool) float64 {
	most := math.NaN()
	for _, run := range o.runs {
		held := peak(run.Readings, func(r Reading) float64 { return r.jitMemory(withMetadata) })
		if !(held <= most) {
			most = held
		}
	}
	return most
}

// addRepayment divides the time that a process spent compiling by what each request saves over its Ruby's interpreter.
func (s *Standings) addRepayment(o *Outcome) {
	plain := s.find(o.entry.Ruby, setting.NoJIT)
	if o.Processes == 0 || plain == nil || !s.times[RubyTime].surelyFaster(o.entry, plain.entry) {
		return
	}
	requests := 0.0
	for _, run := range o.runs {
		from, _ := run.warmFrom()
		saving := run.Baseline.mean(RubyTime, from, run.rounds(), from, from) * float64(plain.Change-o.Change)
		requests += run.Last().CompileSeconds / saving / float64(len(o.runs))
	}
	o.RepaidAfter = result.NumberOf(math.Ceil(requests))
}
