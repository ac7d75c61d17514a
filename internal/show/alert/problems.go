package alert

import (
	"fmt"
	"maps"
	"time"

	"jitdash/internal/compare/figure"
	"jitdash/internal/compare/result"
	"jitdash/model"
)

// problemQuiet is how long a problem must have been gone to be news again.
const problemQuiet = time.Hour

// problems holds when each problem was last seen that need not change the verdict: a finding of the JIT, or a check
// of one group, whose WARNING may stand for days and must not hide the next.
type problems map[string]time.Time

// see returns an event for each new problem. If the verdict is being announced, that tells its first reason.
func (p problems) see(now time.Time, r model.Result, withVerdict bool) (events []Event) {
	maps.DeleteFunc(p, func(_ string, seen time.Time) bool { return now.Sub(seen) > problemQuiet })
	isNew := func(key string) bool {
		_, known := p[key]
		p[key] = now
		return !known
	}
	for _, c := range r.Checks {
		// Crashes and the JIT have events of their own.
		if !r.Alone() || c.Standing != model.Suspect || c.Figure.Measure == figure.Crashes || c.Code == result.JITCheck {
			continue
		}
		if isNew(c.Code) && (!withVerdict || c.Text != r.Verdict.Why()) {
			e := about(r, Warning, "Warning", c.Text)
			e.Check = c.Code
			events = append(events, e)
		}
	}
	for _, f := range r.JIT.Findings {
		if f.Standing.NeedsAttention() && isNew(fmt.Sprint(f.Code, f.Side, f.Subjects)) {
			events = append(events, jitEvent(r, f))
		}
	}
	return events
}

func jitEvent(r model.Result, f model.Finding) Event {
	headline := f.Title
	if !r.Alone() {
		headline += " in the " + f.Side
	}
	e := about(r, JIT, headline, f.Text+" "+f.Remedy)
	e.Check, e.Side = f.Code, f.Side
	return e
}
